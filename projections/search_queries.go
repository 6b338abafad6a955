package projections

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/eventstore/sqldb"
	"docket/projections/projector"
)

const (
	// maxQuestionWords bounds the searches that one question makes. Later words are passed over.
	maxQuestionWords = 64
	// strengthShare is how much repeating a word, or being short, can add to what the word's rarity gives a block.
	strengthShare = 0.25
)

// A Chunk is a block that answers a question, with what it takes to cite it. A data block's text is its fields, as JSON.
type Chunk struct {
	Document folio.DocumentID `json:"document_id"`
	Folio    folio.ID         `json:"folio_id"`
	Revision int64            `json:"revision"`
	Name     string           `json:"name"`
	Text     string           `json:"text"`
}

// Retrieve returns up to limit blocks of a document that have any of a question's words, best first.
// A bot gets only those at or beneath the folios that it was granted.
func (v *Views) Retrieve(ctx context.Context, by access.Principal, id folio.DocumentID, query string, limit int) ([]Chunk, error) {
	if _, err := documents.get(ctx, v, v.threads, visibleTo(by, "t").and("t.resource = ?", id)); err != nil {
		return nil, err
	}
	var best []folio.ID
	_, err := v.snapshot(ctx, v.search, func(r projector.Reader) (err error) {
		best, err = rankBlocks(r, by, id, wordsOfQuestion(query))
		return err
	})
	if best = best[:max(min(len(best), limit, maxLimit), 0)]; err != nil || len(best) == 0 {
		return nil, err
	}
	var blocks []Folio
	_, err = v.read(ctx, v.threads, func(r projector.Reader) (err error) {
		blocks, err = folios.all(r, filter{}.and("t.id IN list(?)", asJSON(best)))
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(blocks, func(a, b Folio) int { return slices.Index(best, a.ID) - slices.Index(best, b.ID) })
	chunks := make([]Chunk, len(blocks))
	for i, f := range blocks {
		chunks[i] = Chunk{Document: id, Folio: f.ID, Revision: f.Revision, Name: f.Name, Text: f.Text}
		if f.Kind == folio.Data {
			chunks[i].Text = string(f.Fields)
		}
	}
	return chunks, nil
}

func wordsOfQuestion(question string) (words []string) {
	for word := range strings.FieldsSeq(searchable(question)) {
		if len(words) < maxQuestionWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// rankBlocks weighs each word by its rarity among the blocks that the caller may read. That is done here
// because PostgreSQL's ranking ignores rarity, and SQLite's measures it across everybody's documents.
func rankBlocks(r projector.Reader, by access.Principal, id folio.DocumentID, words []string) ([]folio.ID, error) {
	readable, err := readableIn(r, by, id)
	if err != nil {
		return nil, err
	}
	scores := map[folio.ID]float64{}
	for _, word := range words {
		strengths, strongest := map[folio.ID]float64{}, math.SmallestNonzeroFloat64
		err := r.Each(`SELECT id, strength FROM matches({nodes}, ?, ?) m`, []any{id, word}, func(row sqldb.Row) error {
			var block folio.ID
			var strength float64
			err := row.Scan(&block, &strength)
			if readable(block) {
				strengths[block], strongest = strength, max(strongest, strength)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		rarity := 1 / math.Sqrt(float64(len(strengths)))
		for block, strength := range strengths {
			scores[block] += rarity * (1 + strengthShare*strength/strongest)
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b folio.ID) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) // ties go to the older
	}), nil
}

func readableIn(r projector.Reader, by access.Principal, id folio.DocumentID) (func(folio.ID) bool, error) {
	if !by.Confined() || slices.Contains(by.Folios, string(id.Folio(0))) {
		return func(folio.ID) bool { return true }, nil
	}
	granted := slices.DeleteFunc(slices.Clone(by.Folios), func(f string) bool { return folio.ID(f).Document() != id })
	readable := map[folio.ID]bool{}
	err := r.Each(withSubtrees+`SELECT id FROM subtrees`, []any{asJSON(granted)}, func(row sqldb.Row) error {
		var f folio.ID
		err := row.Scan(&f)
		readable[f] = true
		return err
	})
	return func(f folio.ID) bool { return readable[f] }, err
}
