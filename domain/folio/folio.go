// Package folio holds the rules for documents: a tree of folios that builders edit,
// and that anyone else changes only by proposals confined to an anchor.
package folio

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The limits of one document.
const (
	MaxDocumentSize = 4 << 20   // bytes of text, guides and fields
	MaxFolioSize    = 256 << 10 // bytes of one folio's text or fields
	MaxFolios       = 200_000
	MaxDepth        = 32
	MaxPending      = 10_000 // proposals awaiting a decision
)

// A DocumentID identifies a document.
type DocumentID string

// An ID identifies a folio: its document's id, a dot, and a number that the document never uses again.
type ID string

// Folio returns the id of the document's folio number n. The root is number 0.
func (d DocumentID) Folio(n int) ID { return ID(string(d) + "." + strconv.Itoa(n)) }

// Document returns the id of the folio's document.
func (id ID) Document() DocumentID {
	document, _, _ := strings.Cut(string(id), ".")
	return DocumentID(document)
}

// Number returns the folio's number in its document, or 0 if the id has none.
func (id ID) Number() int {
	_, number, _ := strings.Cut(string(id), ".")
	n, _ := strconv.Atoi(number)
	return n
}

// A Kind is the sort of a folio.
type Kind string

// The kinds of folio.
const (
	Root    Kind = "document"
	Module  Kind = "module"  // a guide and children
	Content Kind = "content" // Markdown text
	Data    Kind = "data"    // named fields
)

// IsBlock reports whether folios of this kind are leaves.
func (k Kind) IsBlock() bool { return k == Content || k == Data }

// A Body is what a folio says, apart from where it stands.
type Body struct {
	Kind   Kind           `json:"kind" enum:"document,module,content,data"`
	Name   string         `json:"name,omitempty"`
	Text   string         `json:"text,omitempty"`
	Guide  string         `json:"guide,omitempty"`
	Fields jsontext.Value `json:"fields,omitzero"`
}

// size leaves names out: an import derives them from the text, and a file at the limit must fit.
func (b Body) size() int { return len(b.Text) + len(b.Guide) + len(b.Fields) }

// A Folio is one node of a document.
type Folio struct {
	ID       ID `json:"id"`
	ParentID ID `json:"parent_id,omitempty"`
	AfterID  ID `json:"after_id,omitempty"` // the sibling before it, if it has one
	Body
	Layout *Layout `json:"layout,omitzero"`
	Locked bool    `json:"locked,omitzero"`
}

// Leads reports whether an imported folio is what its parent opened with: a clause's own text, above its subclauses, or
// a file's front matter. While it stands first, what is put first in the parent goes right after it.
func (f Folio) Leads(parent Folio) bool {
	if f.Layout == nil || parent.Layout == nil || f.ParentID != parent.ID || f.ID.Number() != parent.ID.Number()+1 {
		return false
	}
	return parent.Kind == Module && parent.Layout.Block == 0 || parent.Kind == Root && f.Kind == Data && f.Layout.Source != ""
}

// NameIsCopy reports whether the name that a folio was imported with only repeats the opening of a block's text.
func (f Folio) NameIsCopy() bool {
	return f.Layout != nil && !f.Layout.OwnName && (f.Kind == Content || f.Kind == Module && f.Layout.Block == 0)
}

// IsNumberedHeading reports whether a module was imported from a clause such as "3. Privacy". Its name is then part of the
// document's wording, and can be proposed on like any clause.
func (f Folio) IsNumberedHeading() bool {
	return f.Kind == Module && f.Layout != nil && f.Layout.Level == 0 && !f.Layout.OwnText
}

// A Layout is how a folio stood in the file that it was imported from. For Markdown, it is what lets an export give that file back.
type Layout struct {
	Block  int    `json:"block,omitzero"`   // its place among the file's blocks, from 1; none for a module that only gathers a clause
	Depth  int    `json:"depth,omitzero"`   // its depth in the tree then
	Gap    string `json:"gap,omitempty"`    // the blank lines before it
	Indent string `json:"indent,omitempty"` // what begins each of its lines
	Level  int    `json:"level,omitzero"`   // of a heading
	Open   string `json:"open,omitempty"`   // what comes before a heading's name, or a block's first line only
	Close  string `json:"close,omitempty"`  // what comes after a heading's name
	Source string `json:"source,omitempty"` // front matter, or a numbered heading, as it was written

	OwnName bool `json:"own_name,omitzero"` // the name, even an empty one, was not taken from a block's text
	OwnText bool `json:"own_text,omitzero"` // a module's first child is its clause's text, even if that is only a heading

	Word *Look `json:"word,omitzero"` // if the file was Word's
}

// An Outline is a folio that is not yet in a document, with everything beneath it.
type Outline struct {
	Body
	Children []Outline  `json:"children,omitempty"`
	Layout   *Layout    `json:"-"`
	Locked   bool       `json:"-"`
	CopyOf   DocumentID `json:"-"` // of a root
}

// Walk visits the outline and its descendants in reading order. The outline itself has depth 0.
func (o *Outline) Walk(visit func(o *Outline, depth int)) { o.walk(0, visit) }

func (o *Outline) walk(depth int, visit func(*Outline, int)) {
	visit(o, depth)
	for i := range o.Children {
		o.Children[i].walk(depth+1, visit)
	}
}

// place appends the outline to folios in reading order, taking each id from next.
func (o *Outline) place(folios []Folio, parent, after ID, next func() ID) []Folio {
	id := next()
	folios = append(folios, Folio{ID: id, ParentID: parent, AfterID: after, Body: o.Body, Layout: o.Layout, Locked: o.Locked})
	after = ""
	for i := range o.Children {
		child := len(folios)
		folios = o.Children[i].place(folios, id, after, next)
		after = folios[child].ID
	}
	return folios
}

// A Field is one named value of a data block.
type Field struct {
	Name  string
	Value jsontext.Value
}

// FieldsOf lists a data block's fields in the order in which they were written.
func FieldsOf(object jsontext.Value) (fields []Field) {
	d := jsontext.NewDecoder(bytes.NewReader(object))
	if _, err := d.ReadToken(); err != nil {
		return nil
	}
	for d.PeekKind() == '"' {
		token, _ := d.ReadToken() // the object was validated when it came in
		name := token.String()
		value, _ := d.ReadValue()
		fields = append(fields, Field{Name: name, Value: value.Clone()})
	}
	return fields
}

// SameJSON reports whether two values differ only in spacing and escapes.
func SameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Format() == nil && b.Format() == nil && bytes.Equal(a, b)
}
