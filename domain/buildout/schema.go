package buildout

import (
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/tool"
)

// maxBundleValues bounds the parts of all of a bundle's schemas.
const maxBundleValues = 20_000

// schema checks that a tool's arguments or result are described by a JSON Schema.
func (v *validation) schema(field string, text jsontext.Value) {
	if text == nil {
		return
	}
	schema, err := tool.ReadSchema(text)
	if v.schemaValues += schema.Values; err == nil && v.schemaValues > maxBundleValues {
		v.Fail(field, "is one too many: a bundle's schemas hold at most %d values in all", maxBundleValues)
		return
	}
	if err == nil {
		err = schema.Check()
	}
	if err != nil {
		v.Fail(field, "%v", err)
	}
}
