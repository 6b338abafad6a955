package lane

import (
	"errors"
	"fmt"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/run"
)

// A Report is an agent's last word on an attempt: a receipt, a review, or the lead's plan or summary.
type Report struct {
	Role Role
	File []byte
	// Fault is one that only the host could see.
	Fault string
	// Work comes with a receipt.
	Work Delivery
	// Field comes with a plan. It looks up who could take part in some lanes of the job's person.
	Field func([]Task) (Field, error)
}

// maxRefused is how much of a refused report is kept, in bytes.
const maxRefused = 32 << 10

// Report takes what a host hands over. A refusal is recorded too, as is the first report under a lease that has lapsed.
func (j *Job) Report(by access.Principal, a Attempt, r Report, at Clock) ([]event.Event, error) {
	events, err := j.attempt(by, a, at, func(d *draft, l *lane) error {
		if r.Role != l.held.Role {
			return wrongReport(l)
		}
		return d.take(l, r, at)
	})
	if errors.Is(err, ErrLeaseLost) && a.Lease == j.lane(a.Task).lost {
		late := r.refusal(a, err)
		late.Late = true
		events = []event.Event{late}
	}
	return events, err
}

func wrongReport(l *lane) error {
	return fault.New(fault.Conflict, "wrong_report", "This lease is for the lane's %s.", l.held.Role)
}

func (r Report) refusal(a Attempt, err error) ReportRefused {
	return ReportRefused{Task: a.Task, Role: r.Role, Lease: a.Lease, Fault: run.Storable(run.Shorten(err.Error(), maxFeedback)), Text: run.Storable(run.Shorten(string(r.File), maxRefused))}
}

// take gives a report that is not valid one repair round. What only its host can mend does not use that up.
func (d *draft) take(l *lane, r Report, at Clock) error {
	read, code := d.takeReceipt, ReceiptInvalid
	switch r.Role {
	case Review:
		read, code = d.takeReview, ReviewInvalid
	case Plan:
		read, code = d.takePlan, PlanInvalid
	case Summary:
		read, code = d.takeSummary, SummaryInvalid
	case Work, Merge:
	}
	err := read(l, r, at)
	if f, ok := errors.AsType[*fault.Error](err); ok && f.Code == string(code) {
		mended := l.refused.Fault != ""
		if d.emit(r.refusal(Attempt{l.ID, l.held.Lease}, err)); mended {
			d.fail(l, code, err.Error())
		}
	}
	return err
}

// readAnswer reads the JSON in an agent's last message: that of the one block that has a tag, or a bare object.
func readAnswer(file []byte, tag string, into any) error {
	text, err := reportText(file)
	if err != nil {
		return err
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return input.JSON([]byte(text), into)
	}
	var c fault.Check
	readBlock(&c, text, tag, into)
	return c.Err()
}

func (d *draft) takeReceipt(l *lane, r Report, at Clock) error {
	receipt, err := ParseReceipt(r.File, l.ID, l.Tier)
	if err == nil && r.Fault != "" {
		err = invalidAs("receipt", fault.InField("artifacts", "did not pass the host's check: %.1000s", strings.TrimSuffix(r.Fault, ".")))
	}
	if err == nil && l.turn.Host == RuntimeID && len(receipt.Artifacts) > 0 {
		err = invalidAs("receipt", fault.InField("artifacts", "names files, and a coworker has none; give [], and put your result in the receipt itself"))
	}
	if err != nil {
		return err
	}
	work, err := d.admit(l, r.Work, receipt.Status)
	if err != nil {
		return err
	}
	d.emit(ReceiptAccepted{Lease: l.held.Lease, Receipt: receipt, Work: work})
	d.withdraw(l)

	switch next := d.route(l.turn.Host).Manifest.above(l.Tier); {
	case receipt.Status == Blocked:
		d.block(l, receipt.Summary, at)
	case receipt.Status == Escalate && next == "":
		d.block(l, "It asks for a stronger model, and the host has none: "+receipt.EscalateReason, at)
	case receipt.Status == Escalate:
		from := l.Tier
		d.emit(Escalated{Task: l.ID, From: from, To: next, Reason: run.Shorten(receipt.EscalateReason, maxFeedback)})
		d.queue(l, Work, fmt.Sprintf("An attempt at the tier %s asked for a stronger model: %s Its summary: %s", from, receipt.EscalateReason, receipt.Summary))
	case work.Conflict != nil:
		d.blockOnConflict(l, at)
	case !work.sound():
		d.failChecks(l, failed(work.Checks), "this lane's work")
	case l.Review != nil:
		d.queueReview(l, at)
	default:
		d.pass(l)
	}
	return nil
}
