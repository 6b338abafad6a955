package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// JSON is a decoded value. Its methods take a path such as "items.0.id", and give zero for what is absent.
type JSON struct{ Value any }

// At returns the value at a path.
func (j JSON) At(path string) JSON {
	for step := range strings.SplitSeq(path, ".") {
		switch v := j.Value.(type) {
		case map[string]any:
			j.Value = v[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(v) {
				j.Value = v[i]
			} else {
				j.Value = nil
			}
		default:
			j.Value = nil
		}
	}
	return j
}

// Str returns the string at a path.
func (j JSON) Str(path string) string {
	s, _ := j.At(path).Value.(string)
	return s
}

// Int returns the number at a path.
func (j JSON) Int(path string) int {
	n, _ := j.At(path).Value.(float64)
	return int(n)
}

// List returns the array at a path.
func (j JSON) List(path string) (items []JSON) {
	values, _ := j.At(path).Value.([]any)
	for _, v := range values {
		items = append(items, JSON{v})
	}
	return items
}

// ID returns the id field.
func (j JSON) ID() string { return j.Str("id") }

// String returns the value as JSON with its keys in order, so that two can be compared.
func (j JSON) String() string {
	data, err := json.Marshal(j.Value)
	if err != nil {
		return fmt.Sprint(j.Value)
	}
	return string(data)
}

// Column returns the string at a path in each of some values.
func Column(items []JSON, path string) (column []string) {
	for _, item := range items {
		column = append(column, item.Str(path))
	}
	return column
}

// Where returns the items that have some string at a path.
func Where(items []JSON, path, value string) []JSON {
	return slices.DeleteFunc(slices.Clone(items), func(item JSON) bool { return item.Str(path) != value })
}

// Parse decodes text that must be JSON.
func Parse(t *testing.T, text string) (j JSON) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &j.Value); err != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	return j
}

// Lines splits text into lines, without their endings.
func Lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
