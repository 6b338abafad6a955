package folio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
)

// An Op is a way to change a document.
type Op string

// The first three can be proposed, as can a removal and the rename of a numbered heading. The rest are a builder's alone.
const (
	EditText   Op = "edit_text"
	EditFields Op = "edit_fields"
	Insert     Op = "insert"
	Move       Op = "move"
	Remove     Op = "remove"
	Rename     Op = "rename"
	SetGuide   Op = "set_guide"
)

// A Change is one operation and its arguments.
type Change struct {
	Op       Op             `json:"op" enum:"edit_text,edit_fields,insert,move,remove,rename,set_guide"`
	FolioID  ID             `json:"folio_id,omitempty"`
	ParentID ID             `json:"parent_id,omitempty"`
	AfterID  ID             `json:"after_id,omitempty"`
	Kind     Kind           `json:"kind,omitempty" enum:"module,content,data"`
	Name     string         `json:"name,omitempty" doc:"With a builder's edit_text, edit_fields or set_guide, it also renames the folio."`
	Text     *string        `json:"text,omitzero"`
	Guide    *string        `json:"guide,omitzero"`
	Fields   jsontext.Value `json:"fields,omitzero" doc:"All of a data block's fields: one that is left out is removed."`
	Children []Outline      `json:"children,omitempty"`
}

// Target returns the folio that the change alters or, for an insertion, the one that it follows.
func (ch Change) Target() ID {
	if ch.Op == Insert {
		return ch.AfterID
	}
	return ch.FolioID
}

// pin returns the folio without which the change cannot be made: its target, or the parent of a first child.
func (ch Change) pin() ID { return cmp.Or(ch.Target(), ch.ParentID) }

// rewrites reports whether the change replaces what a block says.
func (ch Change) rewrites() bool { return ch.Op == EditText || ch.Op == EditFields }

// renames reports whether the change gives a name to a folio that exists.
func (ch Change) renames() bool {
	return ch.Op == Rename || ch.Op != Insert && strings.TrimSpace(ch.Name) != ""
}

// Outline returns what an insertion inserts.
func (ch Change) Outline() Outline {
	text, guide := *cmp.Or(ch.Text, new("")), *cmp.Or(ch.Guide, new(""))
	return Outline{Body: Body{Kind: ch.Kind, Name: ch.Name, Text: text, Guide: guide, Fields: ch.Fields}, Children: ch.Children}
}

// arguments says what each operation needs and what else it takes.
var arguments = map[Op]struct{ needs, takes []string }{
	EditText:   {needs: []string{"folio_id", "text"}, takes: []string{"name"}},
	EditFields: {needs: []string{"folio_id", "fields"}, takes: []string{"name"}},
	Insert:     {needs: []string{"kind"}, takes: []string{"after_id", "parent_id", "name", "text", "guide", "fields", "children"}},
	Move:       {needs: []string{"folio_id", "parent_id"}, takes: []string{"after_id"}},
	Remove:     {needs: []string{"folio_id"}},
	Rename:     {needs: []string{"folio_id", "name"}},
	SetGuide:   {needs: []string{"folio_id", "guide"}, takes: []string{"name"}},
}

// check validates a change apart from any document. An argument that the operation would ignore is a
// fault: whoever reviews a change must be able to take all of it at its word.
func (ch Change) check(c *fault.Check) {
	if !fault.OneOf(c, "change.op", ch.Op, EditText, EditFields, Insert, Move, Remove, Rename, SetGuide) {
		return
	}
	expected := arguments[ch.Op]
	for _, argument := range []struct {
		name  string
		given bool
	}{
		{"folio_id", ch.FolioID != ""}, {"parent_id", ch.ParentID != ""}, {"after_id", ch.AfterID != ""},
		{"kind", ch.Kind != ""}, {"name", strings.TrimSpace(ch.Name) != ""}, {"text", ch.Text != nil},
		{"guide", ch.Guide != nil}, {"fields", ch.Fields != nil}, {"children", len(ch.Children) > 0},
	} {
		switch needed := slices.Contains(expected.needs, argument.name); {
		case needed && !argument.given:
			c.Fail("change."+argument.name, "is required for %s", ch.Op)
		case argument.given && !needed && !slices.Contains(expected.takes, argument.name):
			c.Fail("change."+argument.name, "does not go with %s; leave it out", ch.Op)
		}
	}
	outline := ch.Outline()
	if ch.Op != Insert {
		outline.checkSizes(c, "change.")
		return
	}
	if ch.AfterID == "" && ch.ParentID == "" {
		c.Fail("change.after_id", "is required for insert, unless parent_id is given to insert a first child")
	}
	if ch.Kind != "" {
		outline.check(c, "change.")
	}
}

func (o *Outline) check(c *fault.Check, at string) {
	o.checkSizes(c, at)
	if !fault.OneOf(c, at+"kind", o.Kind, Module, Content, Data) {
		return
	}
	only := func(field string, given bool, kind Kind) {
		if given && o.Kind != kind {
			c.Fail(at+field, "is for a %s folio, and this is a %s one", kind, o.Kind)
		}
	}
	only("text", o.Text != "", Content)
	only("fields", o.Fields != nil, Data)
	only("guide", o.Guide != "", Module)
	only("children", len(o.Children) > 0, Module)
	for i := range o.Children {
		o.Children[i].check(c, fmt.Sprintf("%schildren[%d].", at, i))
	}
}

func (b Body) checkSizes(c *fault.Check, at string) {
	c.OptionalLine(at+"name", b.Name)
	c.Size(at+"text", len(b.Text), MaxFolioSize)
	c.Prose(at+"guide", b.Guide)
	c.Size(at+"fields", len(b.Fields), MaxFolioSize)
	if b.Fields != nil && b.Fields.Kind() != '{' {
		c.Fail(at+"fields", "must be an object of named fields")
	}
}

// locate checks that every folio that a change names is in the document.
func (d *Document) locate(c *fault.Check, ch Change) {
	if ch.FolioID != "" {
		d.find(c, "change.folio_id", ch.FolioID)
	}
	if ch.ParentID != "" {
		d.find(c, "change.parent_id", ch.ParentID)
	}
	if ch.AfterID != "" {
		d.find(c, "change.after_id", ch.AfterID)
	}
}
