package briefing

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
)

// Remarked returns the folios whose comments are a turn's business: the anchor, those beneath it, and the clause that it opens.
func (s Subject) Remarked() (ids []folio.ID) {
	t := newTree(s.Document)
	anchor, present := t.index[s.Anchor]
	if !present {
		return nil
	}
	if anchor > 0 && t.folios[anchor].Leads(t.folios[anchor-1]) {
		ids = t.folios[anchor-1].IDs()
	}
	for _, f := range t.folios[anchor:t.end(anchor)] {
		ids = append(ids, f.IDs()...)
	}
	return ids
}

// comments writes the latest that fit.
func comments(entries []projections.Entry, budget int) string {
	if len(entries) == 0 {
		return ""
	}
	var lines []string
	left := budget
	for i, e := range slices.Backward(entries) {
		by := "a colleague"
		if e.Author.Name != "" {
			by = inWordFile(e)
		} else if e.External {
			by = "a colleague, for the other side"
		}
		line := fmt.Sprintf("- On %s, from %s: %s\n", e.Anchor, by, indented(run.Shorten(e.Text, budget/2)))
		if left -= len(line); left < 0 {
			lines = append(lines, fmt.Sprintf("[%d earlier comments are left out, for length.]\n", i+1))
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return "## Comments, oldest first\n\n" + strings.Join(lines, "") + "\n"
}

func inWordFile(e projections.Entry) string {
	return fmt.Sprintf("%.80q in a Word file", e.Author.Name)
}

// indented keeps someone's words inside their own item of a list.
func indented(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

// proposed writes a pending proposal, with all that it would make its folio say.
func proposed(e projections.Entry) string {
	by := "our side"
	if e.Author.Name != "" {
		by = inWordFile(e)
	}
	if e.Undisclosed {
		by += ", made without tracking"
	}
	what := map[folio.Op]string{folio.Remove: "remove it, with all beneath it.", folio.Insert: "insert after it:"}[e.Change.Op]
	if what == "" {
		what = "make it read:"
	} else if e.Change.Target() == "" {
		what = "insert first in it:"
	}
	outline := e.Change.Outline()
	outline.Walk(func(o *folio.Outline, _ int) {
		if words := strings.TrimSpace(o.Name + "\n" + o.Text + string(o.Fields)); words != "" {
			what += "\n" + words
		}
	})
	return fmt.Sprintf("- Pending proposal from %s, to %s\n", by, indented(what))
}
