package projections

import (
	"fmt"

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
	Version: 7,
	Follows: []event.Category{run.Conversations, run.Runs},
	Also: map[string]event.Category{
		folio.TurnSent{}.EventType(): folio.Documents, buildout.BuildStarted{}.EventType(): buildout.Buildouts, lane.Leased{}.EventType(): lane.Jobs,
	},
	Tables: []projector.Table{
		{Name: "conversations", Columns: resourceColumns + `, bot TEXT NOT NULL, PRIMARY KEY (resource)`, Indexes: listed("bot, position")},
		{
			Name: "runs",
			Columns: resourceColumns + `, thread TEXT NOT NULL, bot TEXT NOT NULL, work TEXT NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL,
				output TEXT NOT NULL, partial BIGINT NOT NULL, error_code TEXT NOT NULL, error TEXT NOT NULL,
				input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL, estimates BIGINT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed("thread, position", "bot, position", "state, position"),
		},
		{Name: "steps", Columns: `run TEXT NOT NULL, position TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (run, position)`},
		// The runs that are not over, and when each next needs a worker.
		{
			Name:    "due",
			Columns: `run TEXT PRIMARY KEY, thread TEXT NOT NULL, position TEXT NOT NULL, at BIGINT NOT NULL, worker TEXT NOT NULL`,
			Indexes: []string{"thread, position", "at", "position"},
		},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		switch body := e.Body.(type) {
		case run.ConversationStarted:
			insertResource(w, e, body.Audience(), "{conversations}", body.Bot)
		case run.TurnAdded:
			queueRun(w, e, body.Turn, 0)
		case folio.TurnSent:
			queueRun(w, e, run.TicketFor(body, access.WorkspaceID(e.WorkspaceID)), 0)
		case lane.Leased:
			if body.Run != nil {
				queueRun(w, e, *body.Run, 0)
			}
		case buildout.BuildStarted:
			for i, ticket := range run.TicketsFor(body, access.WorkspaceID(e.WorkspaceID)) {
				queueRun(w, e, ticket, i)
			}
		}
		switch category, _ := e.Subject(); category {
		case run.Conversations.Name:
			setVersion(w, e, "{conversations}")
		case run.Runs.Name:
			applyToRun(w, e)
			if step, isStep := stepOf(e); isStep {
				insertRow(w, "{steps}", e.Resource, e.Position, asJSON(step))
			}
			setVersion(w, e, "{runs}")
		}
		return nil
	},
}

// queueRun makes a run readable from its turn on, before its own stream has begun.
func queueRun(w *projector.Writer, e projector.Event, t run.Ticket, nth int) {
	a, position := t.Audience(), placeInQueue(e, nth)
	w.Exec(`INSERT INTO {runs} VALUES (?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?, '', '', 0, '', '', 0, 0, 0)`, t.ID, a.Reach, a.Workspace, a.Owner,
		position, e.Time.UnixMicro(), t.ID.Thread(), t.Bot, asJSON(run.Order{Ticket: t, Cause: e.ID, Correlation: e.CorrelationID, Traceparent: e.Traceparent}), run.Queued)
	w.Exec(`INSERT INTO {due} VALUES (?, ?, ?, 0, '')`, t.ID, t.ID.Thread(), position)
}

// placeInQueue orders runs. One event can queue many, and each needs a place of its own.
func placeInQueue(e projector.Event, nth int) string { return fmt.Sprintf("%s%04x", e.Position, nth) }

func applyToRun(w *projector.Writer, e projector.Event) {
	becomes := func(state run.State, dueAt int64, worker string) {
		w.Set(`UPDATE {runs} SET state = ? WHERE resource = ?`, e.Resource, state)
		if state.Over() {
			w.Exec(`DELETE FROM {due} WHERE run = ?`, e.Resource)
		} else {
			w.Set(`UPDATE {due} SET at = ?, worker = ? WHERE run = ?`, e.Resource, dueAt, worker)
		}
	}
	switch body := e.Body.(type) {
	case run.Leased:
		becomes(run.Running, body.Until.UnixMicro(), body.Worker)
	case run.Released, approval.Closed:
		becomes(run.Queued, 0, "")
	case approval.Requested:
		becomes(run.Waiting, body.Expires.UnixMicro(), "")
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
		becomes(run.Succeeded, 0, "")
		w.Exec(`UPDATE {runs} SET output = ? WHERE resource = ?`, body.Output, e.Resource)
	case run.RunFailed:
		becomes(run.Failed, 0, "")
		w.Exec(`UPDATE {runs} SET error_code = ?, error = ? WHERE resource = ?`, body.Code, body.Detail, e.Resource)
	case run.RunCancelled:
		becomes(run.Cancelled, 0, "")
	case run.Resumed: // it queues behind whatever its thread has been asked since
		w.Exec(`INSERT INTO {due} VALUES (?, ?, ?, 0, '')`, e.Resource, run.ID(e.Resource).Thread(), placeInQueue(e, 0))
		becomes(run.Queued, 0, "")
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
