package lane

import (
	"errors"
	"fmt"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
)

// A Report is an agent's last word on an attempt: a receipt, or a review.
type Report struct {
	Role Role
	File []byte
	// Fault is one that only the host could see.
	Fault string
}

// maxRefused is how much of a refused report is kept, in bytes.
const maxRefused = 32 << 10

// Report takes what a host hands over. A refusal is recorded too, as is the first report under a lease that has lapsed.
func (j *Job) Report(by access.Principal, a Attempt, r Report, at Clock) ([]event.Event, error) {
	events, err := j.attempt(by, a, at, func(d *draft, l *lane) error {
		if r.Role != l.held.Role {
			return fault.New(fault.Conflict, "wrong_report", "This lease is for the lane's %s.", l.held.Role)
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

func (r Report) refusal(a Attempt, err error) ReportRefused {
	return ReportRefused{Task: a.Task, Role: r.Role, Lease: a.Lease, Fault: run.Storable(run.Shorten(err.Error(), maxFeedback)), Text: run.Storable(run.Shorten(string(r.File), maxRefused))}
}

// take gives a report that is not valid one repair round.
func (d *draft) take(l *lane, r Report, at Clock) error {
	read, code := d.takeReceipt, ReceiptInvalid
	if r.Role == Review {
		read, code = d.takeReview, ReviewInvalid
	}
	err := read(l, r, at)
	if err != nil {
		mended := l.refused.Fault != ""
		if d.emit(r.refusal(Attempt{l.ID, l.held.Lease}, err)); mended {
			d.fail(l, code, err.Error())
		}
	}
	return err
}

func (d *draft) takeReceipt(l *lane, r Report, at Clock) error {
	receipt, err := ParseReceipt(r.File, l.ID, l.Tier)
	if err == nil && r.Fault != "" {
		err = invalidAs("receipt", fault.InField("artifacts", "did not pass the host's check: %.1000s", strings.TrimSuffix(r.Fault, ".")))
	}
	if err != nil {
		return err
	}
	d.emit(ReceiptAccepted{Lease: l.held.Lease, Receipt: receipt})
	d.withdraw(l)

	switch next := d.Routes[0].Manifest.above(l.Tier); {
	case receipt.Status == Blocked:
		d.block(l, receipt.Summary, at)
	case receipt.Status == Escalate && next == "":
		d.block(l, "It asks for a stronger model, and the host has none: "+receipt.EscalateReason, at)
	case receipt.Status == Escalate:
		from := l.Tier
		d.emit(Escalated{Task: l.ID, From: from, To: next, Reason: run.Shorten(receipt.EscalateReason, maxFeedback)})
		d.queueWork(l, fmt.Sprintf("An attempt at the tier %s asked for a stronger model: %s Its summary: %s", from, receipt.EscalateReason, receipt.Summary))
	case l.Review != nil:
		d.queueReview(l, at)
	default:
		d.emit(Succeeded{Task: l.ID})
	}
	return nil
}
