package projections

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/domain/folio/word"
	"docket/projections/projector"
)

// A DocumentCover is a document without its folios.
type DocumentCover struct {
	ID        folio.DocumentID   `json:"id"`
	Title     string             `json:"title"`
	Workspace access.WorkspaceID `json:"workspace_id"`
	Project   access.ProjectID   `json:"project_id,omitempty"`
	Archival
	Stamp
}

// A Document is a whole document.
type Document struct {
	DocumentCover
	Folios []Folio `json:"folios" doc:"In reading order, root first."`
}

// A Folio is one node of a document.
type Folio struct {
	ID       folio.ID       `json:"id"`
	ParentID folio.ID       `json:"parent_id" doc:"Empty for the root."`
	Kind     folio.Kind     `json:"kind" enum:"document,module,content,data"`
	Name     string         `json:"name"`
	Text     string         `json:"text"`
	Fields   jsontext.Value `json:"fields"`
	Guide    string         `json:"guide,omitempty"`
	Revision int64          `json:"revision" doc:"The document's version when this folio last changed."`
	Label    string         `json:"label,omitempty" doc:"The number or bullet that Word shows before it. It is no part of its text." example:"2.1"`
	Place    folio.Place    `json:"place,omitzero" doc:"Where it stands in a Word file."`
	Locked   bool           `json:"locked,omitzero" doc:"It takes no proposal, and nor does anything beneath it."`

	follows          folio.ID
	layout           *folio.Layout
	written, renamed int64
	heading          folio.ID // the block that was stored with a module's heading, and that the module stands for
}

// IDs returns those that a folio answers to: its own, and any that its heading had as a block.
func (f Folio) IDs() []folio.ID {
	if f.heading != "" {
		return []folio.ID{f.ID, f.heading}
	}
	return []folio.ID{f.ID}
}

// Leads reports whether the folio is what its parent opens with, so that nothing is put before it.
func (f Folio) Leads(parent Folio) bool { return f.stored().Leads(parent.stored()) }

// OpensWith reports whether the folio is a module whose first child is all the heading that it needs.
func (f Folio) OpensWith(first Folio) bool { return markdown.OpensWith(f.stored(), first.stored()) }

func (f Folio) stored() folio.Folio {
	return folio.Folio{ID: f.ID, ParentID: f.ParentID, Body: folio.Body{Kind: f.Kind, Name: f.Name, Text: f.Text, Fields: f.Fields}, Layout: f.layout}
}

func stored(all []Folio) []folio.Folio {
	folios := make([]folio.Folio, len(all))
	for i, f := range all {
		folios[i] = f.stored()
	}
	return folios
}

// typeset gives a whole Word document's folios their labels and places.
func typeset(all []Folio) []Folio {
	if len(all) > 0 && all[0].stored().IsWord() {
		for i, s := range folio.Settings(stored(all)) {
			all[i].Label, all[i].Place = s.Label, s.Place
		}
	}
	return all
}

var noFields = jsontext.Value("{}")

// Markdown exports the document.
func (d Document) Markdown() string {
	folios := stored(d.Folios)
	if folios[0].IsWord() {
		return word.Markdown(folios)
	}
	if root := d.Folios[0]; root.renamed > 0 && root.layout != nil && root.layout.Level == 0 {
		folios[0].Layout = &folio.Layout{Level: 1, Open: "# "} // its file had no heading for the title that it has been given
	}
	return markdown.Export(folios)
}

var documents = source[DocumentCover]{
	what: "document", columns: stampColumns + `, t.resource, t.title, t.workspace, t.project, t.archived = 1`, from: `{documents} t`,
	fields: func(d *DocumentCover) ([]any, func() int) {
		return d.before(&d.ID, &d.Title, &d.Workspace, &d.Project, &d.Archived), func() int { return len(d.Title) }
	},
}

var folios = source[Folio]{
	what: "folio", from: `{folios} t`,
	columns: `t.id, t.parent, t.follows, t.kind, t.name, t.text, t.guide, t.fields, t.layout, t.revision, t.written, t.renamed, t.locked = 1`,
	fields: func(f *Folio) ([]any, func() int) {
		f.Fields = noFields
		return []any{
			&f.ID, &f.ParentID, &f.follows, &f.Kind, &f.Name, &f.Text, &f.Guide, asJSON(&f.Fields), asJSON(&f.layout), &f.Revision, &f.written, &f.renamed, &f.Locked,
		}, nil
	},
}

// A Shelf asks for a page of documents, perhaps of one workspace or project only.
type Shelf struct {
	Project access.ProjectID `query:"project_id"`
	Scope
}

// Documents lists documents.
func (v *Views) Documents(ctx context.Context, by access.Principal, shelf Shelf) (List[DocumentCover], error) {
	return documents.list(ctx, v, v.threads, shelf.visible(by).with(shelf.Archived.documents(by, "t")).andIf("t.project", string(shelf.Project)), shelf.Page)
}

// DocumentCover returns a document without its folios.
func (v *Views) DocumentCover(ctx context.Context, by access.Principal, id folio.DocumentID) (DocumentCover, error) {
	return documents.get(ctx, v, v.threads, visibleTo(by, "t").and("t.resource = ?", id))
}

// Folio returns one folio.
func (v *Views) Folio(ctx context.Context, by access.Principal, id folio.ID) (Folio, error) {
	if _, err := v.DocumentCover(ctx, by, id.Document()); err != nil {
		return Folio{}, err
	}
	found, err := fetch(ctx, v, v.threads.Read, func(r projector.Reader) ([]Folio, error) { return readFolios(r, []folio.ID{id}) })
	if len(found) == 0 {
		return Folio{}, cmp.Or(err, error(fault.NotFound(folios.what)))
	}
	return found[0], err
}

// readFolios returns those of some folios that exist, in the order given.
func readFolios(r projector.Reader, ids []folio.ID) (found []Folio, _ error) {
	var wanted []folio.ID
	for _, id := range ids { // a module's name may depend on the folio after it
		wanted = append(wanted, id.Document().Folio(id.Number()-1), id, id.Document().Folio(id.Number()+1))
	}
	near, err := folios.all(r, filter{}.and("t.id IN list(?)", asJSON(wanted)))
	near = named(near)
	for _, id := range ids {
		is := func(f Folio) bool { return f.ID == id || f.heading == id }
		if i := slices.IndexFunc(near, is); i >= 0 && !slices.ContainsFunc(found, is) {
			found = append(found, near[i])
		}
	}
	return found, err
}

// Document returns a whole document.
func (v *Views) Document(ctx context.Context, by access.Principal, id folio.DocumentID) (Document, error) {
	return fetch(ctx, v, v.threads.Snapshot, func(r projector.Reader) (Document, error) { return readDocument(r, by, id) })
}

func readDocument(r projector.Reader, by access.Principal, id folio.DocumentID) (d Document, err error) {
	if d.DocumentCover, err = documents.one(r, visibleTo(by, "t").and("t.resource = ?", id)); err != nil {
		return d, err
	}
	// A folio's id begins with its document's and a dot, and a slash is the next character.
	unordered, err := folios.all(r, filter{}.and("t.id > ? AND t.id < ?", id+".", id+"/"))
	d.Folios = typeset(named(inReadingOrder(unordered)))
	return d, err
}

func inReadingOrder(unordered []Folio) []Folio {
	type place struct{ parent, follows folio.ID }
	at := make(map[place]*Folio, len(unordered))
	for i, f := range unordered {
		at[place{f.ParentID, f.follows}] = &unordered[i]
	}
	ordered := make([]Folio, 0, len(unordered))
	var children func(parent folio.ID)
	children = func(parent folio.ID) {
		for f := at[place{parent, ""}]; f != nil; f = at[place{parent, f.ID}] {
			ordered = append(ordered, *f)
			children(f.ID)
		}
	}
	children("")
	return ordered
}
