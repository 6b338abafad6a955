package buildout

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const maxSchemaSize = 64 << 10

// schema checks that a tool's arguments or result are described by a JSON Schema that stands on its own.
func (v *validation) schema(field string, schema jsontext.Value) {
	if schema == nil {
		return
	}
	if len(schema) > maxSchemaSize {
		v.Size(field, len(schema), maxSchemaSize)
		return
	}
	err := compileSchema(schema)
	if _, outside := errors.AsType[*jsonschema.LoadURLError](err); outside {
		v.Fail(field, "refers to a schema elsewhere; copy that into $defs")
	} else if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		v.Fail(field, "is not a valid JSON Schema: %.300s", firstCause(invalid.Err))
	} else if err != nil {
		v.Fail(field, "is not a valid JSON Schema: %.300s", err.Error())
	}
}

func compileSchema(schema jsontext.Value) error {
	const name = "docket:///schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default loader would read the server's files
	if err := compiler.AddResource(name, document); err != nil {
		return err
	}
	_, err = compiler.Compile(name)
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
