package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/input"
)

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
