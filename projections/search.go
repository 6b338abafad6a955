package projections

import (
	"slices"

	"docket/domain/event"
	"docket/domain/folio"
	"docket/projections/projector"
)

// foliosPerInsert spares an import a statement, and SQLite a flush of its index, for every folio.
const foliosPerInsert = 2000

// The search projection knows only which folios have which words. What a folio says is read from threads.
var searchProjection = projector.Definition{
	Name:    "search",
	Version: 2,
	Follows: []event.Category{folio.Documents},
	Tables: []projector.Table{{
		// A module has only its name. The scope is the document.
		Name:       "nodes",
		Columns:    `id TEXT NOT NULL UNIQUE, scope TEXT NOT NULL, parent TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, words TEXT NOT NULL`,
		Indexes:    []string{"parent"},
		Searchable: true,
	}},
	Apply: applySearch,
}

// withSubtrees opens a query that is given a list of folios, and calls them and all beneath them subtrees.
const withSubtrees = `WITH RECURSIVE subtrees (id) AS (
	SELECT id FROM {nodes} WHERE id IN list(?) UNION SELECT n.id FROM subtrees JOIN {nodes} n ON n.parent = subtrees.id) `

func applySearch(w *projector.Writer, e projector.Event) error {
	switch body := e.Body.(type) {
	case folio.DocumentStaged:
		indexFolios(w, e.Resource, body.Folios)
	case folio.DocumentCreated:
		indexFolios(w, e.Resource, body.Folios)
	case folio.Inserted:
		indexFolios(w, e.Resource, body.Folios)
	case folio.TextEdited:
		w.Exec(`UPDATE {nodes} SET words = ? WHERE id = ?`, searchable(body.Text), body.Folio)
	case folio.FieldsEdited:
		w.Exec(`UPDATE {nodes} SET words = ? WHERE id = ?`, searchable(textOfFields(body.Fields)), body.Folio)
	case folio.Renamed:
		w.Exec(`UPDATE {nodes} SET name = ? WHERE id = ?`, searchable(body.Name), body.Folio)
	case folio.Moved:
		w.Exec(`UPDATE {nodes} SET parent = ? WHERE id = ?`, body.Parent, body.Folio)
	case folio.Removed:
		w.Exec(withSubtrees+`DELETE FROM {nodes} WHERE id IN (SELECT id FROM subtrees)`, asJSON([]folio.ID{body.Folio}))
	}
	return nil
}

func indexFolios(w *projector.Writer, document string, all []folio.Folio) {
	for some := range slices.Chunk(all, foliosPerInsert) {
		rows := make([][5]string, len(some))
		for i, f := range some {
			name, words := searchable(f.Name), searchable(f.Text+textOfFields(f.Fields))
			if f.NameIsCopy() { // it must not outlive an edit of the text
				name = ""
			}
			rows[i] = [5]string{string(f.ID), string(f.ParentID), string(f.Kind), name, words}
		}
		w.InsertFrom("{nodes}", projector.Row{
			"scope": document, "id": projector.SQL(`value->>0`), "parent": projector.SQL(`value->>1`), "kind": projector.SQL(`value->>2`),
			"name": projector.SQL(`value->>3`), "words": projector.SQL(`value->>4`),
		}, `FROM rows(?)`, asJSON(rows))
	}
}
