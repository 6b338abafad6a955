package folio

import "slices"

type node struct {
	id ID
	Body
	layout   *Layout
	revision int64 // the document's version when the body last changed
	moved    int64 // and when the folio was last moved
	renamed  bool
	locked   bool
	parent   *node
	children []*node
}

// within reports whether the node is the given one or beneath it.
func (n *node) within(ancestor *node) bool {
	for n != nil && n != ancestor {
		n = n.parent
	}
	return n != nil
}

func (n *node) depth() (depth int) {
	for ; n.parent != nil; n = n.parent {
		depth++
	}
	return depth
}

func (n *node) height() (height int) {
	for _, child := range n.children {
		height = max(height, child.height()+1)
	}
	return height
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

// follows returns the sibling before the node, if it has one.
func (n *node) follows() *node {
	if i := slices.Index(n.parent.children, n); i > 0 {
		return n.parent.children[i-1]
	}
	return nil
}

func (n *node) folio() Folio {
	f := Folio{ID: n.id, Body: n.Body, Layout: n.layout, Locked: n.locked}
	if n.parent != nil {
		f.ParentID = n.parent.id
	}
	return f
}

// lead returns the node's first child, if nothing may go before that.
func (n *node) lead() *node {
	if len(n.children) > 0 && n.children[0].folio().Leads(n.folio()) {
		return n.children[0]
	}
	return nil
}

// tree is a document's folios.
type tree struct {
	root   *node
	nodes  map[ID]*node
	size   int // bytes
	issued int // folio numbers
}

func (t *tree) add(folios []Folio, revision int64) {
	if t.nodes == nil {
		t.nodes = make(map[ID]*node, len(folios))
	}
	for _, f := range folios {
		n := &node{id: f.ID, Body: f.Body, layout: f.Layout, locked: f.Locked, revision: revision}
		t.nodes[f.ID] = n
		t.size += f.size()
		t.issued = max(t.issued, f.ID.Number()+1)
		if f.Kind == Root {
			t.root = n
		} else {
			t.attach(n, f.ParentID, f.AfterID)
		}
	}
}

func (t *tree) attach(n *node, parent, after ID) {
	n.parent = t.nodes[parent]
	// Searching from the end makes an import, which only appends, take linear time.
	at := len(n.parent.children)
	for at > 0 && n.parent.children[at-1].id != after {
		at--
	}
	n.parent.children = slices.Insert(n.parent.children, at, n)
}

func (t *tree) detach(id ID) *node {
	n := t.nodes[id]
	n.parent.children = slices.DeleteFunc(n.parent.children, func(child *node) bool { return child == n })
	return n
}

func (t *tree) move(id, parent, after ID, version int64) {
	n := t.detach(id)
	n.moved = version
	t.attach(n, parent, after)
}

// removed reports whether a folio was once in the tree, and is no longer.
func (t *tree) removed(id ID) bool {
	n := id.Number()
	return t.nodes[id] == nil && n > 0 && n < t.issued && id == t.root.id.Document().Folio(n)
}

func (t *tree) remove(id ID) {
	t.detach(id).walk(func(n *node) {
		delete(t.nodes, n.id)
		t.size -= n.size()
	})
}

func (t *tree) revise(id ID, revision int64, change func(*Body)) {
	n := t.nodes[id]
	t.size -= n.size()
	change(&n.Body)
	t.size += n.size()
	n.revision = revision
}
