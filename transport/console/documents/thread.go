package documents

import (
	"slices"

	"docket/domain/approval"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

// A remark is an entry of the thread.
type remark struct {
	projections.Entry
	about      string // its folio's label, or nothing if that has gone
	unanswered bool
	// An unanswered turn's run and what that waits for. Only its sender and admins may see them.
	run       projections.Run
	approvals []projections.Approval
}

// subject is the folio that a remark is about.
func (r remark) subject() folio.ID {
	if r.Kind == projections.ProposalEntry {
		return r.Change.Target()
	}
	return r.Anchor
}

// A thread is a page of remarks, oldest first.
type thread struct {
	remarks []remark
	earlier string
}

func readThread(v *ui.Visit, id folio.DocumentID, cards []card) (thread, error) {
	list, err := v.Views.Thread(v.Ctx, v.By, id, projections.ThreadQuery{Page: v.Newest()})
	if err != nil {
		return thread{}, err
	}
	t, answered := thread{earlier: list.Next}, map[string]bool{}
	for _, e := range list.Items { // newest first, so an answer is met before its turn
		r := remark{Entry: e}
		subject := r.subject()
		if i := slices.IndexFunc(cards, func(c card) bool { return c.is(subject) }); i >= 0 {
			r.about = cards[i].label()
		}
		if e.Kind == projections.AnswerEntry {
			answered[string(e.Turn)] = true
		} else if e.Kind == projections.TurnEntry && !answered[e.ID] {
			if err := r.follow(v); err != nil {
				return t, err
			}
		}
		t.remarks = append(t.remarks, r)
	}
	slices.Reverse(t.remarks)
	return t, nil
}

// follow finds how a turn's run stands.
func (r *remark) follow(v *ui.Visit) (err error) {
	r.run, err = v.Views.Run(v.Ctx, v.By, run.ID(r.ID))
	if ui.Absent(err) {
		r.unanswered = !v.Query.Has("after") // or else its answer may be on a later page
		return nil
	}
	r.unanswered = r.run.State != run.Succeeded
	if r.run.State == run.Waiting {
		var list projections.List[projections.Approval]
		list, err = v.Views.Approvals(v.Ctx, v.By, projections.InboxQuery{State: approval.Pending, Run: r.run.ID})
		r.approvals = list.Items
	}
	return err
}
