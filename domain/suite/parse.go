package suite

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/input"
)

// A Format is a way to write a suite down.
type Format string

// The formats of a suite's file.
const (
	YAML Format = "yaml"
	JSON Format = "json"
	CSV  Format = "csv"
)

// Parse reads a suite's file into cases that stand alone, with defaultTest and $ref written out. It does not Check them.
func Parse(file []byte, f Format) ([]Case, error) {
	text, err := input.Text(file)
	if err != nil {
		return nil, err
	}
	var document jsontext.Value
	switch f {
	case YAML:
		err = input.YAML(text, &document)
	case JSON:
		err = input.JSON([]byte(text), &document)
	case CSV:
		return parseCSV(text)
	default:
		err = fault.New(fault.Unsupported, "unsupported_format", "A suite is YAML, JSON or CSV, not %.50q.", f)
	}
	if err != nil {
		return nil, err
	}
	root, err := readNode(jsontext.NewDecoder(bytes.NewBuffer(document)))
	if err != nil {
		return nil, fault.InField("file", "cannot be read: %v", err)
	}
	e := expander{root: root, budget: len(document) + maxExpansion}
	return e.cases()
}

func (e *expander) cases() ([]Case, error) {
	tests, err := e.tests()
	if err != nil {
		return nil, err
	}
	defaults, err := e.test(e.root.members["defaultTest"], "defaultTest")
	if err != nil {
		return nil, err
	}
	merged := &node{kind: '['}
	for i, test := range tests {
		if test, err = e.test(test, fmt.Sprintf("tests[%d]", i)); err != nil {
			return nil, err
		}
		merged.items = append(merged.items, withDefaults(test, defaults))
		if err := e.spend(defaults.size()); err != nil {
			return nil, err
		}
	}
	var file struct {
		Tests []Case `json:"tests"`
	}
	err = input.JSON(append(merged.appendTo([]byte(`{"tests":`)), '}'), &file)
	return file.Tests, err
}

func (e *expander) tests() ([]*node, error) {
	for _, key := range []string{"scenarios", "extensions"} {
		if e.root.members[key] != nil {
			return nil, fault.InField(key, "cannot be run by Docket; write each case out under tests")
		}
	}
	tests := e.root
	if tests.kind != '[' {
		tests = e.root.members["tests"]
	}
	if tests == nil {
		return nil, fault.InField("file", "has no cases; give a list of them, alone or under tests")
	}
	tests, err := e.follow(tests, "tests", false)
	switch {
	case err != nil:
		return nil, err
	case tests.kind == '"':
		return nil, inAnotherFile("tests", tests)
	case len(tests.items) == 0 || len(tests.items) > maxCases:
		return nil, fault.InField("tests", "must be a list of 1 to %d cases", maxCases)
	}
	return tests.items, nil
}

// test expands a case or defaultTest, and finds its faults while their places are still those of the file.
func (e *expander) test(n *node, at string) (*node, error) {
	if n == nil || n.kind == 'n' && at == "defaultTest" {
		return &node{kind: '{'}, nil
	}
	n, err := e.expand(n, at, 0, false)
	switch {
	case err != nil:
		return nil, err
	case n.kind == '"':
		return nil, inAnotherFile(at, n)
	case n.kind != '{':
		return nil, fault.InField(at, "must be an object of named fields")
	case n.members["path"] != nil:
		return nil, inAnotherFile(at, n.members["path"])
	}
	var typed map[string]Case
	return n, input.JSON(append(n.appendTo(fmt.Appendf(nil, "{%q:", at)), '}'), &typed)
}

func inAnotherFile(at string, path *node) error {
	return fault.InField(at, "points to another file, %.100s, which Docket cannot open; send that file, or copy its content here", path.scalar)
}

// withDefaults follows promptfoo: default assertions come first, and a case's own vars, metadata and options win.
func withDefaults(test, defaults *node) *node {
	out := &node{kind: '{'}
	out.setAll(test)
	for _, key := range defaults.keys {
		switch own, shared := test.members[key], defaults.members[key]; {
		case key == "description":
		case key == "assert" && test.at("options", "disableDefaultAsserts").kind == 't':
		case own == nil || own.kind == 'n':
			out.set(key, shared)
		case own.kind == '[' && key == "assert":
			out.set(key, &node{kind: '[', items: slices.Concat(shared.items, own.items)})
		case own.kind == '{' && shared.kind == '{':
			both := &node{kind: '{'}
			both.setAll(shared)
			both.setAll(own)
			out.set(key, both)
		case own.kind == '{' && shared.kind == '"':
			out.set(key, shared) // a file of vars, kept so that Unsupported names it
		}
	}
	return out
}

const maxExpansion = 2 << 20 // the bytes that $ref and defaultTest may add to a suite

// An expander writes out the references in one file, within a budget.
type expander struct {
	root   *node
	budget int
}

func (e *expander) spend(size int) error {
	if e.budget -= size; e.budget < 0 {
		return fault.InField("file", "grows by more than %d MiB through $ref and defaultTest; repeat less", maxExpansion>>20)
	}
	return nil
}

// expand copies n without its references. Inside data, such as a schema, one that leads nowhere is the data's own.
func (e *expander) expand(n *node, at string, depth int, inData bool) (*node, error) {
	if depth > input.MaxNesting {
		return nil, fault.InField("file", "has a $ref that leads back to itself, near %.60s", at)
	}
	n, err := e.follow(n, at, inData)
	if err != nil {
		return nil, err
	}
	out := &node{kind: n.kind, scalar: n.scalar}
	for i, item := range n.items {
		if item, err = e.expand(item, fmt.Sprintf("%.200s[%d]", at, i), depth+1, inData); err != nil {
			return nil, err
		}
		out.items = append(out.items, item)
	}
	size := len(n.scalar) + 1
	for _, key := range n.keys {
		isData := inData || key == "result" || strings.HasSuffix(at, ".value") || strings.HasSuffix(at, ".vars")
		member, err := e.expand(n.members[key], fmt.Sprintf("%.200s.%s", at, key), depth+1, isData)
		if err != nil {
			return nil, err
		}
		out.set(key, member)
		size += len(key)
	}
	return out, e.spend(size)
}

// follow returns what n refers to, or n. Keys beside a $ref override those of its target.
func (e *expander) follow(n *node, at string, inData bool) (*node, error) {
	for range input.MaxNesting {
		ref, ok := scalarText(n.at("$ref").scalar)
		if !ok {
			return n, nil
		}
		target := &node{}
		if strings.HasPrefix(ref, "#/") {
			target = e.root.at(slices.Collect(jsontext.Pointer(ref[1:]).Tokens())...)
		}
		switch {
		case target.kind == 0 && inData:
			return n, nil
		case target.kind == 0:
			return nil, fault.InField(at+".$ref", "is %.100q, which is not in this file; write it like #/assertionTemplates/name", ref)
		case target.kind == '{' && len(n.keys) > 1:
			extended := &node{kind: '{'}
			extended.setAll(target)
			for _, key := range n.keys {
				if key != "$ref" {
					extended.set(key, n.members[key])
				}
			}
			target = extended
		}
		if err := e.spend(len(ref) + len(target.keys)); err != nil {
			return nil, err
		}
		n = target
	}
	return nil, fault.InField(at+".$ref", "leads back to itself")
}
