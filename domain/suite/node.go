package suite

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// A node is JSON that can be rearranged, with its keys in order and its numbers as they were written.
type node struct {
	kind    jsontext.Kind
	scalar  jsontext.Value
	items   []*node
	keys    []string
	members map[string]*node
}

func readNode(d *jsontext.Decoder) (*node, error) {
	n := &node{kind: d.PeekKind()}
	if n.kind != '{' && n.kind != '[' {
		value, err := d.ReadValue()
		n.scalar = value.Clone()
		return n, err
	}
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		item, err := readNode(d)
		if err != nil {
			return nil, err
		}
		if n.kind == '[' {
			n.items = append(n.items, item)
			continue
		}
		member, err := readNode(d)
		if err != nil {
			return nil, err
		}
		key, _ := scalarText(item.scalar)
		n.set(key, member)
	}
	_, err := d.ReadToken()
	return n, err
}

func textNode(text string) *node { return &node{kind: '"', scalar: quote(text)} }

func (n *node) set(key string, member *node) {
	if n.members == nil {
		n.members = map[string]*node{}
	}
	if n.members[key] == nil {
		n.keys = append(n.keys, key)
	}
	n.members[key] = member
}

func (n *node) setAll(from *node) {
	for _, key := range from.keys {
		n.set(key, from.members[key])
	}
}

// at returns a node of no kind when the path leads nowhere.
func (n *node) at(path ...string) *node {
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(n.items) {
			n = n.items[i]
		} else if n = n.members[step]; n == nil {
			return &node{}
		}
	}
	return n
}

func (n *node) size() int { return len(n.appendTo(nil)) }

func (n *node) appendTo(out []byte) []byte {
	switch n.kind {
	case '[':
		out = append(out, '[')
		for i, item := range n.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendTo(out)
		}
		return append(out, ']')
	case '{':
		out = append(out, '{')
		for i, key := range n.keys {
			if i > 0 {
				out = append(out, ',')
			}
			out = n.members[key].appendTo(append(append(out, quote(key)...), ':'))
		}
		return append(out, '}')
	default:
		return append(out, n.scalar...)
	}
}

// object returns the member of that name, adding an empty one if need be.
func (n *node) object(key string) *node {
	if n.members[key] == nil {
		n.set(key, &node{kind: '{'})
	}
	return n.members[key]
}
