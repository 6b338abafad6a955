package folio

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// A Field is one named value of a data block.
type Field struct {
	Name  string
	Value jsontext.Value
}

// FieldsOf lists a data block's fields in the order in which they were written.
func FieldsOf(object jsontext.Value) (fields []Field) {
	d := jsontext.NewDecoder(bytes.NewReader(object))
	if _, err := d.ReadToken(); err != nil {
		return nil
	}
	for d.PeekKind() == '"' {
		token, _ := d.ReadToken() // the object was validated when it came in
		name := token.String()
		value, _ := d.ReadValue()
		fields = append(fields, Field{Name: name, Value: value.Clone()})
	}
	return fields
}

// SameJSON reports whether two values differ only in spacing and escapes.
func SameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Format() == nil && b.Format() == nil && bytes.Equal(a, b)
}
