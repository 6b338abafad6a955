package history

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

// A namedRun is one with words for what it is for, and whose it is.
type namedRun struct {
	projections.Run
	purpose, coworker string
}

func (n narrator) nameRun(r projections.Run) namedRun {
	return namedRun{r, n.purpose(run.Ticket{ID: r.ID, Bot: r.Bot, StoredKind: r.Kind, Text: r.Text, Input: r.Input, Trial: r.Trial, Lane: r.Lane}), n.who(string(r.Bot))}
}

type runList struct {
	query     projections.RunQuery
	runs      []namedRun
	next      string
	coworkers []ui.Option
}

func showRuns(v *ui.Visit) (ui.Page, error) {
	n, l := narratorFor(v), runList{query: projections.RunQuery{
		State: run.State(v.Query.Get("state")), Bot: roster.BotID(v.Query.Get("bot_id")), Scope: projections.Scope{Page: v.Newest()},
	}}
	list, err := v.Views.Runs(v.Ctx, v.By, l.query)
	if err != nil {
		return ui.Page{}, err
	}
	names := n.coworkers()
	for _, r := range list.Items {
		named := n.nameRun(r)
		l.runs, names[string(r.Bot)] = append(l.runs, named), named.coworker
	}
	l.next, l.coworkers = list.Next, byText(names)
	return framed("Runs", runsPage(l), "all"), nil
}

// A runRecord is all that is known of one run.
type runRecord struct {
	namedRun
	coworkerPage string
	origin       ui.Link
	brief        run.Briefed // zero until a worker has taken the run
	approvals    map[approval.ID]projections.Approval

	mayCancel, maySave bool
}

func showRun(v *ui.Visit) (ui.Page, error) {
	found, err := v.Views.Run(v.Ctx, v.By, ui.Path[run.ID](v, "id"))
	if err != nil {
		return ui.Page{}, err
	}
	approvals, err := v.Views.Approvals(v.Ctx, v.By, projections.InboxQuery{Run: found.ID, Scope: projections.Scope{Page: ui.Everything()}})
	if err != nil {
		return ui.Page{}, err
	}
	n := narratorFor(v)
	r := runRecord{
		namedRun: n.nameRun(found), coworkerPage: n.subject(roster.Bots.Stream(string(found.Bot))).URL, origin: n.origin(found),
		approvals: map[approval.ID]projections.Approval{}, mayCancel: !found.State.Over(),
	}
	for _, a := range approvals.Items {
		r.approvals[a.ID] = a
	}
	briefed, body := n.FirstEvent(projections.EventFilter{Stream: r.stream(), Type: run.Briefed{}.EventType()})
	r.brief, _ = body.(run.Briefed)

	// A buildout that the visitor cannot read is one that they cannot change.
	if r.Kind == run.TrialRun && r.mayCancel {
		version, err := v.Views.Version(v.Ctx, v.By, r.Trial.Buildout, r.Trial.Number)
		r.mayCancel = err == nil && v.Builds(version.Workspace)
	}
	if p := r.brief.Program; p != nil && r.State.Over() {
		version, err := v.Views.Version(v.Ctx, v.By, p.Buildout, p.Number)
		r.maySave = err == nil && version.Workspace == access.WorkspaceID(briefed.WorkspaceID) && v.Builds(version.Workspace)
	}
	return framed("Run of "+r.coworker, runPage(r), run.Conversations.Name+":"+r.ID.Thread()), nil
}

// origin links to where a run was asked for.
func (n narrator) origin(r projections.Run) ui.Link {
	switch r.Kind {
	case run.TrialRun:
		return ui.Link{Text: fmt.Sprintf("The evals of %s, version %d", n.who(string(r.Bot)), r.Trial.Number), URL: ui.VersionPage(r.Trial.Buildout, r.Trial.Number)}
	case run.LaneRun:
		return ui.Link{Text: n.subject(lane.Jobs.Stream(r.Lane.Job)).Text, URL: ui.Jobs.At(r.Lane.Job) + "#lane-" + r.Lane.Task}
	case run.DocumentTurn:
		return ui.Link{Text: n.subject(folio.Documents.Stream(string(r.Anchor.Document()))).Text, URL: ui.FolioPage(r.Anchor)}
	default:
		return ui.Link{Text: "A conversation", URL: ui.Conversations.At(r.ID.Thread())}
	}
}

func (r runRecord) stream() string { return run.Runs.Stream(string(r.ID)) }

// input is a buildout's. An eval case's is not on its ticket, but is pinned with its program.
func (r runRecord) input() jsontext.Value {
	if r.brief.Program != nil {
		return r.brief.Program.Input
	}
	return r.Input
}

func (r runRecord) offset(t time.Time) string { return "+" + elapsed(t.Sub(r.CreatedAt)) }

func stepTitle(s projections.RunStep) string {
	switch s.Type {
	case run.StepStarted{}.EventType():
		return "Began the step " + s.Step
	case run.StepFinished{}.EventType():
		return "Finished the step " + s.Step
	case run.ModelCalled{}.EventType():
		return "Called the model " + ui.Excerpt(s.Model)
	case run.ModelAnswered{}.EventType():
		if s.Partial {
			return "The model gave a partial reply"
		}
		return "The model answered"
	case run.ToolCalled{}.EventType():
		return "Called " + run.Callee(s.Tool)
	case run.ToolReturned{}.EventType():
		return "The call of " + run.Callee(s.Tool) + " ended"
	case approval.Requested{}.EventType():
		return "Asked for an approval"
	case approval.Closed{}.EventType():
		return "The approval closed"
	case run.Resumed{}.EventType():
		return "Failed, and was resumed"
	}
	return s.Type
}

func tokens(u run.Usage) string {
	text := ui.Figure(u.Input) + " in, " + ui.Figure(u.Output) + " out"
	if u.Estimated {
		text += " (estimated)"
	}
	return text
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2f s", max(d, 0).Seconds()) // nodes' clocks differ
	}
	return d.Round(time.Second).String()
}
