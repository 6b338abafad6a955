package suite

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/input"
	"docket/domain/tool"
)

// promptfoo reads a schema as draft 7, in which "format" is enforced.
const defaultDraft = `"http://json-schema.org/draft-07/schema#"`

// likeJavaScript admits what JSON.parse does.
var likeJavaScript = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func equalsJSON(a Assertion, vars variables) (condition, error) {
	var want any
	if json.Unmarshal(a.Value, &want) != nil {
		return condition{}, errors.New("has a number that is too large")
	}
	// promptfoo fills in the items of a list, but nothing in an object.
	items, _ := want.([]any)
	for i, item := range items {
		if template, ok := item.(string); ok {
			var err error
			if items[i], err = vars.text(quote(template)); err != nil {
				return condition{}, err
			}
		}
	}
	return ofOutput(fmt.Sprintf("equal the JSON %.200s", a.Value), func(output string) bool {
		var got any
		return json.Unmarshal([]byte(output), &got, likeJavaScript) == nil && reflect.DeepEqual(got, want)
	}), nil
}

func isJSON(a Assertion, vars variables) (condition, error) {
	return findingJSON("be JSON", a, vars, func(output string) ([]jsontext.Value, error) {
		if whole := jsontext.Value(output); whole.IsValid(likeJavaScript) {
			return []jsontext.Value{whole}, nil
		}
		return nil, nil
	})
}

func containsJSON(a Assertion, vars variables) (condition, error) {
	return findingJSON("contain a JSON object", a, vars, objectsIn)
}

func findingJSON(claim string, a Assertion, vars variables, find func(string) ([]jsontext.Value, error)) (condition, error) {
	schema, err := schemaOf(a.Value, vars)
	if schema != nil {
		claim += " that fits the schema"
	}
	return condition{claim, func(o Observed) (bool, error) {
		found, err := find(o.Output)
		if err != nil || schema == nil {
			return len(found) > 0, err
		}
		for i, value := range found {
			if i == maxItems {
				return false, errors.New("the output has too many JSON objects to check")
			}
			if tool.Conforms(value, schema) == nil {
				return true, nil
			}
		}
		return false, nil
	}}, err
}

// schemaOf reads a schema that is written in place, or as text in JSON or YAML. There may be none.
func schemaOf(value jsontext.Value, vars variables) (jsontext.Value, error) {
	if absent(value) {
		return nil, nil
	}
	if value.Kind() == '"' {
		text, err := vars.text(value)
		if err != nil || text == "" {
			return nil, err
		}
		if value = nil; input.YAML(text, &value) != nil {
			return nil, errors.New("must be a JSON Schema")
		}
	}
	members := membersOf(value)
	if members == nil {
		return nil, errors.New("must be a JSON Schema")
	}
	if absent(members["$schema"]) {
		members["$schema"] = jsontext.Value(defaultDraft)
	}
	value, err := json.Marshal(members, json.Deterministic(true))
	if err != nil {
		return nil, errors.New("must be a JSON Schema")
	}
	schema, err := tool.ReadSchema(value)
	if err != nil {
		return nil, err
	}
	return value, schema.Check()
}

// objectsIn finds the outermost JSON objects in prose.
func objectsIn(text string) (objects []jsontext.Value, err error) {
	budget := 8*len(text) + 1<<20 // each false start is read again from its next brace
	for rest := []byte(text); budget > 0; {
		start := bytes.IndexByte(rest, '{')
		if start < 0 {
			return objects, nil
		}
		rest = rest[start:]
		object, err := jsontext.NewDecoder(bytes.NewBuffer(rest), likeJavaScript).ReadValue()
		if err == nil {
			objects, rest = append(objects, object.Clone()), rest[len(object):]
			continue
		}
		read := len(rest)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			read = int(syntax.ByteOffset)
		}
		budget, rest = budget-read, rest[1:]
	}
	return nil, errors.New("the output has too many unclosed braces to search for JSON")
}

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // it mends invalid UTF-8 as well as reporting it
	return quoted
}
