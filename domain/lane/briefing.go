package lane

import (
	"embed"
	"slices"
	"strings"
	"text/template"

	"docket/domain/roster"
	"docket/domain/run"
)

// maxHandedOn bounds the receipts in one prompt, in bytes. Past it, the longest are given by their summaries.
const maxHandedOn = 192 << 10

//go:embed briefs/*.md
var briefFiles embed.FS

var briefs = template.Must(template.ParseFS(briefFiles, "briefs/*.md"))

func brief(name string, data any) string {
	var text strings.Builder
	if err := briefs.ExecuteTemplate(&text, name+".md", data); err != nil {
		panic(err) // the briefs are ours, and tested
	}
	return text.String()
}

// A briefing is an assignment, and what else its agent is told.
type briefing struct {
	Assignment
	Coworker bool
	// Told are the receipts as they are quoted.
	Told []Receipt
	// For a plan, what the host offers.
	Tiers      []roster.Tier
	HostChecks []CheckName
	// For a summary, how each lane ended, and the branch.
	Outcomes []string
	Branch   MergeResult
}

func (b briefing) instructed() Assignment {
	if b.Role != Merge { // for which no agent runs
		b.Instructions = brief(string(b.Role), b)
	}
	return b.Assignment
}

func (a Assignment) instructed() Assignment { return briefing{Assignment: a}.instructed() }

// Repair returns the assignment of the one round in which an agent may mend a report that was refused.
func (a Assignment) Repair(fault, refused string) Assignment {
	a.Instructions += brief("repair", struct{ Fault, Refused string }{fault, run.Shorten(refused, maxRefused)})
	return a
}

func (j *Job) assignment(l *lane) Assignment {
	if l.refused.Fault != "" {
		return j.firstAssignment(l).Repair(l.refused.Fault, l.refused.Text)
	}
	return j.firstAssignment(l)
}

func (j *Job) firstAssignment(l *lane) Assignment {
	route := j.route(l.turn.Host)
	b := briefing{Coworker: route.Host == RuntimeID, Assignment: Assignment{
		Job: j.ID, Task: l.ID, Role: l.turn.Role, Attempt: l.attempts, Objective: j.Objective, Notes: j.Notes,
		Specialist: l.specialist(), Team: j.team(route.Host), Tier: l.turn.Tier, Permission: l.Permission,
		Substrate: route.Substrate, TimeoutSeconds: l.TimeoutSeconds, Prompt: l.Prompt, Checkout: j.checkout(l),
	}}
	if b.Role.Attempts() {
		b.Attempt, b.Feedback = b.Attempt+1, l.feedback[max(len(l.feedback)-maxRework, 0):]
	}
	switch b.Role {
	case Work:
		b.Checks = l.Checks
		b.Receipts, b.Told = j.handOn(l.DependsOn)
	case Review:
		b.Permission, b.Packet = Deny, new(j.packet(l))
	case Merge:
		b.Last, b.Checks = j.mergeTerms(l)
	case Plan:
		b.Tiers, b.HostChecks = route.Manifest.tiers(), route.Manifest.Checks
	case Summary:
		var reported []TaskID
		for _, w := range j.workers() {
			if b.Outcomes = append(b.Outcomes, w.outcome()); w.receipt.Hash != "" {
				reported = append(reported, w.ID)
			}
		}
		_, b.Told = j.handOn(reported)
		b.Branch = j.head
	}
	return b.instructed()
}

// handOn returns some lanes' receipts, whole and as a prompt has room for them.
func (j *Job) handOn(ids []TaskID) (whole, told []Receipt) {
	for _, id := range ids {
		r := j.lane(id).receipt
		whole = append(whole, r)
		if len(r.Markdown) > maxHandedOn/len(ids) {
			r.Markdown = r.Summary + "\n\n(The whole receipt is too long to give here. It is " + HandoffPath(j.lane(id).Specialist, id) + " in the job's memory.)"
		}
		told = append(told, r)
	}
	return whole, told
}

func (j *Job) team(host HostID) (team []Specialist) {
	for i := range j.lanes {
		l := &j.lanes[i]
		if host == j.workplace(l) {
			team = append(team, l.Specialist)
		}
		if l.Review != nil && l.Review.Person == "" && l.Review.host() == host {
			team = append(team, l.Review.specialist())
		}
	}
	slices.Sort(team)
	return slices.Compact(team)
}
