package projections

import (
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections/projector"
)

var runsProjection = projector.Definition{
	Name:    "runs",
	Version: 9,
	Follows: []event.Category{run.Conversations, run.Runs},
	Also: map[string]event.Category{
		folio.TurnSent{}.EventType(): folio.Documents, buildout.BuildStarted{}.EventType(): buildout.Buildouts, lane.Leased{}.EventType(): lane.Jobs,
	},
	Tables: []projector.Table{
		{Name: "conversations", Columns: resourceColumns + archivedColumn + `, bot TEXT NOT NULL, PRIMARY KEY (resource)`, Indexes: listed("bot, position")},
		{
			Name: "runs",
			Columns: resourceColumns + `, thread TEXT NOT NULL, bot TEXT NOT NULL, kind TEXT NOT NULL, work TEXT NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL,
				output TEXT NOT NULL, partial BIGINT NOT NULL, error_code TEXT NOT NULL, error TEXT NOT NULL,
				input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL, estimates BIGINT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed("thread, position", "bot, position", "state, position"),
		},
		{Name: "steps", Columns: `run TEXT NOT NULL, position TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (run, position)`},
		dueTable,
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		if body, started := e.Body.(run.ConversationStarted); started {
			w.Insert("{conversations}", withResource(e, body.Audience(), projector.Row{"bot": body.Bot}))
		}
		for i, ticket := range run.AskedFor(e.Body, access.WorkspaceID(e.WorkspaceID)) {
			queueRun(w, e, ticket, i)
		}
		switch category, _ := e.Subject(); category {
		case run.Conversations.Name:
			applyArchiving(w, e, "{conversations}")
			setVersion(w, e, "{conversations}")
		case run.Runs.Name:
			applyToRun(w, e)
			if step, isStep := stepOf(e); isStep {
				w.Insert("{steps}", projector.Row{"run": e.Resource, "position": e.Position, "step": asJSON(step)})
			}
			setVersion(w, e, "{runs}")
		}
		return nil
	},
}

// queueRun makes a run readable from its turn on, before its own stream has begun.
func queueRun(w *projector.Writer, e projector.Event, t run.Ticket, nth int) {
	order := run.Order{Ticket: t, Cause: e.ID, Correlation: e.CorrelationID, Traceparent: e.Traceparent}
	w.Insert("{runs}", withAudience(t.Audience(), projector.Row{
		"position": placeInQueue(e, nth), "version": 0, "created_at": e.Time.UnixMicro(), "thread": t.ID.Thread(), "bot": t.Bot, "kind": t.Kind(),
		"work": asJSON(order), "state": run.Queued, "digest": "", "output": "", "partial": 0, "error_code": "", "error": "",
		"input_tokens": 0, "output_tokens": 0, "estimates": 0,
	}))
	joinQueue(w, e, t.ID, nth)
}

func applyToRun(w *projector.Writer, e projector.Event) {
	if move, moves := run.MoveOf(e.Body); moves {
		w.Set(`UPDATE {runs} SET state = ? WHERE resource = ?`, e.Resource, move.State)
		moveInQueue(w, e, move)
	}
	switch body := e.Body.(type) {
	case run.Briefed:
		w.Exec(`UPDATE {runs} SET digest = ? WHERE resource = ?`, body.Digest, e.Resource)
	case run.ModelAnswered:
		estimates, output, partial := map[bool]int{true: 1}[body.Usage.Estimated], "", 0
		if body.Partial() && body.Text != "" {
			output, partial = body.Text, 1
		}
		w.Exec(`UPDATE {runs} SET input_tokens = input_tokens + ?, output_tokens = output_tokens + ?, estimates = estimates + ?, output = ?, partial = ?
			WHERE resource = ?`, body.Usage.Input, body.Usage.Output, estimates, output, partial, e.Resource)
	case run.RunSucceeded:
		w.Exec(`UPDATE {runs} SET output = ? WHERE resource = ?`, body.Output, e.Resource)
	case run.RunFailed:
		w.Exec(`UPDATE {runs} SET error_code = ?, error = ? WHERE resource = ?`, body.Code, body.Detail, e.Resource)
	case run.Resumed:
		w.Exec(`UPDATE {runs} SET output = '', partial = 0, error_code = '', error = '' WHERE resource = ?`, e.Resource)
	}
}

func stepOf(e projector.Event) (step RunStep, isStep bool) {
	step = RunStep{Type: e.Type, Event: e.ID, Time: e.Time}
	switch body := e.Body.(type) {
	case run.StepStarted:
		step.Step, step.Text = body.ID, body.Prompt
		if body.Call != nil {
			step.Calls = []run.Call{*body.Call}
		}
	case run.StepFinished:
		step.Step, step.Result = body.ID, body.Value
	case run.ModelCalled:
		step.Model, step.Offered = body.Model, body.Tools
	case run.ModelAnswered:
		step.Text, step.Reasoning, step.Partial, step.Usage = body.Text, body.Reasoning, body.Partial(), body.Usage
		step.Calls, step.Dropped = withoutOpaque(body.Calls), withoutOpaque(body.Dropped)
	case run.ToolCalled:
		step.Call, step.Tool, step.Approval = body.Call, body.Tool, body.Approval
	case run.ToolReturned:
		step.Call, step.Tool, step.Outcome, step.Text = body.Call, body.Tool, body.Outcome, body.Content
		if result := jsontext.Value(body.Content); result.Kind() == '{' && result.IsValid() {
			step.Result = result
		}
	case approval.Requested:
		step.Call, step.Approval, step.Preview, step.State = body.Call, body.ID, body.Preview, approval.Pending
	case approval.Closed:
		step.Approval, step.State, step.Text = body.ID, body.State, body.Reason
	case run.Resumed:
	default:
		return step, false
	}
	return step, true
}

func withoutOpaque(calls []run.Call) (plain []run.Call) {
	for _, call := range calls {
		call.Opaque = nil
		plain = append(plain, call)
	}
	return plain
}
