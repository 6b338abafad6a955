package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
)

const (
	// MaxNesting bounds how deep JSON and YAML may nest.
	MaxNesting = 100
	// maxValues bounds the values and keys in one document, as an empty object of two bytes is read into hundreds.
	maxValues = 500_000
)

// JSON reads a JSON document into v, and refuses a field that v does not have.
func JSON(data []byte, v any) error { return decode(data, v, json.RejectUnknownMembers(true)) }

// OpenJSON is JSON for formats in which other programs keep keys of their own.
func OpenJSON(data []byte, v any) error { return decode(data, v) }

func decode(data []byte, v any, options ...json.Options) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := screen(data); err != nil {
		return err
	}
	return explain(data, json.Unmarshal(data, v, options...))
}

// screen refuses what is valid JSON, but cannot be stored or is past a limit.
func screen(data []byte) error {
	const leastValue = len("0,")
	if len(data) < leastValue*maxValues && !bytes.Contains(data, []byte(`\u0000`)) &&
		bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxNesting {
		return nil
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(data))
	for values := 0; ; {
		token, err := d.ReadToken()
		if kind := token.Kind(); err == nil && kind != '}' && kind != ']' {
			values++
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return explain(data, err)
		case values > maxValues:
			return fault.InField("input", "has more than %d values and keys; send fewer at a time", maxValues)
		case d.StackDepth() > MaxNesting:
			return tooDeep(d.StackPointer())
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			return fault.InField(FieldAt(d.StackPointer()), "contains a NUL character; remove it")
		}
	}
}

func tooDeep(at jsontext.Pointer) error {
	for strings.Count(string(at), "/") > 4 {
		at = at.Parent()
	}
	return fault.InField(FieldAt(at), "nests more than %d levels deep; flatten it", MaxNesting)
}

func explain(data []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		field := FieldAt(syntax.JSONPointer)
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fault.InField(field, "is given twice; keep one")
		}
		// JSON's grammar admits a lone surrogate, so that is a fault in a field, not in the syntax.
		if jsontext.Value(data).IsValid(jsontext.AllowInvalidUTF8(true)) {
			return fault.InField(field, "is not valid Unicode (%v); send UTF-8 with whole surrogate pairs", syntax.Err)
		}
		line := lineAt(data, min(int(syntax.ByteOffset), len(data)))
		malformed := fault.New(fault.Malformed, "malformed", "This is not valid JSON at line %d: %v.", line, syntax.Err)
		malformed.Fields = []fault.Field{{Field: field, Message: syntax.Err.Error()}}
		return malformed
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		field := FieldAt(semantic.JSONPointer)
		if errors.Is(err, json.ErrUnknownName) {
			return fault.InField(field, "is not a known field; use one of: %s", strings.Join(fieldsOf(semantic.GoType), ", "))
		}
		return fault.InField(field, "must be %s", describe(semantic.GoType))
	}
	return err
}

// FieldAt turns /body/steps/2/type into body.steps[2].type.
func FieldAt(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			fmt.Fprintf(&path, ".%.*s", fault.MaxLine, strings.ReplaceAll(token, "\x00", `\u0000`))
		}
	}
	if path.Len() == 0 {
		return "input"
	}
	return strings.TrimPrefix(path.String(), ".")
}

func fieldsOf(t reflect.Type) (names []string) {
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Time]() {
		return `a time such as "2030-01-31T12:00:00Z"`
	}
	switch t.Kind() {
	case reflect.String:
		return "text (in quotes)"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object of named fields"
	}
}
