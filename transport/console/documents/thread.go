package documents

import (
	"cmp"
	"slices"

	"docket/domain/approval"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/clause"
	"docket/transport/console/ui"
)

// A remark is an entry of the thread.
type remark struct {
	projections.Entry
	about      string // its folio's label, or nothing if that has gone
	setting    clause.Setting
	unanswered bool
	// An unanswered turn's run and what that waits for. Only its sender and admins may see them.
	run       projections.Run
	approvals []projections.Approval
}

// drawnRemarks bounds those in the margin at once.
const drawnRemarks = 1000

// A thread is what is left to say of a page of remarks once they are beside their folios.
type thread struct {
	latest  *remark
	earlier string
}

// readThread gives each row its remarks, oldest first. Those about a folio that has gone stand beside the title.
func readThread(v *ui.Visit, id folio.DocumentID, rows []row) (thread, error) {
	page := v.Newest()
	page.Limit = new(drawnRemarks)
	list, err := v.Views.Thread(v.Ctx, v.By, id, projections.ThreadQuery{Page: page})
	if err != nil {
		return thread{}, err
	}
	places := map[folio.ID]int{}
	for i, r := range rows {
		for _, id := range r.IDs() {
			places[id] = i
		}
	}
	t, answered := thread{earlier: list.Next}, map[string]bool{}
	for _, e := range list.Items { // newest first, so an answer is met before its turn
		if e.State == folio.Pending { // it is marked in the text
			continue
		}
		r := remark{Entry: e}
		place, found := places[subjectOf(e)]
		if r.setting.Word = rows[0].setting.Word; found {
			r.about = rows[place].label()
		}
		if e.Kind == projections.AnswerEntry {
			answered[string(e.Turn)] = true
		} else if e.Kind == projections.TurnEntry && !answered[e.ID] {
			if err := r.follow(v); err != nil {
				return t, err
			}
		}
		t.latest, rows[place].remarks = cmp.Or(t.latest, &r), append(rows[place].remarks, r)
	}
	for _, r := range rows {
		slices.Reverse(r.remarks)
	}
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
