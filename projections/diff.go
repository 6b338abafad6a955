package projections

import (
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sergi/go-diff/diffmatchpatch"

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

// diffPatience bounds the search for the shortest diff. Past it the diff is coarser, and still exact.
const diffPatience = 100 * time.Millisecond

func diffWords(before, after string) (parts []DiffPart) {
	// The library compares characters, so each distinct token borrows one from above the surrogates.
	const firstCode = 0xE000
	var tokens []string
	codes := map[string]rune{}
	encode := func(text string) (encoded []rune) {
		for _, t := range token.FindAllString(text, -1) {
			if _, known := codes[t]; !known {
				codes[t], tokens = firstCode+rune(len(tokens)), append(tokens, t)
			}
			encoded = append(encoded, codes[t])
		}
		return encoded
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = diffPatience
	ops := map[diffmatchpatch.Operation]DiffOp{diffmatchpatch.DiffEqual: Equal, diffmatchpatch.DiffDelete: Delete, diffmatchpatch.DiffInsert: Insert}
	for _, d := range differ.DiffMainRunes(encode(before), encode(after), false) {
		var text strings.Builder
		for _, code := range d.Text {
			text.WriteString(tokens[code-firstCode])
		}
		if text.Len() > 0 {
			parts = append(parts, DiffPart{Op: ops[d.Type], Text: text.String()})
		}
	}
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
