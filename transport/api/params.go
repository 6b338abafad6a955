package api

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"docket/domain/fault"
)

// params are the fields of a struct that have a query tag. Each is a string or a *int.
type params []reflect.StructField

func paramsOf(t reflect.Type) params {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return f.Tag.Get("query") == "" })
}

func (ps params) names() (names []string) {
	for _, p := range ps {
		names = append(names, p.Tag.Get("query"))
	}
	return names
}

// uuidParams are the filters by which a name or a mangled id could only ever find nothing.
var uuidParams = []string{"workspace_id", "project_id", "buildout_id"}

// bind sets a struct's fields. An empty value is the same as none.
func (ps params) bind(r *request, into any) error {
	var c fault.Check
	for _, p := range ps {
		name := p.Tag.Get("query")
		value := r.query.Get(name)
		if enum := p.Tag.Get("enum"); value == "" || enum != "" && !fault.OneOf(&c, name, value, strings.Split(enum, ",")...) {
			continue
		}
		if slices.Contains(uuidParams, name) && uuid.Validate(value) != nil {
			c.Fail(name, "is %.100q, which is not an id; take one from a list", value)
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

// ParseQuery returns a request's query parameters, and refuses any that is repeated or is not among the known ones.
// To ignore a filter would be to answer another question than was asked.
func ParseQuery(r *http.Request, known ...string) (url.Values, error) {
	if r.URL.RawQuery == "" {
		return nil, nil
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fault.New(fault.Malformed, "malformed", "The query string cannot be read: %v.", err)
	}
	var c fault.Check
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch shown := fmt.Sprintf("%.200s", strings.ToValidUTF8(name, "?")); {
		case len(known) == 0:
			c.Fail(shown, "is not a parameter of this route, which takes none")
		case !slices.Contains(known, name):
			c.Fail(shown, "is not a parameter of this route, which takes %s", strings.Join(known, ", "))
		case len(query[name]) > 1:
			c.Fail(name, "is given more than once; give one value")
		case !storable(query.Get(name)):
			c.Fail(name, "must be UTF-8 text with no NUL character")
		}
	}
	return query, c.Err()
}
