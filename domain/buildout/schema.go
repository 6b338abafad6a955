package buildout

import (
	"errors"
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
	maxBundleValues = 20_000 // in all of a bundle's schemas
)

// schema checks that a tool's arguments or result are described by a JSON Schema that stands on its own.
func (v *validation) schema(field string, schema jsontext.Value) {
	if schema == nil {
		return
	}
	if len(schema) > maxSchemaSize {
		v.Size(field, len(schema), maxSchemaSize)
		return
	}
	// Numbers are read as floats: given 1e9999999 exactly, the compiler panics.
	var document any
	if json.Unmarshal(schema, &document) != nil {
		v.Fail(field, "has a number that is too large")
		return
	}
	values := countValues(document)
	if v.schemaValues += values; values > maxSchemaValues || v.schemaValues > maxBundleValues {
		v.Fail(field, "is too intricate: a schema holds at most %d values, and a bundle's schemas %d in all", maxSchemaValues, maxBundleValues)
		return
	}
	err := compileSchema(document)
	if _, outside := errors.AsType[*jsonschema.LoadURLError](err); outside {
		v.Fail(field, "refers to a schema elsewhere; copy that into $defs")
	} else if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		v.Fail(field, "is not a valid JSON Schema: %.300s", firstCause(invalid.Err))
	} else if err != nil {
		v.Fail(field, "is not a valid JSON Schema: %.300s", err.Error())
	}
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

var unusedPattern = regexp.MustCompile("")

// parsePattern only checks a pattern. Nothing is matched here, and compiling one can cost a thousand times its length.
func parsePattern(pattern string) (jsonschema.Regexp, error) {
	_, err := syntax.Parse(pattern, syntax.Perl)
	return unusedPattern, err
}

func compileSchema(document any) error {
	const name = "docket:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(parsePattern)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default loader would read the server's files
	if err := compiler.AddResource(name, document); err != nil {
		return err
	}
	_, err := compiler.Compile(name)
	return err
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
