package briefing

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/projections"
)

//go:embed review.md
var reviewTask string

// passageSize is the most that a passage of several folios takes, in bytes.
const passageSize = 16 << 10

// A Review is a document under review, as it is now.
type Review struct {
	folio.Review
	Document projections.Document
	// Reviewed are the folios of the passages so far.
	Reviewed []folio.ID
}

// Left returns the folios that have yet to be reviewed, in reading order.
func (r Review) Left() (left []folio.ID) {
	due := map[folio.ID]bool{}
	for _, id := range r.Folios {
		due[id] = true
	}
	for _, id := range r.Reviewed {
		due[id] = false
	}
	for i, f := range r.Document.Folios {
		// A module that only gathers a clause says nothing of its own.
		worded := f.Kind.IsBlock() || f.Kind == folio.Module && f.Name != "" && (i+1 == len(r.Document.Folios) || !r.Document.Folios[i+1].Leads(f))
		if wanted, known := due[f.ID]; wanted || !known && r.Round == 0 && worded {
			left = append(left, f.ID)
		}
	}
	return left
}

// Passage writes as many of some folios as fit a budget in bytes, each with its pending proposals, and returns those that it wrote.
// That is none if the first is too long by itself. final says that no folio comes after those given.
func (r Review) Passage(ids []folio.ID, final bool, pending, remarks []projections.Entry, budget int) (_ string, written []folio.ID) {
	t := newTree(r.Document)
	var out strings.Builder
	for _, id := range ids {
		clause := r.clause(t, t.index[id], pending, budget/4)
		if size := out.Len() + len(clause); size > budget || size > passageSize && len(written) > 0 {
			break
		}
		out.WriteString(clause)
		written = append(written, id)
	}
	if len(written) == 0 {
		return "", nil
	}
	remarks = slices.DeleteFunc(slices.Clone(remarks), func(e projections.Entry) bool { return !slices.Contains(written, e.Anchor) })
	task, closing := "Review these clauses against the playbooks.", ""
	if r.Round > 0 {
		task = fmt.Sprintf("Review the changes that a Word file proposes to these clauses against the playbooks. This is round %d.", r.Round)
	} else if final && len(written) == len(ids) {
		closing = "This is the last passage. If a playbook requires a clause that the whole document lacks, search to be sure, and then propose to insert it."
	}
	return strings.TrimSpace(fmt.Sprintf("%s\n\n%s%s\n%s%s", task, t.surroundings(t.index[ids[0]], budget/8), out.String(), comments(remarks, budget/8), closing)), written
}

// clause gives a module's children too, within a budget, if a round would remove them.
func (r Review) clause(t tree, i int, pending []projections.Entry, budget int) string {
	f := t.folios[i]
	text, proposals := inFull(f), ""
	for _, e := range pending {
		if slices.Contains(f.IDs(), cmp.Or(e.Change.Target(), e.Change.ParentID)) {
			proposals += proposed(e)
			if r.Round > 0 && e.Change.Op == folio.Remove && f.Kind == folio.Module {
				text = t.spell(i, budget)
			}
		}
	}
	if t.locked(i) && !f.Locked {
		text += "[locked]\n"
	}
	return text + proposals
}

// surroundings names the modules that a passage begins in, with their guides, innermost first.
func (t tree) surroundings(i, budget int) (text string) {
	for i = t.index[t.folios[i].ParentID]; i > 0; i = t.index[t.folios[i].ParentID] {
		if line := strings.TrimSpace(fmt.Sprintf("The first is in %s. %s", label(t.folios[i]), t.folios[i].Guide)) + "\n"; len(text)+len(line) <= budget {
			text += line
		}
	}
	return text
}
