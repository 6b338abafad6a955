package projections

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
)

// maxResults bounds all the pages of one search.
const maxResults = 500

// A SearchQuery asks for a page of the folios that match some words.
type SearchQuery struct {
	Words string `query:"q" doc:"The words to look for. It is required." example:"late payment"`
	Page
}

// A SearchResult is a folio that a search found.
type SearchResult struct {
	Document folio.DocumentID `json:"document_id"`
	Title    string           `json:"title" doc:"The document's." example:"Services Agreement"`
	Folio    folio.ID         `json:"folio_id"`
	Excerpt  string           `json:"excerpt" example:"A late payment bears interest at 2% a month."`
}

// SearchResults lists what Search finds, best first. A folio that has the words as a phrase goes before any other.
func (v *Views) SearchResults(ctx context.Context, by access.Principal, q SearchQuery) (list List[SearchResult], _ error) {
	var c fault.Check
	c.Line("q", q.Words)
	limit, err := q.check()
	if err = cmp.Or(c.Err(), err); err != nil {
		return list, err
	}
	if list.Position, err = v.Head(ctx); err != nil {
		return list, err
	}
	hits, err := v.Search(ctx, by, q.Words, maxResults)
	if err != nil {
		return list, err
	}
	found := List[Folio]{Items: hits.PhraseFirst(q.Words)}
	err = found.Cut(Cut{Limit: &limit, After: q.After})
	list.Items, list.Next = make([]SearchResult, len(found.Items)), found.Next
	patterns := patternsOf(q.Words)
	for i, f := range found.Items {
		id := f.ID.Document()
		list.Items[i] = SearchResult{Document: id, Title: hits.Documents[id].Title, Folio: f.ID, Excerpt: f.excerpt(patterns)}
	}
	return list, err
}

// PhraseFirst returns the best hits, beginning with those that have the query as a phrase.
func (h Hits) PhraseFirst(query string) []Folio {
	var exact, others []Folio
	for _, f := range h.Best {
		if f.Contains(query) {
			exact = append(exact, f)
		} else {
			others = append(others, f)
		}
	}
	return slices.Concat(exact, others)
}

// patternsOf returns what an excerpt should show, best first: the phrase, a word, or the start of one, which its other forms share.
func patternsOf(query string) (patterns []*regexp.Regexp) {
	const stem = 4
	words := wordsOfQuestion(query)
	wanted := append([]string{strings.Join(strings.Fields(query), " ")}, words...)
	for _, word := range words {
		if letters := []rune(word); len(letters) > stem {
			wanted = append(wanted, string(letters[:stem]))
		}
	}
	for _, text := range wanted {
		if pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(text)); err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

var emphasis = regexp.MustCompile(`\*\*|</?(?:b|i|span(?: [^<>]*)?)>`)

// excerpt returns the folio's words round the first pattern that it has, on one line.
func (f Folio) excerpt(patterns []*regexp.Regexp) string {
	const lead, length = 80, 240
	text := cmp.Or(f.Text, f.Name)
	if f.Kind == folio.Data {
		text = string(f.Fields)
	}
	text = strings.Join(strings.Fields(emphasis.ReplaceAllString(text, "")), " ")
	for _, pattern := range patterns {
		if at := pattern.FindStringIndex(text); at != nil {
			if from := at[0] - lead; from > 0 && len(text) > length {
				text = "…" + text[from+strings.IndexByte(text[from:at[0]], ' ')+1:]
			}
			break
		}
	}
	if len(text) > length {
		text = text[:max(strings.LastIndexByte(text[:length], ' '), length-lead/2)] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
