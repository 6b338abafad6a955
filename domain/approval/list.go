package approval

import (
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/tool"
)

// A List is the approvals of one run or job, in the order in which they were asked for.
type List []Approval

// Evolve applies an approval's event, and passes over any other.
func (l *List) Evolve(e event.Event) {
	switch e := e.(type) {
	case Requested:
		e.Preview = nil // its hash stands for it
		*l = append(*l, Approval{Requested: e, State: Pending})
	case Given:
		a := &(*l)[l.Index(e.ID)]
		a.ApprovedBy = append(slices.Clip(a.ApprovedBy), e.By)
	case Reassigned:
		(*l)[l.Index(e.ID)].Approver = e.To
	case Closed:
		a := &(*l)[l.Index(e.ID)]
		a.State, a.Reason = e.State, e.Reason
	}
}

// Use spends all that has been approved so far.
func (l List) Use() {
	for i := range l {
		l[i].Used = l[i].State == Approved
	}
}

// Ask puts a request to people, pinned to its preview. The asker is the id of the run or the job.
func (l List) Ask(asker string, r Request, expires time.Time) Requested {
	preview, _ := json.Marshal(r.Preview) // it is made of checked JSON
	return Requested{
		ID: ID(asker + "." + strconv.Itoa(len(l)+1)), Kind: r.Kind, Preview: preview, Hash: tool.Digest(r.Preview),
		Needs: r.Needs, Approver: r.Approver, Expires: expires,
	}
}

// HandOver reassigns those that wait for the leaver.
func (l List) HandOver(h access.Handover) (events []event.Event) {
	for _, a := range l.Pending() {
		if a.Approver == h.From {
			events = append(events, Reassigned{a.ID, h})
		}
	}
	return events
}

// Index returns an approval's place in the list, or -1.
func (l List) Index(id ID) int {
	return slices.IndexFunc(l, func(a Approval) bool { return a.ID == id })
}

// Find returns an approval.
func (l List) Find(id ID) (Approval, error) {
	if i := l.Index(id); i >= 0 {
		return l[i], nil
	}
	return Approval{}, fault.NotFound("approval")
}

// Last returns the approval that was asked for last, if any was.
func (l List) Last() (last Approval) {
	if len(l) > 0 {
		last = l[len(l)-1]
	}
	return last
}

// Pending returns those that still wait.
func (l List) Pending() List {
	return slices.DeleteFunc(slices.Clone(l), func(a Approval) bool { return a.State != Pending })
}
