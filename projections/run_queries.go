package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// A Run is one turn's work.
type Run struct {
	ID        run.ID          `json:"id"`
	Kind      run.Kind        `json:"kind" enum:"chat,document,input,trial,lane,call" doc:"What the run is for."`
	Bot       roster.BotID    `json:"bot_id"`
	Person    access.PersonID `json:"person_id"`
	Anchor    folio.ID        `json:"anchor_id,omitempty" doc:"For a turn on a document."`
	Text      string          `json:"text" doc:"What the person said."`
	Input     jsontext.Value  `json:"input,omitzero"`
	Trial     *run.Trial      `json:"trial,omitzero" doc:"For the run of an eval case."`
	Direct    *run.Call       `json:"call,omitzero" doc:"For an outside agent's call of a tool."`
	Lane      *run.LaneTerms  `json:"lane,omitzero" doc:"For a specialist or a reviewer of a job."`
	State     run.State       `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Output    string          `json:"output"`
	Partial   bool            `json:"partial,omitzero" doc:"The output is only as far as the model got before it was cut off or refused."`
	Error     string          `json:"error"`
	ErrorCode run.Failure     `json:"error_code,omitempty" enum:"step_limit,token_limit,time_limit,model_error,no_model,access_ended,stuck,step_failed,declined,not_supplied,build_ended,lane_ended,reply_cut_off,reply_refused,reply_empty"`
	Digest    string          `json:"instruction_digest,omitempty"`
	Usage     run.Usage       `json:"usage"`
	Steps     []RunStep       `json:"steps"`
	Stamp

	order run.Order
}

// Resumable reports whether the run has failed in a way that its person can take up again.
func (r Run) Resumable() bool {
	var last run.Outcome
	for _, s := range r.Steps {
		last = cmp.Or(s.Outcome, last)
	}
	return r.order.Resumable(r.ErrorCode, last)
}

// A RunStep is one of a run's calls, results or waits. Its type is its event's.
type RunStep struct {
	Type  string    `json:"type" enum:"step.started,step.finished,model.called,model.answered,tool.called,tool.returned,approval.requested,approval.closed,run.resumed"`
	Event string    `json:"event_id"`
	Time  time.Time `json:"time"`
	Text  string    `json:"text,omitempty"`
	Step  string    `json:"step,omitempty" doc:"The id of a buildout's step."`

	Model   string     `json:"model,omitempty"`
	Offered []string   `json:"tools,omitempty"`
	Calls   []run.Call `json:"tool_calls,omitempty"`
	Usage   run.Usage  `json:"usage,omitzero"`

	Reasoning string     `json:"reasoning,omitempty" doc:"What the model thought, which is no part of its answer."`
	Partial   bool       `json:"partial,omitzero" doc:"The reply was cut off or refused."`
	Dropped   []run.Call `json:"dropped_calls,omitempty" doc:"The calls of a partial reply, which were not made."`

	Call    string         `json:"call_id,omitempty"`
	Tool    string         `json:"tool,omitempty"`
	Outcome run.Outcome    `json:"outcome,omitempty" enum:"ok,failed,not_granted,denied,invalid_arguments,invalid_result,out_of_scope,outcome_unknown,proposal_stale"`
	Result  jsontext.Value `json:"result,omitzero" doc:"The text again, if it is a JSON object; or a finished step's value."`

	Approval approval.ID    `json:"approval_id,omitempty"`
	Preview  jsontext.Value `json:"preview,omitzero"`
	State    approval.State `json:"state,omitempty"`
}

var runs = source[Run]{
	what: "run",
	columns: stampColumns + `, t.work, t.state, t.output, t.partial, t.error, t.error_code, t.digest, t.input_tokens, t.output_tokens, t.estimates,
		(SELECT '[' || string_agg(step, ',' ORDER BY position) || ']' FROM {steps} WHERE run = t.resource)`,
	from: `{runs} t`,
	fields: func(r *Run) ([]any, func() int) {
		var estimates, partial int
		steps := weighed{jsonColumn: asJSON(&r.Steps)}
		return r.before(asJSON(&r.order), &r.State, &r.Output, &partial, &r.Error, &r.ErrorCode, &r.Digest, &r.Usage.Input, &r.Usage.Output, &estimates, &steps),
			func() int {
				r.ID, r.Bot, r.Person, r.Anchor, r.Text = r.order.ID, r.order.Bot, r.order.Person, r.order.Anchor, r.order.Text
				r.Input, r.Trial, r.Lane, r.Direct, r.Usage.Estimated = r.order.Input, r.order.Trial, r.order.Lane, r.order.Direct, estimates > 0
				r.Kind, r.Partial = r.order.Kind(), partial > 0
				return len(r.Text) + len(r.Output) + steps.size
			}
	},
}

// Run returns one run.
func (v *Views) Run(ctx context.Context, by access.Principal, id run.ID) (Run, error) {
	return noted(ctx, v, by, func() (Run, error) {
		return runs.get(ctx, v, v.runs, visibleTo(by, "t").and("t.resource = ?", id))
	})
}

// A RunQuery asks for a page of runs.
type RunQuery struct {
	State run.State    `query:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Bot   roster.BotID `query:"bot_id"`
	Scope
}

// Runs lists runs.
func (v *Views) Runs(ctx context.Context, by access.Principal, q RunQuery) (List[Run], error) {
	if err := optionalEnum("state", q.State, run.Queued, run.Running, run.Waiting, run.Succeeded, run.Failed, run.Cancelled); err != nil {
		return List[Run]{}, err
	}
	return noted(ctx, v, by, func() (List[Run], error) {
		return runs.list(ctx, v, v.runs, q.filter(by).andIf("t.state", string(q.State)).andIf("t.bot", string(q.Bot)), q.Page)
	})
}

// A Conversation is a person's with a coworker.
type Conversation struct {
	ID        run.ConversationID `json:"id"`
	Bot       roster.BotID       `json:"bot_id"`
	Person    access.PersonID    `json:"person_id"`
	Workspace access.WorkspaceID `json:"workspace_id"`
	Archival
	Stamp
}

var conversations = source[Conversation]{
	what: "conversation", columns: stampColumns + `, t.resource, t.bot, t.owner, t.workspace, t.archived = 1`, from: `{conversations} t`,
	fields: func(c *Conversation) ([]any, func() int) {
		return c.before(&c.ID, &c.Bot, &c.Person, &c.Workspace, &c.Archived), nil
	},
}

// Conversations lists conversations.
func (v *Views) Conversations(ctx context.Context, by access.Principal, scope Scope) (List[Conversation], error) {
	return conversations.list(ctx, v, v.runs, scope.filter(by, byItself("t")), scope.Page)
}

// A Transcript is a conversation and a page of its turns, each with everything that its run did.
type Transcript struct {
	Conversation
	List[Run]
}

// Transcript returns a conversation.
func (v *Views) Transcript(ctx context.Context, by access.Principal, id run.ConversationID, page Page) (Transcript, error) {
	return noted(ctx, v, by, func() (Transcript, error) { return v.transcript(ctx, by, id, page) })
}

func (v *Views) transcript(ctx context.Context, by access.Principal, id run.ConversationID, page Page) (t Transcript, err error) {
	head, err := v.atHead(ctx, v.runs.Snapshot, func(r projector.Reader) (err error) {
		if t.Conversation, err = conversations.one(r, visibleTo(by, "t").and("t.resource = ?", id)); err == nil {
			t.List, err = runs.page(r, filter{}.and("t.thread = ?", id), page)
		}
		return err
	})
	t.Position = head
	return t, err
}

// Order implements the commands' directory.
func (v *Views) Order(ctx context.Context, id run.ID) (order run.Order, err error) {
	err = v.eachRow(ctx, v.runs, `SELECT work FROM {runs} WHERE resource = ?`, []any{id}, func(row sqldb.Row) error { return row.Scan(asJSON(&order)) })
	return order, err
}

// Unanswered implements the commands' directory.
func (v *Views) Unanswered(ctx context.Context, thread string) (int, error) {
	count, err := column[int](ctx, v, v.runs, `SELECT count(*) FROM {due} WHERE queue = ?`, thread)
	return cmp.Or(count...), err
}

// UnfinishedOf returns some of a coworker's runs that are not over.
func (v *Views) UnfinishedOf(ctx context.Context, bot roster.BotID, limit int) ([]run.ID, error) {
	return firstOfColumn[run.ID](ctx, v, v.runs, limit, `SELECT run FROM {due} WHERE bot = ?`, bot)
}

// RunsByParties implements the commands' directory.
func (v *Views) RunsByParties(ctx context.Context, bot roster.BotID, person access.PersonID) (map[run.Parties][]run.ID, error) {
	unfinished := map[run.Parties][]run.ID{}
	err := v.eachRow(ctx, v.runs, `SELECT d.run, t.bot, t.owner, t.workspace FROM {due} d JOIN {runs} t ON t.resource = d.run
		WHERE ? IN ('', t.bot) AND ? IN ('', t.owner) ORDER BY d.position DESC`, []any{bot, person}, func(row sqldb.Row) error {
		var (
			id run.ID
			p  run.Parties
		)
		err := row.Scan(&id, &p.Bot, &p.Person, &p.Workspace)
		unfinished[p] = append(unfinished[p], id)
		return err
	})
	return unfinished, err
}
