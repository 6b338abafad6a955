package runs

import (
	"context"
	"fmt"
	"slices"

	"docket/commands"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/workers/briefing"
)

const (
	// maxRemarks bounds the comments, and the pending proposals, that are read for a briefing or a passage.
	maxRemarks = 500
	// toolsSize allows for the definitions of Goldie's tools, and minPassage is the least room in which a review is any use. Both are in bytes.
	toolsSize, minPassage = 3 << 10, 1 << 10
)

// playbooks returns those of a document, as they follow an instruction that has some room left, and whether all of them fit.
func (w *worker) playbooks(ctx context.Context, shelf commands.Shelf, room int) (text string, whole bool, _ error) {
	playbooks, err := w.Commands.Playbooks(ctx, shelf)
	whole = true
	for _, p := range playbooks {
		body := p.Description + "\n\n" + p.Instructions
		if len(text)+len(body) > room {
			body, whole = "This playbook is left out, for length.", false
		}
		text += fmt.Sprintf("\n\n# Playbook: %s\n\n%s", p.Name, body)
	}
	return text, whole, err
}

func tooLongForReview(s snapshot) run.Record {
	return s.Fail(run.ModelError, "The playbooks leave no room for the clauses in the model's context. Shorten them, or give the model a larger context.")
}

// reviewNext begins a review's next passage, or ends the review. The passage is cut from the document as it is now.
func (w *worker) reviewNext(ctx context.Context, s snapshot, a run.ReviewNext) error {
	window, err := w.windowOf(ctx, s.facts.Coworker, a.Tier)
	if err != nil {
		return err
	}
	// The model may write every clause out again, and needs the rest to read others.
	budget := min((window*run.BytesPerToken-len(s.Brief.Instruction)-len(s.Brief.Briefing)-toolsSize)/3, folio.MaxFolioSize*2)
	if budget < minPassage {
		return w.record(ctx, tooLongForReview(s))
	}
	review, id := briefing.Review{Review: *s.Review, Reviewed: s.Findings.Reviewed}, s.Anchor.Document()
	if review.Document, err = w.Views.Document(ctx, s.facts.Person, id); err != nil {
		return err
	}
	left := review.Left()
	for i := range left { // only one that is too long is passed over
		next := slices.Clip(left[i:min(i+s.PassageLength(), len(left))])
		pending, err := w.Views.PendingOn(ctx, id, next, maxRemarks)
		if err != nil {
			return err
		}
		comments, err := w.Views.CommentsOn(ctx, id, next, maxRemarks)
		if err != nil {
			return err
		}
		if prompt, written := review.Passage(next, i+len(next) == len(left), pending, comments, budget); len(written) > 0 {
			return w.record(ctx, s.BeginPassage(run.Passage{Folios: written, DocumentVersion: review.Document.Version}, prompt))
		}
	}
	return w.postAnswer(ctx, s, run.PostAnswer{Text: s.ReviewReport(left)})
}
