package lane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
)

// LeadTask stands for the lead wherever a lane's name would. No lane can have it.
const LeadTask TaskID = "_lead"

const (
	planSchema = "docket.plan.v1"
	// examplePrompt is in the brief's form of a plan, which an agent that only repeats its prompt would hand over.
	examplePrompt = "All that the specialist needs to know to do this part."
	// summaryOrders are in the brief for the lead's report, and in no report of the lead's own.
	summaryOrders = "Your final message is the report, in Markdown."
	// maxPlan bounds a plan, in bytes of JSON, so that it can be shown to a person.
	maxPlan = 256 << 10
	// maxReplans is how often a person may send a plan back.
	maxReplans = 3
)

// A Proposal is a plan as it is put to a person. It is the preview of an approval of the kind plan.
type Proposal struct {
	Job       JobID      `json:"job_id"`
	Objective string     `json:"objective"`
	Summary   string     `json:"summary,omitempty" doc:"The lead's reasons for it."`
	Lanes     []Task     `json:"lanes"`
	Drops     []Degraded `json:"drops,omitempty" doc:"What these lanes would have to do without."`
	LastRound bool       `json:"last_round,omitzero" doc:"Sending it back fails the job."`
}

// A PlanEdit replaces the lanes of a plan that waits for a person.
type PlanEdit struct {
	Lanes []Task `json:"lanes"`
	Hash  string `json:"hash" doc:"Of the plan that it replaces."`
}

// The work of a lead.
type (
	// PlanProposed offers lanes for a job that has none. They are the lead's, or a person's edit of those.
	PlanProposed struct {
		Under
		Proposal
		Editor access.PersonID `json:"person_id,omitempty" doc:"Who edited it, if anyone did."`
		Routes []Route         `json:"routes" doc:"All that the job would have."`
	}
	// Planned gives a job the lanes that a person has approved.
	Planned struct {
		sequel
		Lanes  []Task  `json:"lanes"`
		Routes []Route `json:"routes"`
	}
	// Reported stores what the lead made of the receipts.
	Reported struct {
		Under
		Report string `json:"report" example:"The export is built, and its tests pass."`
	}
)

func (PlanProposed) EventType() string { return "job.plan_proposed" }
func (Planned) EventType() string      { return "job.planned" }
func (Reported) EventType() string     { return "job.reported" }

// Lead returns the lead's task, which only a job that was submitted without lanes has. It runs at the host's highest tier.
func (e Submitted) Lead() (Task, bool) {
	if len(e.Lanes) > 0 || len(e.Routes) == 0 {
		return Task{}, false
	}
	tiers := e.Routes[0].Manifest.tiers()
	slices.Reverse(tiers)
	return Task{ID: LeadTask, Specialist: "lead", Tier: cmp.Or(tiers...), Permission: Deny, TimeoutSeconds: usualTimeout}, true
}

// workers returns the lanes, less the lead.
func (j *Job) workers() []lane { return j.lanes[len(j.lanes)-len(j.Lanes):] }

func (d *draft) takePlan(l *lane, r Report, at Clock) error {
	var plan struct {
		Summary string `json:"summary"`
		Lanes   []Task `json:"lanes"`
	}
	err := readAnswer(r.File, planSchema, &plan)
	if i := slices.IndexFunc(plan.Lanes, func(t Task) bool { return t.Prompt == examplePrompt }); err == nil && i >= 0 {
		err = fault.InField(fmt.Sprintf("lanes[%d].prompt", i), "is the example's; plan this job's own work")
	}
	if err != nil {
		return invalidAs("plan", err)
	}
	field, err := r.Field(plan.Lanes)
	if err != nil {
		return err
	}
	proposed, err := d.proposal(plan.Summary, plan.Lanes, field)
	if err == nil {
		proposed.Lease = l.held.Lease
		d.propose(proposed, at)
	}
	return invalidAs("plan", err)
}

// proposal holds a plan to all that is asked of a job's lanes when it is submitted.
func (j *Job) proposal(summary string, lanes []Task, f Field) (PlanProposed, error) {
	routing, err := j.RoutePlan(lanes, f)
	if err != nil {
		return PlanProposed{}, err
	}
	var c fault.Check
	c.Prose("summary", summary)
	c.Size("lanes", len(indented(routing.Lanes)), maxPlan)
	p := Proposal{Job: j.ID, Objective: j.Objective, Summary: summary, Lanes: routing.Lanes, Drops: routing.Drops, LastRound: j.lane(LeadTask).reworks >= maxReplans}
	return PlanProposed{Proposal: p, Routes: routing.Routes}, c.Err()
}

func (d *draft) propose(p PlanProposed, at Clock) {
	d.emit(p)
	d.withdraw(d.lane(LeadTask))
	d.ask(d.lane(LeadTask), approval.Request{Kind: approval.Plan, Preview: p.Proposal}, at.Now.Add(at.ApprovalLife))
}

// EditPlan is for whoever may approve the plan. The edit is put to them in its turn, under a hash of its own.
// Its field is that of the job's person, for whom the lanes will run.
func (j *Job) EditPlan(by access.Principal, edit PlanEdit, f Field, at Clock) ([]event.Event, error) {
	if err := j.may(by, access.Builder, "job"); err != nil {
		return nil, err
	}
	asked := j.approvals.Last()
	if asked.Kind != approval.Plan || asked.State != approval.Pending {
		return nil, fault.New(fault.Conflict, "no_pending_plan", "This job has no plan that waits for a person.")
	}
	setAside := approval.Decision{By: by, ID: asked.ID, State: approval.Denied, Verdict: approval.Verdict{Hash: edit.Hash}}
	if _, err := asked.Decide(setAside, j.Person, j.Workspace, at.Now); err != nil {
		return nil, err
	}
	proposed, err := j.proposal(j.plan.Summary, edit.Lanes, f)
	if err != nil {
		return nil, err
	}
	d := j.draft()
	proposed.Editor = by.Person
	d.propose(proposed, at)
	return d.settle(), nil
}

func (d *draft) adoptPlan() {
	plan := d.plan
	d.emit(Planned{Lanes: plan.Lanes, Routes: plan.Routes})
	for _, drop := range plan.Drops {
		d.emit(drop)
	}
}

// refusePlan has the lead plan again if it is told why, and otherwise ends the job.
func (d *draft) refusePlan(lead *lane, reason string) {
	switch {
	case strings.TrimSpace(reason) == "":
		d.fail(lead, GivenUp, "A person turned down the plan.")
	case lead.reworks > maxReplans:
		d.fail(lead, GivenUp, fmt.Sprintf("A person turned down %d plans. The last reason: %s", lead.reworks, reason))
	default:
		d.queue(lead, Plan, fmt.Sprintf("A person turned down a plan: %s\n\nIts lanes were:\n\n%s", reason, indented(d.plan.Lanes)))
	}
}

func (d *draft) takeSummary(l *lane, r Report, _ Clock) error {
	text, err := reportText(r.File)
	if strings.Contains(text, summaryOrders) {
		err = fault.InField("file", "repeats your instructions; say in your own words what came of the job")
	}
	if err == nil {
		d.emit(Reported{Under{l.held.Lease}, strings.TrimSpace(run.Storable(text))})
		d.emit(Succeeded{Task: l.ID})
	}
	return invalidAs("summary", err)
}

// outcome is one line on how a lane has ended, for the lead.
func (l *lane) outcome() string {
	said := []string{fmt.Sprintf("%s (%s): %s.", l.ID, l.Specialist, l.ended)}
	for _, c := range l.work.Checks {
		said = append(said, fmt.Sprintf("The check %s %s.", c.Name, map[bool]string{true: "passed", false: "failed"}[c.Passed]))
	}
	return strings.TrimSpace(strings.Join(append(said, run.Shorten(cmp.Or(l.failure.Detail, l.receipt.Summary), 1<<10)), " "))
}
