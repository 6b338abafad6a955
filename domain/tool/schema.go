package tool

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Compiling a schema takes time by the square of its parts, so those are bounded as well as its bytes.
const (
	maxSchemaSize   = 64 << 10
	maxSchemaValues = 2_000
)

// A Schema is a JSON Schema that stands on its own. Its errors complete a sentence that begins with its name.
type Schema struct {
	document any
	// Values counts its parts.
	Values int
}

// ReadSchema reads a schema, without yet checking that it is one.
func ReadSchema(text jsontext.Value) (s Schema, err error) {
	if len(text) > maxSchemaSize {
		return s, fmt.Errorf("has %d bytes; shorten it to %d KiB", len(text), maxSchemaSize>>10)
	}
	// Numbers are read as floats: given 1e9999999 exactly, the library panics.
	if json.Unmarshal(text, &s.document) != nil {
		return s, errors.New("has a number that is too large")
	}
	if s.Values = countValues(s.document); s.Values > maxSchemaValues {
		return s, fmt.Errorf("is too intricate: a schema holds at most %d values", maxSchemaValues)
	}
	return s, nil
}

func countValues(value any) int {
	count := 1
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			count += countValues(item)
		}
	case map[string]any:
		for _, member := range value {
			count += countValues(member)
		}
	}
	return count
}

var anything = regexp.MustCompile("")

// Check says whether the schema is valid. It only parses patterns, as compiling one can cost a thousand times its length.
func (s Schema) Check() error {
	_, err := s.compile(func(pattern string) (jsonschema.Regexp, error) {
		_, err := syntax.Parse(pattern, syntax.Perl)
		return anything, err
	})
	return err
}

func (s Schema) compile(patterns jsonschema.RegexpEngine) (compiled *jsonschema.Schema, err error) {
	const name = "docket:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(patterns)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default loader would read the server's files
	if err = compiler.AddResource(name, s.document); err == nil {
		compiled, err = compiler.Compile(name)
	}
	if _, outside := errors.AsType[*jsonschema.LoadURLError](err); outside {
		return nil, errors.New("refers to a schema elsewhere; copy that into $defs")
	} else if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = invalid.Err
	}
	if err != nil {
		return nil, fmt.Errorf("is not a valid JSON Schema: %.300s", firstCause(err))
	}
	return compiled, nil
}

// Conforms says why a value does not match a schema, or why the schema cannot be used.
// A pattern that Go's engine lacks, such as a lookahead, is left to the tool itself to enforce.
func Conforms(value, schema jsontext.Value) error {
	var instance any
	if err := json.Unmarshal(value, &instance); err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	s, err := ReadSchema(schema)
	var compiled *jsonschema.Schema
	if err == nil {
		compiled, err = s.compile(func(pattern string) (jsonschema.Regexp, error) {
			if re, err := regexp.Compile(pattern); err == nil {
				return re, nil
			}
			return anything, nil
		})
	}
	if err != nil {
		return fmt.Errorf("the tool's schema %w", err)
	}
	if err := compiled.Validate(instance); err != nil {
		return fmt.Errorf("%.500s", firstCause(err))
	}
	return nil
}

func firstCause(err error) string {
	cause, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err.Error()
	}
	for len(cause.Causes) > 0 {
		cause = cause.Causes[0]
	}
	return cause.Error()
}
