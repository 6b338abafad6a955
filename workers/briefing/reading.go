package briefing

import (
	"slices"
	"strings"
	"unicode"

	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
)

// A Passage is a folio as a tool shows it.
type Passage struct {
	ID   folio.ID `json:"folio_id"`
	Text string   `json:"text"`
}

// Open returns a folio and what is beneath it, in about budget bytes at most.
func Open(d projections.Document, id folio.ID, budget int) (Passage, error) {
	t := newTree(d)
	i, present := t.index[id]
	if !present {
		return Passage{}, fault.InField("folio_id", "is not a folio of this document; take an id from the map, or from search_document")
	}
	return Passage{id, t.spell(i, budget)}, nil
}

// Matches is what a search found.
type Matches struct {
	Total int       `json:"total"`
	Best  []Passage `json:"best"`
}

const (
	maxTerms   = 20
	maxMatches = 10
	maxExcerpt = 1500
)

// Search returns the folios that have the most of a query's words, in any case. The whole phrase counts for more.
func Search(folios []projections.Folio, query string) (m Matches) {
	query = strings.ToLower(strings.TrimSpace(query))
	terms := strings.FieldsFunc(query, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	terms = append(terms[:min(len(terms), maxTerms)], query)
	type match struct{ index, score int }
	var found []match
	for i, f := range folios {
		text, score := strings.ToLower(f.Name+"\n"+f.Text+"\n"+string(f.Fields)), 0
		for _, term := range terms {
			if strings.Contains(text, term) {
				score += len(term)
			}
		}
		if score > 0 {
			found = append(found, match{i, score})
		}
	}
	slices.SortStableFunc(found, func(a, b match) int { return b.score - a.score })
	for _, best := range found[:min(len(found), maxMatches)] {
		f := folios[best.index]
		text := f.Text
		if f.Kind == folio.Data {
			text = string(f.Fields)
		} else if text == "" {
			text = f.Name
		}
		m.Best = append(m.Best, Passage{f.ID, run.Shorten(text, maxExcerpt)})
	}
	m.Total = len(found)
	return m
}
