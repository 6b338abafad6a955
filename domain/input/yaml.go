package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"docket/domain/fault"
)

const (
	maxExpansion  = 1 << 20 // the bytes that aliases may add to a document
	maxDirectives = 1000    // the parser takes time by the square of their number
)

// plainly rewords the parser's complaint about the commonest slips.
var plainly = strings.NewReplacer("yaml: ", "", "found character that cannot start any token",
	"found a tab, backtick, @ or % where a key or value should begin; indent with spaces, remove any code fence, and quote such a value",
	"exceeded max depth of 10000", fmt.Sprintf("it nests more than %d levels deep; flatten it", MaxNesting))

// YAML reads a YAML document into v by v's JSON tags, and refuses a field that v does not have.
func YAML(text string, v any) error {
	data, err := yamlToJSON(text)
	if err != nil {
		return err
	}
	return JSON(data, v)
}

// YAMLFile is YAML for a file's bytes, which it reads as Text does.
func YAMLFile(file []byte, v any) error {
	text, err := Text(file)
	if err != nil {
		return err
	}
	return YAML(text, v)
}

// OpenYAML is YAML for formats in which other programs keep keys of their own.
func OpenYAML(text string, v any) error {
	data, err := yamlToJSON(text)
	if err != nil {
		return err
	}
	return decode(data, v, json.MatchCaseInsensitiveNames(true))
}

// yamlToJSON goes through the syntax tree, which keeps keys in order, numbers as they were written,
// and dates as text, and lets the cost of aliases be counted before it is paid.
func yamlToJSON(text string) ([]byte, error) {
	if strings.Count(text, "%TAG") > maxDirectives {
		return nil, fault.InField("file", "has more than %d %%TAG directives; remove them", maxDirectives)
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fault.InField("file", "is not valid YAML: %s", plainly.Replace(err.Error()))
		}
		if content := document.Content[0]; content.ShortTag() != "!!null" {
			if root != nil {
				return nil, fault.InField("file", "has a second YAML document at line %d; keep one", content.Line)
			}
			root = content
		}
	}
	if root == nil {
		return []byte("{}"), nil
	}
	var out bytes.Buffer
	c := converter{out: jsontext.NewEncoder(&out), budget: 2*len(text) + maxExpansion}
	if err := c.value(root); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

type converter struct {
	out    *jsontext.Encoder
	budget int
}

// visit resolves an alias and charges for the node.
func (c *converter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if c.budget -= len(n.Value) + 1; c.budget < 0 {
		return nil, fault.InField("file", "grows by more than 1 MiB through its aliases; repeat less")
	}
	if depth > MaxNesting {
		return nil, tooDeep(c.out.StackPointer())
	}
	return n, nil
}

func (c *converter) value(n *yaml.Node) error {
	n, err := c.visit(n, c.out.StackDepth())
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.MappingNode:
		return c.between(jsontext.BeginObject, jsontext.EndObject, func() error { return c.members(n, map[string]bool{}, 0) })
	case yaml.SequenceNode:
		return c.between(jsontext.BeginArray, jsontext.EndArray, func() error {
			for _, item := range n.Content {
				if err := c.value(item); err != nil {
					return err
				}
			}
			return nil
		})
	default:
		return c.scalar(n)
	}
}

func (c *converter) between(begin, end jsontext.Token, content func() error) error {
	if err := c.out.WriteToken(begin); err != nil {
		return err
	}
	if err := content(); err != nil {
		return err
	}
	return c.out.WriteToken(end)
}

// members writes a mapping's own keys, and then those that it merges with "<<" and does not override.
func (c *converter) members(mapping *yaml.Node, written map[string]bool, mergeDepth int) error {
	var merged []*yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, err := c.visit(mapping.Content[i], mergeDepth)
		if err != nil {
			return err
		}
		switch value := mapping.Content[i+1]; {
		case key.Kind != yaml.ScalarNode:
			return fault.InField(FieldAt(c.out.StackPointer()), "has a key that is not text at line %d; put quotes round a value that begins with {{", key.Line)
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case written[key.Value] && mergeDepth == 0:
			return fault.InField(FieldAt(c.out.StackPointer().Parent().AppendToken(key.Value)), "is given again at line %d; keep one", key.Line)
		case !written[key.Value]:
			written[key.Value] = true
			if err := c.out.WriteToken(jsontext.String(key.Value)); err != nil {
				return err
			}
			if err := c.value(value); err != nil {
				return err
			}
		}
	}
	for _, source := range merged {
		source, err := c.visit(source, mergeDepth)
		if err != nil {
			return err
		}
		if source.Kind != yaml.MappingNode {
			return fault.InField("file", "merges something that is not a mapping at line %d", source.Line)
		}
		if err := c.members(source, written, mergeDepth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) scalar(n *yaml.Node) error {
	switch n.ShortTag() {
	case "!!null":
		return c.out.WriteToken(jsontext.Null)
	case "!!bool":
		return c.out.WriteToken(jsontext.Bool(strings.EqualFold(n.Value, "true")))
	case "!!int", "!!float":
		if literal := jsontext.Value(n.Value); literal.Kind() == '0' && literal.IsValid() {
			return c.out.WriteValue(literal)
		}
		// A spelling that JSON lacks, such as .5 or 1_000. Infinity has no JSON at all and stays text.
		var number float64
		if n.Decode(&number) == nil && math.Abs(number) <= math.MaxFloat64 {
			return c.out.WriteToken(jsontext.Float(number))
		}
	}
	return c.out.WriteToken(jsontext.String(n.Value))
}
