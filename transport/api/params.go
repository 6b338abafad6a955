package api

import (
	"reflect"
	"slices"
	"strconv"

	"docket/domain/fault"
)

// params are the fields of a struct that have a query tag. Each is a string or a *int.
type params []reflect.StructField

func paramsOf(t reflect.Type) params {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return f.Tag.Get("query") == "" })
}

func (ps params) bind(r *request, into any) error {
	var c fault.Check
	for _, p := range ps {
		name := p.Tag.Get("query")
		value := r.query.Get(name)
		if len(r.query[name]) > 1 {
			c.Fail(name, "is given more than once; give one value")
		}
		if value == "" {
			continue
		}
		field := reflect.ValueOf(into).Elem().FieldByIndex(p.Index)
		if field.Kind() == reflect.String {
			field.SetString(value)
		} else if n, err := strconv.Atoi(value); err == nil {
			field.Set(reflect.ValueOf(&n))
		} else {
			c.Fail(name, "must be a whole number")
		}
	}
	return c.Err()
}
