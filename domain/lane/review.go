package lane

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/approval"
	"docket/domain/fault"
	"docket/domain/input"
)

const reviewSchema = "guild.review_result.v1"

// A Decision is what a reviewer makes of a receipt.
type Decision string

// The decisions.
const (
	Pass   Decision = "pass"
	Rework Decision = "rework"
	Reject Decision = "reject"
)

// A Ruling is a decision on one receipt, and on no other.
type Ruling struct {
	ReceiptHash string   `json:"receipt_hash"`
	Decision    Decision `json:"decision" enum:"pass,rework,reject"`
	Findings    []string `json:"findings" example:"[]"`
}

// parseRuling reads a reviewer's last message, or a bare JSON object.
func parseRuling(file []byte, hash string) (r Ruling, err error) {
	text, err := reportText(file)
	if err != nil {
		return r, err
	}
	var c fault.Check
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		if err := input.JSON([]byte(text), &r); err != nil {
			return r, err
		}
	} else if !readBlock(&c, text, reviewSchema, &r) {
		return r, c.Err()
	}
	expect(&c, "receipt_hash", r.ReceiptHash, hash)
	if fault.OneOf(&c, "decision", r.Decision, Pass, Rework, Reject) && r.Decision != Pass {
		c.Required("findings", strings.Join(r.Findings, ""))
	}
	return r, c.Err()
}

func (j *Job) packet(l *lane) Packet {
	return Packet{
		Job: j.ID, Task: l.ID, Round: len(l.reviews) + 1, Objective: j.Objective, Specialist: l.Specialist, Prompt: l.Prompt,
		ReceiptHash: l.receipt.Hash, Receipt: l.receipt.Markdown,
	}
}

// packets returns those of every round, with one that is still being judged.
func (j *Job) packets(l *lane) []Packet {
	if l.unjudged {
		return append(slices.Clip(l.packets), j.packet(l))
	}
	return l.packets
}

func (d *draft) queueReview(l *lane, at Clock) {
	if l.Review.Person != "" {
		d.ask(l, approval.Request{Kind: approval.ReviewGate, Preview: d.packet(l), Approver: l.Review.Person}, at.Now.Add(at.ApprovalLife))
		return
	}
	d.emit(Queued{Task: l.ID, Turn: d.turns + 1, Role: Review, Host: l.Review.host(), Tier: l.Review.Tier})
}

func (d *draft) takeReview(l *lane, r Report, _ Clock) error {
	ruling, err := parseRuling(r.File, l.receipt.Hash)
	if err == nil {
		d.rule(l, ruling)
	}
	return invalidAs("review", err)
}

func (d *draft) rule(l *lane, r Ruling) {
	dependence := d.dependence(l)
	d.emit(Reviewed{Task: l.ID, Under: Under{l.held.Lease}, Round: len(l.reviews) + 1, Ruling: r, Reviewer: *l.Review, Independent: dependence == "", Dependence: dependence})
	switch findings := strings.Join(r.Findings, " "); {
	case r.Decision == Pass:
		d.emit(Succeeded{Task: l.ID})
	case r.Decision == Reject:
		d.fail(l, ReviewFailed, "The reviewer rejected it: "+findings)
	case len(l.reviews) > *l.Review.MaxRework:
		d.fail(l, ReviewFailed, fmt.Sprintf("It did not pass review in %d rounds. The last findings: %s", len(l.reviews), findings))
	default:
		d.queueWork(l, fmt.Sprintf("The reviewer sent back your work (%s) with these findings: %s", l.receipt.Summary, findings))
	}
}

// dependence says why a lane's reviewer is not independent of its specialist, or nothing.
func (j *Job) dependence(l *lane) string {
	r := l.Review
	model := j.Routes[0].Manifest.TierModels[l.Tier]
	switch {
	case r.Person != "":
		return ""
	case j.Host == RuntimeID && r.specialist() == l.Specialist:
		return "The coworker reviewed its own work."
	case r.Host == j.Host:
		return "The review ran on the host that did the work."
	case model != "" && model == j.route(r.host()).Manifest.TierModels[r.Tier]:
		return "The review ran on the model that did the work, " + model + "."
	}
	return ""
}
