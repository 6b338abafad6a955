package projections

import (
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/domain/redline"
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
	case folio.Remove:
		return diffWords(before, "")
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

func diffWords(before, after string) []DiffPart { return partsOf(before, redline.Hunks(before, after)) }

// RedlinePhrases marks changed words that stand together as one change, as a Word file has them.
func RedlinePhrases(before, after string) []DiffPart {
	return partsOf(before, redline.Phrases(before, after))
}

func partsOf(before string, hunks []redline.Hunk) (parts []DiffPart) {
	add := func(op DiffOp, text string) {
		if text != "" {
			parts = append(parts, DiffPart{Op: op, Text: text})
		}
	}
	at := 0
	for _, h := range hunks {
		add(Equal, before[at:h.From])
		add(Delete, before[h.From:h.To])
		add(Insert, h.Text)
		at = h.To
	}
	add(Equal, before[at:])
	return parts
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
