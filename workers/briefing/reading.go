package briefing

import (
	"cmp"

	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
)

// Versions names the folios that a model is shown, each with its document's version then.
type Versions = map[folio.ID]int64

// A Passage is a folio as a tool shows it.
type Passage struct {
	ID       folio.ID `json:"folio_id"`
	Revision int64    `json:"revision"`
	Document string   `json:"document,omitempty"`
	Text     string   `json:"text"`
}

// Open returns a folio and what is beneath it, in about budget bytes at most.
func Open(d projections.Document, id folio.ID, budget int) (Passage, Versions, error) {
	t := newTree(d)
	i, present := t.index[id]
	if !present {
		return Passage{}, nil, fault.InField("folio_id", "is not a folio of this document; take an id from the map, or from search_document")
	}
	text, written := t.spellOut(i, budget)
	shown := Versions{id: d.Version}
	for _, f := range written {
		shown[f.ID] = d.Version
	}
	return Passage{ID: d.Folios[i].ID, Revision: d.Folios[i].Revision, Text: text}, shown, nil
}

// Matches is what a search found.
type Matches struct {
	Total int       `json:"total"`
	Best  []Passage `json:"best"`
}

const (
	// Candidates is how many of a search's best folios Quote wants.
	Candidates = 100

	maxMatches = 10
	maxExcerpt = 1500
)

// Quote returns the best of what a search found. A folio that has the query as a phrase goes first.
func Quote(hits projections.Hits, query string) (Matches, Versions) {
	m, shown := Matches{Total: hits.Total}, Versions{}
	for _, f := range hits.PhraseFirst(query)[:min(len(hits.Best), maxMatches)] {
		document, text := hits.Documents[f.ID.Document()], cmp.Or(body(f), f.Name)
		m.Best = append(m.Best, Passage{f.ID, f.Revision, run.Shorten(document.Title, maxName), run.Shorten(text, maxExcerpt)})
		if len(text) <= maxExcerpt { // an excerpt may leave out the very words that a colleague has changed
			shown[f.ID] = document.Version
		}
	}
	return m, shown
}

func body(f projections.Folio) string {
	if f.Kind == folio.Data {
		return string(f.Fields)
	}
	return f.Text
}
