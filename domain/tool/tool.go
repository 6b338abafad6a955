// Package tool holds the rules for connectors, their tools, and what must happen before one is called.
package tool

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Definition is what a model is told of a tool, and what its calls are checked against.
type Definition struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Arguments   jsontext.Value `json:"arguments" doc:"A JSON Schema."`
	Result      jsontext.Value `json:"result,omitzero" doc:"A JSON Schema."`
}

// Digest changes whenever the tool's description or either schema does.
func (d Definition) Digest() string { return Digest(d) }

// Digest identifies a value by its JSON, whatever the order of its keys.
func Digest(v any) string {
	data, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	canonical := jsontext.Value(data)
	_ = canonical.Format(jsontext.ReorderRawObjects(true)) // on failure it is left as it was
	sum := sha256.Sum256(canonical)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// An Address is where a connector's MCP server is: at a URL, or behind a program that only the operator can name.
type Address struct {
	// Name is the connector's. The operator's configuration says which program, if any, it stands for.
	Name string `json:"name" example:"crm"`
	URL  string `json:"url,omitempty" example:"https://crm.example.com/mcp"`
	// Secret names the stored secret, or the DOCKET_SECRET_* variable, that holds a bearer token for it.
	Secret string `json:"secret,omitempty"`
}

// A Result is what a tool answered.
type Result struct {
	Text       string
	Structured jsontext.Value
	// Failed says that the tool ran, and reported an error.
	Failed bool
}

// TextAdds reports whether the text says anything that the structured result does not. Servers commonly
// give the same twice: the JSON again as text, or the text as one of the JSON's members.
func (r Result) TextAdds() bool {
	text := strings.TrimSpace(r.Text)
	if r.Structured == nil || text == "" {
		return text != ""
	}
	same := func(v jsontext.Value) bool {
		var quoted string
		return json.Unmarshal(v, &quoted) == nil && strings.TrimSpace(quoted) == text ||
			jsontext.Value(text).IsValid() && Digest(jsontext.Value(text)) == Digest(v)
	}
	var members map[string]jsontext.Value
	_ = json.Unmarshal(r.Structured, &members) // what is not an object has none
	for _, member := range members {
		if same(member) {
			return false
		}
	}
	return !same(r.Structured)
}
