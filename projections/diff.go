package projections

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
)

// A DiffOp is what a proposal does to one stretch of text or one field.
type DiffOp string

// The operations. Only a field can be replaced.
const (
	Equal   DiffOp = "equal"
	Delete  DiffOp = "delete"
	Insert  DiffOp = "insert"
	Replace DiffOp = "replace"
)

// A DiffPart is a stretch of text, or a field. Of a text's parts, those that are not inserted spell
// the old text and those that are not deleted spell the new.
type DiffPart struct {
	Op     DiffOp         `json:"op" enum:"equal,delete,insert,replace"`
	Text   string         `json:"text,omitempty"`
	Field  string         `json:"field,omitempty"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
}

// diff shows everything that a proposed change would do to a folio that said before.
func diff(before string, change folio.Change) []DiffPart {
	outline := change.Outline()
	switch change.Op {
	case folio.EditText:
		return diffWords(before, outline.Text)
	case folio.Rename:
		return diffWords(before, change.Name)
	case folio.EditFields:
		return diffFields(jsontext.Value(before), outline.Fields)
	default:
		parts := []DiffPart{}
		outline.Walk(func(o *folio.Outline, _ int) {
			for _, text := range []string{o.Name, o.Guide, o.Text} {
				if text != "" {
					parts = append(parts, DiffPart{Op: Insert, Text: text})
				}
			}
			parts = append(parts, diffFields(nil, o.Fields)...)
		})
		return parts
	}
}

// A token is a word, a run of space, or one other character. Scripts without spaces go by the character.
var token = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}][\pL\pM\pN'’]*|\pN+(?:[.,]\pN+)*|\s+|.`)

func diffWords(before, after string) (parts []DiffPart) {
	was, now := token.FindAllString(before, -1), token.FindAllString(after, -1)
	add := func(op DiffOp, tokens []string) {
		if len(tokens) > 0 {
			parts = append(parts, DiffPart{Op: op, Text: strings.Join(tokens, "")})
		}
	}
	var done stretch
	for _, s := range append(shared(was, now), stretch{len(was), len(now), 0}) {
		add(Delete, was[done.a+done.length:s.a])
		add(Insert, now[done.b+done.length:s.b])
		add(Equal, was[s.a:s.a+s.length])
		done = s
	}
	return parts
}

// A stretch is a run of tokens that two texts share, and where it starts in each.
type stretch struct{ a, b, length int }

// These bound the search for the shortest diff. They count work and not time, so a diff always reads the same.
const (
	maxEdits       = 2000
	maxComparisons = 8 << 20
)

// shared returns, in order, the stretches that the shortest diff keeps, by Myers's algorithm.
// Past its bounds it keeps only the common start and end, which is coarser and still exact.
func shared(a, b []string) (kept []stretch) {
	// reach[d][i] is how far into a one gets with d edits, of which i are deletions.
	var reach [][]int32
	// step returns where the best such path stands after its last edit, and its deletions before that edit.
	step := func(d, i int) (x, from int) {
		switch {
		case d == 0:
			return 0, 0
		case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
			return int(reach[d-1][i]), i
		}
		return int(reach[d-1][i-1]) + 1, i - 1
	}
	for d, compared := 0, 0; d <= maxEdits && compared < maxComparisons; d++ {
		reach = append(reach, make([]int32, d+1))
		for i := range d + 1 {
			x, _ := step(d, i)
			y := x + d - 2*i
			for ; x < len(a) && y < len(b) && a[x] == b[y]; x, y = x+1, y+1 {
				compared++
			}
			if reach[d][i] = int32(x); x < len(a) || y < len(b) {
				continue
			}
			for ; d >= 0; d-- {
				start, from := step(d, i)
				if length := int(reach[d][i]) - start; length > 0 {
					kept = append(kept, stretch{start, start + d - 2*i, length})
				}
				i = from
			}
			slices.Reverse(kept)
			return kept
		}
	}
	start, end := int(reach[0][0]), 0
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return []stretch{{0, 0, start}, {len(a) - end, len(b) - end, end}}
}

func diffFields(before, after jsontext.Value) (parts []DiffPart) {
	rows := map[string]int{}
	for i, old := range folio.FieldsOf(before) {
		rows[old.Name], parts = i, append(parts, DiffPart{Op: Delete, Field: old.Name, Before: old.Value})
	}
	for _, field := range folio.FieldsOf(after) {
		i, kept := rows[field.Name]
		switch {
		case !kept:
			parts = append(parts, DiffPart{Op: Insert, Field: field.Name, After: field.Value})
		case folio.SameJSON(parts[i].Before, field.Value):
			parts[i].Op, parts[i].After = Equal, field.Value
		default:
			parts[i].Op, parts[i].After = Replace, field.Value
		}
	}
	return parts
}

// Redline marks a part of a bundle against its baseline word by word, as a proposal's text is marked.
func Redline(before, after string) []DiffPart { return diffWords(before, after) }
