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
	"docket/platform/sqldb"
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
	if _, err := v.DocumentCover(ctx, by, id); err != nil {
		return nil, err
	}
	best, err := fetch(ctx, v, v.search.Snapshot, func(r projector.Reader) ([]folio.ID, error) {
		readable, err := readableIn(r, by, id)
		if err != nil {
			return nil, err
		}
		return rank(r, []folio.DocumentID{id}, wordsOfQuestion(query), func(f folio.ID, kind folio.Kind) bool { return kind.IsBlock() && readable(f) })
	})
	if best = best[:max(min(len(best), limit, maxLimit), 0)]; err != nil || len(best) == 0 {
		return nil, err
	}
	blocks, err := fetch(ctx, v, v.threads.Read, func(r projector.Reader) ([]Folio, error) { return readFolios(r, best) })
	if err != nil {
		return nil, err
	}
	blocks = slices.DeleteFunc(blocks, func(f Folio) bool { return !f.Kind.IsBlock() })
	chunks := make([]Chunk, len(blocks))
	for i, f := range blocks {
		chunks[i] = Chunk{Document: id, Folio: f.ID, Revision: f.Revision, Name: f.Name, Text: f.Text}
		if f.Kind == folio.Data {
			chunks[i].Text = string(f.Fields)
		}
	}
	return chunks, nil
}

// Hits are the folios that a search found.
type Hits struct {
	Total int
	Best  []Folio
	// Documents are those of the best, as they were when the folios were read.
	Documents map[folio.DocumentID]DocumentCover
}

// Search returns up to limit folios that have any of a query's words, best first, from every document that the caller may read and that is not archived.
// If the index has none of the words, it returns those that contain the query: part of a word, or a phrase such as "as is".
func (v *Views) Search(ctx context.Context, by access.Principal, query string, limit int) (hits Hits, err error) {
	readable := visibleTo(by, "t").with(notArchived.documents(by, "t"))
	ids, err := column[folio.DocumentID](ctx, v, v.threads, `SELECT t.resource FROM {documents} t`+readable.String(), readable.args...)
	if err != nil || len(ids) == 0 {
		return hits, err
	}
	ranked, err := fetch(ctx, v, v.search.Snapshot, func(r projector.Reader) ([]folio.ID, error) {
		return rank(r, ids, wordsOfQuestion(query), func(folio.ID, folio.Kind) bool { return true })
	})
	if err == nil && len(ranked) == 0 {
		ranked, err = v.containing(ctx, by, ids, query)
	}
	if err != nil || len(ranked) == 0 {
		return hits, err
	}
	hits.Total, hits.Documents, ids = len(ranked), map[folio.DocumentID]DocumentCover{}, nil
	ranked = ranked[:min(len(ranked), limit)]
	for _, id := range ranked {
		ids = append(ids, id.Document())
	}
	_, err = v.atHead(ctx, v.threads.Snapshot, func(r projector.Reader) error {
		covers, err := documents.all(r, filter{}.and("t.resource IN list(?)", asJSON(ids)))
		for _, cover := range covers {
			hits.Documents[cover.ID] = cover
		}
		if err == nil {
			hits.Best, err = readFolios(r, ranked)
		}
		return err
	})
	return hits, err
}

// containing reads some documents, one at a time, for the folios that contain a phrase.
func (v *Views) containing(ctx context.Context, by access.Principal, in []folio.DocumentID, phrase string) (found []folio.ID, _ error) {
	for _, id := range in {
		d, err := v.Document(ctx, by, id)
		if err != nil {
			return nil, err
		}
		for _, f := range d.Folios {
			if f.Contains(phrase) {
				found = append(found, f.ID)
			}
		}
	}
	return found, nil
}

// Contains reports whether a phrase is in a folio's name, text or fields, in any case.
func (f Folio) Contains(phrase string) bool {
	phrase = strings.ToLower(strings.TrimSpace(phrase))
	return phrase != "" && strings.Contains(strings.ToLower(f.Name+"\n"+f.Text+"\n"+textOfFields(f.Fields)), phrase)
}

func wordsOfQuestion(question string) (words []string) {
	for word := range strings.FieldsSeq(searchable(question)) {
		if len(words) < maxQuestionWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// rank weighs each word by its rarity among the folios that count. That is done here
// because PostgreSQL's ranking ignores rarity, and SQLite's measures it across everybody's documents.
func rank(r projector.Reader, in []folio.DocumentID, words []string, counts func(folio.ID, folio.Kind) bool) ([]folio.ID, error) {
	scores := map[folio.ID]float64{}
	for _, word := range words {
		strengths, strongest := map[folio.ID]float64{}, math.SmallestNonzeroFloat64
		err := r.Each(`SELECT id, kind, strength FROM matches({nodes}, ?, ?) m`, []any{asJSON(in), word}, func(row sqldb.Row) error {
			var (
				id       folio.ID
				kind     folio.Kind
				strength float64
			)
			err := row.Scan(&id, &kind, &strength)
			if counts(id, kind) {
				strengths[id], strongest = strength, max(strongest, strength)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		rarity := 1 / math.Sqrt(float64(len(strengths)))
		for id, strength := range strengths {
			scores[id] += rarity * (1 + strengthShare*strength/strongest)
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
