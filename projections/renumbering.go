package projections

import (
	"context"
	"strings"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/folio/numbering"
)

// A Renumbering is what accepting a proposal would now do to the document's numbers, and to the references to them.
type Renumbering struct {
	Edits    []Renumbered `json:"edits,omitzero" doc:"In reading order."`
	TooLarge bool         `json:"too_large,omitzero" doc:"The edits are too many for one command. Accepting makes none of them, and says so in the thread."`
	Omitted  bool         `json:"omitted,omitzero" doc:"This list was too long to work it out. Ask for the proposal by itself."`
}

// A Renumbered is one folio's part in a renumbering.
type Renumbered struct {
	Folio  folio.ID   `json:"folio_id,omitempty" doc:"Empty for a folio that the proposal inserts."`
	Diff   []DiffPart `json:"diff" doc:"What stays the same has no markup, and is cut short with an ellipsis if it is long."`
	Broken []string   `json:"broken_references,omitzero" doc:"Those that would be left with no clause." example:"section 5"`
}

// previewBudget bounds the folios that one list reads to preview its proposals, each of which takes a pass over its document.
const previewBudget = 20_000

// reshapes reports whether accepting an entry could renumber anything. A clause of a first draft, which follows no folio, keeps its number.
func (e *Entry) reshapes() bool {
	return e.State == folio.Pending && (e.Change.Op == folio.Insert && (e.Change.AfterID != "" || e.Author.Name != "") || e.Change.Op == folio.Remove)
}

// preview adds their renumberings to some entries. A coworker gets none, as they reach beyond what it was granted.
func preview(by access.Principal, entries []Entry, read func(folio.DocumentID) (Document, error)) error {
	type previewer struct {
		of     func(folio.Change) folio.Renumbering
		folios int
		word   bool
	}
	previewers, spent := map[folio.DocumentID]previewer{}, 0
	for i := range entries {
		e := &entries[i]
		if !e.reshapes() || by.Confined() {
			continue
		}
		p, ready := previewers[e.Anchor.Document()]
		if !ready && spent < previewBudget {
			d, err := read(e.Anchor.Document())
			if err != nil {
				return err
			}
			p = previewer{folio.Previewer(withOwnNames(d.Folios)), len(d.Folios), d.Folios[0].stored().IsWord()}
			previewers[d.ID] = p
		}
		switch {
		case p.word && e.Author.Name != "": // their file has its own numbers
		case spent >= previewBudget:
			e.Renumbering.Omitted = true
		default:
			e.Renumbering, spent = renumberingOf(p.of(e.Change)), spent+p.folios
		}
	}
	return nil
}

func (v *Views) preview(ctx context.Context, by access.Principal, entries []Entry) error {
	return preview(by, entries, func(id folio.DocumentID) (Document, error) { return v.Document(ctx, by, id) })
}

// withOwnNames tells the names that someone gave from those that follow a text.
func withOwnNames(all []Folio) []folio.Folio {
	folios := stored(all)
	for i, f := range all {
		switch {
		case f.Kind == folio.Content && f.renamed == 0: // its name, if any, only repeats its text
			folios[i].Name = ""
		case f.renamed > 0 && f.layout != nil:
			layout := *f.layout
			layout.OwnName, folios[i].Layout = true, &layout
		}
	}
	return folios
}

func renumberingOf(r folio.Renumbering) Renumbering {
	if r.TooLarge {
		return Renumbering{TooLarge: true}
	}
	var view Renumbering
	for _, edit := range r.Edits {
		var parts []DiffPart
		keep := func(text string) {
			if text != "" {
				parts = append(parts, DiffPart{Op: Equal, Text: text})
			}
		}
		at := 0
		for _, h := range edit.Hunks {
			keep(abridged(edit.Was[at:h.From], true))
			parts, at = append(parts, DiffPart{Op: Delete, Text: edit.Was[h.From:h.To]}, DiffPart{Op: Insert, Text: h.Text}), h.To
		}
		keep(abridged(edit.Was[at:], false))
		view.Edits = append(view.Edits, Renumbered{Folio: edit.Folio, Diff: parts, Broken: edit.Broken})
	}
	return view
}

// abridged drops markup, and keeps the start of a long text and, if a change follows it, the end.
func abridged(text string, end bool) string {
	const kept = 48 // bytes
	text = strings.ReplaceAll(numbering.Tag.ReplaceAllString(text, ""), "**", "")
	if len(text) <= 2*kept {
		return text
	}
	short := strings.ToValidUTF8(text[:kept], "") + "…"
	if end {
		short += strings.ToValidUTF8(text[len(text)-kept:], "")
	}
	return short
}
