package wire

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type members = map[string]jsontext.Value

// refusedAtTop are the keywords that OpenAI or Anthropic refuse at the top of a tool's schema.
var refusedAtTop = []string{"$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const", "if", "then", "else"}

// maxBranches bounds the work on a schema whose alternatives refer to each other.
const maxBranches = 256

// Schema returns the members of a tool's schema as model APIs insist on them: one plain object. Alternatives become the
// properties of them all, and are quoted in the description. Arguments are still checked against the schema as it was.
func Schema(schema jsontext.Value) map[string]any {
	var given members
	_ = Unmarshal(schema, &given) // a missing or boolean schema says nothing of the arguments
	plain, taken := map[string]any{"properties": struct{}{}}, members{}
	for name, value := range given {
		if slices.Contains(refusedAtTop, name) {
			taken[name] = value
		} else {
			plain[name] = value
		}
	}
	if plain["type"] = "object"; len(taken) == 0 {
		return plain
	}
	f := flattener{root: given, properties: map[string][]jsontext.Value{}}
	if required := f.gather(given); len(required) > 0 {
		plain["required"] = required
	}
	properties := map[string]any{}
	for name, variants := range f.properties {
		if properties[name] = variants[0]; len(variants) > 1 {
			properties[name] = map[string]any{"anyOf": variants}
		}
	}
	var description string
	_ = Unmarshal(given["description"], &description) // it may have none
	rule, _ := Marshal(taken)                         // it was read as JSON
	plain["properties"], plain["description"] = properties, strings.TrimSpace(description+" The arguments must also fit this schema: "+string(rule))
	return plain
}

// A flattener collects every form that each property has in a schema's branches.
type flattener struct {
	root       members
	properties map[string][]jsontext.Value
	branches   int
}

// gather takes in one schema, and returns the properties that it requires whichever alternative is chosen.
func (f *flattener) gather(schema members) (required []string) {
	if f.branches++; f.branches > maxBranches {
		return nil
	}
	var properties members
	_ = Unmarshal(schema["properties"], &properties) // each keyword may be absent
	_ = Unmarshal(schema["required"], &required)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		form := properties[name]
		if _ = form.Compact(); !slices.ContainsFunc(f.properties[name], func(known jsontext.Value) bool { return slices.Equal(known, form) }) {
			f.properties[name] = append(f.properties[name], form)
		}
	}
	if target := f.resolve(schema["$ref"]); target != nil {
		required = append(required, f.gather(target)...)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		var (
			branches []members
			common   []string
		)
		_ = Unmarshal(schema[keyword], &branches)
		for i, branch := range branches {
			if own := f.gather(branch); i == 0 || keyword == "allOf" {
				common = append(common, own...)
			} else {
				common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(own, name) })
			}
		}
		required = append(required, common...)
	}
	slices.Sort(required)
	return slices.Compact(required)
}

// resolve follows a reference into the schema itself, such as #/$defs/Contact.
func (f *flattener) resolve(reference jsontext.Value) members {
	var pointer string
	if Unmarshal(reference, &pointer) != nil || !strings.HasPrefix(pointer, "#/") {
		return nil
	}
	at := f.root
	for name := range jsontext.Pointer(pointer[1:]).Tokens() {
		var next members
		_ = Unmarshal(at[name], &next) // a reference to nothing adds nothing
		at = next
	}
	return at
}
