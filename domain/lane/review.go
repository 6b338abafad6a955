package lane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/approval"
	"docket/domain/fault"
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

// A Ruling is a decision on one receipt and its commit, and on no other.
type Ruling struct {
	ReceiptHash string   `json:"receipt_hash"`
	Commit      Commit   `json:"commit,omitempty" doc:"In a repository. A reviewer may leave it out."`
	Decision    Decision `json:"decision" enum:"pass,rework,reject"`
	Findings    []string `json:"findings" example:"[]"`
}

func parseRuling(file []byte, l *lane) (r Ruling, err error) {
	if err := readAnswer(file, reviewSchema, &r); err != nil {
		return r, err
	}
	var c fault.Check
	expect(&c, "receipt_hash", r.ReceiptHash, l.receipt.Hash)
	expect(&c, "commit", cmp.Or(r.Commit, l.work.Commit), l.work.Commit)
	if fault.OneOf(&c, "decision", r.Decision, Pass, Rework, Reject) && r.Decision != Pass {
		c.Required("findings", strings.Join(r.Findings, ""))
	}
	return r, c.Err()
}

func (j *Job) packet(l *lane) Packet {
	return Packet{
		Job: j.ID, Task: l.ID, Round: len(l.reviews) + 1, Objective: j.Objective, Specialist: l.Specialist, Prompt: l.Prompt,
		ReceiptHash: l.receipt.Hash, Receipt: l.receipt.Markdown, Delivery: l.work,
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
		shown := d.packet(l)
		shown.LastRound = l.reworks >= *l.Review.MaxRework
		d.ask(l, approval.Request{Kind: approval.ReviewGate, Preview: shown, Approver: l.Review.Person}, at.Now.Add(at.ApprovalLife))
		return
	}
	d.emit(Queued{Task: l.ID, Turn: d.turns + 1, Role: Review, Host: l.Review.host(), Tier: l.Review.Tier})
}

func (d *draft) takeReview(l *lane, r Report, _ Clock) error {
	ruling, err := parseRuling(r.File, l)
	if err == nil {
		d.rule(l, ruling)
	}
	return invalidAs("review", err)
}

func (d *draft) rule(l *lane, r Ruling) {
	dependence := d.dependence(l)
	r.Commit = l.work.Commit
	d.emit(Reviewed{Task: l.ID, Under: Under{l.held.Lease}, Round: len(l.reviews) + 1, Ruling: r, Reviewer: *l.Review, Independent: dependence == "", Dependence: dependence})
	switch findings := strings.Join(r.Findings, " "); {
	case r.Decision == Pass:
		d.pass(l)
	case r.Decision == Reject:
		d.fail(l, ReviewFailed, "The reviewer rejected it: "+findings)
	case l.reworks > *l.Review.MaxRework:
		d.fail(l, ReviewFailed, fmt.Sprintf("It did not pass review in %d rounds. The last findings: %s", l.reworks, findings))
	default:
		d.queue(l, Work, fmt.Sprintf("The reviewer sent back your work (%s) with these findings: %s", l.receipt.Summary, findings))
	}
}

// dependence says why a lane's reviewer is not independent of its specialist, or nothing.
func (j *Job) dependence(l *lane) string {
	r, host := l.Review, j.workplace(l)
	model := j.route(host).Manifest.TierModels[l.Tier]
	switch {
	case r.Person == j.Person:
		return "The person who submitted the job reviewed it."
	case r.Person != "":
		return ""
	case host == RuntimeID && r.specialist() == l.Specialist:
		return "The coworker reviewed its own work."
	case r.Host == host:
		return "The review ran on the host that did the work."
	case model != "" && model == j.route(r.host()).Manifest.TierModels[r.Tier]:
		return "The review ran on the model that did the work, " + model + "."
	}
	return ""
}
