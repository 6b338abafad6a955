package buildouts

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"docket/domain/input"
	"docket/transport/console/ui"
)

// shortLine is the most JSON that a list or an object may take and still be written on one line.
const shortLine = 64

// asYAML writes a value as a person would, in such a way that the API reads back exactly that value.
func asYAML(v any) string {
	data, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		return err.Error()
	}
	// The encoder's own choice of style loses some white space, so it is trusted only once it has been read back.
	for _, style := range []yaml.Style{0, yaml.DoubleQuotedStyle} {
		var out strings.Builder
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		var back jsontext.Value
		err := encoder.Encode(nodeOf(jsontext.NewDecoder(bytes.NewBuffer(data)), style))
		if err == nil && encoder.Close() == nil && input.YAML(out.String(), &back) == nil && bytes.Equal(back, data) {
			return out.String()
		}
	}
	return ui.Indented(v) // JSON is YAML
}

// nodeOf reads the next value, keeping its keys in order and its numbers as they were written.
func nodeOf(d *jsontext.Decoder, text yaml.Style) *yaml.Node {
	start := d.InputOffset()
	token, _ := d.ReadToken() // it has just been marshalled
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	switch token.Kind() {
	case '"':
		n.Tag, n.Style = "!!str", text
		return n
	case '{':
		n = &yaml.Node{Kind: yaml.MappingNode}
	case '[':
		n = &yaml.Node{Kind: yaml.SequenceNode}
	default:
		return n
	}
	flat := true
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		child := nodeOf(d, text)
		n.Content, flat = append(n.Content, child), flat && child.Kind == yaml.ScalarNode && !strings.Contains(child.Value, "\n")
	}
	_, _ = d.ReadToken()
	if flat && d.StackDepth() > 1 && d.InputOffset()-start <= shortLine {
		n.Style = yaml.FlowStyle
	}
	return n
}
