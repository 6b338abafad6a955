package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections/projector"
)

var inboxProjection = projector.Definition{
	Name:    "inbox",
	Version: 5,
	Follows: []event.Category{run.Runs, lane.Jobs},
	Tables: []projector.Table{
		{Name: "runs", Columns: resourceColumns + `, bot TEXT NOT NULL, PRIMARY KEY (resource)`},
		{
			Name: "approvals",
			Columns: `id TEXT PRIMARY KEY, run TEXT NOT NULL, position TEXT NOT NULL, kind TEXT NOT NULL, preview TEXT NOT NULL, hash TEXT NOT NULL,
				needs BIGINT NOT NULL, created_at BIGINT NOT NULL, expires_at BIGINT NOT NULL, state TEXT NOT NULL, given TEXT NOT NULL, reason TEXT NOT NULL,
				approver TEXT NOT NULL, task TEXT NOT NULL, ` + audienceColumns,
			Indexes: listed("state, position", "run, position", "approver, position"),
		},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		open := func(a approval.Requested, task lane.TaskID) {
			w.InsertFrom("{approvals}", withSameAudience(projector.Row{
				"id": a.ID, "run": e.Resource, "task": task, "position": e.Position, "kind": a.Kind, "preview": string(a.Preview), "hash": a.Hash,
				"needs": a.Needs, "approver": a.Approver, "created_at": e.Time.UnixMicro(), "expires_at": a.Expires.UnixMicro(),
				"state": approval.Pending, "given": "", "reason": "",
			}), `FROM {runs} WHERE resource = ?`, e.Resource)
		}
		give := func(id approval.ID, by string) {
			w.Exec(`UPDATE {approvals} SET given = given || ',' || ? WHERE id = ?`, asJSON(by), id)
		}
		end := func(a approval.Closed) {
			w.Exec(`UPDATE {approvals} SET state = ?, reason = ? WHERE id = ?`, a.State, a.Reason, a.ID)
		}
		switch body := e.Body.(type) {
		case run.Opened:
			w.Insert("{runs}", withResource(e, body.Audience(), projector.Row{"bot": body.Bot}))
		case approval.Requested:
			open(body, "")
		case approval.Given:
			give(body.ID, body.By)
		case approval.Reassigned:
			w.Exec(`UPDATE {approvals} SET approver = ? WHERE id = ?`, body.To, body.ID)
		case approval.Closed:
			end(body)

		case lane.Submitted: // its workspace sees a job, but what it asks waits for its person
			a := body.Audience()
			a.Reach = access.ReachOwner
			w.Insert("{runs}", withResource(e, a, projector.Row{"bot": ""}))
		case lane.Asked:
			open(body.Requested, body.Task)
		case lane.Answered:
			if end(body.Closed); body.State == approval.Approved {
				give(body.ID, string(body.By))
			}
		}
		setVersion(w, e, "{runs}")
		return nil
	},
}

// An Approval is something that waits, or waited, for a person.
type Approval struct {
	ID       approval.ID       `json:"id"`
	Kind     approval.Kind     `json:"kind" enum:"bot_card,tool,human,outcome_unknown,gate,blocked,plan"`
	Run      run.ID            `json:"run_id" doc:"Empty for a job's."`
	Job      lane.JobID        `json:"job_id,omitempty"`
	Task     lane.TaskID       `json:"task_id,omitempty"`
	Bot      roster.BotID      `json:"bot_id"`
	Person   access.PersonID   `json:"person_id" doc:"Whose run or job it is."`
	Preview  jsontext.Value    `json:"preview" doc:"All that is being agreed to."`
	Hash     string            `json:"hash" doc:"Of the preview. A decision must quote it."`
	State    approval.State    `json:"state" enum:"pending,approved,denied,expired,cancelled"`
	Needs    int               `json:"needs" doc:"How many different people must approve."`
	Approver access.PersonID   `json:"approver_id,omitempty" doc:"The only one who may decide, if anyone is named."`
	Given    []access.PersonID `json:"approved_by"`
	Reason   string            `json:"reason,omitempty"`
	Expires  time.Time         `json:"expires_at"`
	Stamp
}

var approvals = source[Approval]{
	what: "approval",
	columns: `r.version, t.created_at, t.id, t.kind, t.run, r.bot, r.owner, t.preview, t.hash, t.state, t.needs,
		'[' || substr(t.given, 2) || ']', t.reason, t.expires_at, t.approver, t.task`,
	from: `{approvals} t JOIN {runs} r ON r.resource = t.run`,
	fields: func(a *Approval) ([]any, func() int) {
		return a.before(&a.ID, &a.Kind, &a.Run, &a.Bot, &a.Person, asJSON(&a.Preview), &a.Hash, &a.State, &a.Needs, asJSON(&a.Given), &a.Reason, (*micros)(&a.Expires), &a.Approver, &a.Task),
			func() int {
				if a.ID.OfJob() {
					a.Job = lane.JobID(a.ID.Asker())
					a.Run = ""
				}
				return len(a.Preview) + len(a.Reason)
			}
	},
}

// inboxOf adds, to the approvals of the runs that a person sees, those that name them. They see no more of such a run.
func inboxOf(by access.Principal) filter {
	seen := visibleTo(by, "t")
	if by.Admin || by.Confined() {
		return seen
	}
	return filter{walks: append(seen.walks, key{"t.approver", []string{string(by.Person)}})}.
		and("("+seen.conditions[0]+" OR t.approver = ? AND t.workspace IN list(?))", append(seen.args, by.Person, asJSON(audienceKeys(by)))...)
}

// An InboxQuery asks for a page of approvals.
type InboxQuery struct {
	State approval.State `query:"state" enum:"pending,approved,denied,expired,cancelled"`
	Run   run.ID         `query:"run_id"`
	Scope
}

// Approvals lists the inbox.
func (v *Views) Approvals(ctx context.Context, by access.Principal, q InboxQuery) (List[Approval], error) {
	if err := optionalEnum("state", q.State, approval.Pending, approval.Approved, approval.Denied, approval.Expired, approval.Cancelled); err != nil {
		return List[Approval]{}, err
	}
	f := inboxOf(q.narrow(by)).andIf("t.state", string(q.State)).andIf("t.run", string(q.Run))
	if q.Run != "" {
		q.Archived = cmp.Or(q.Archived, ArchivedToo)
	}
	if f = f.with(q.Archived.filter(by, "t")); q.Workspace != "" {
		f = f.among("t", "t.workspace", []string{string(q.Workspace)})
	}
	if q.State == approval.Pending || q.Run != "" {
		f.walks = nil // these are few, however long the log
	}
	return noted(ctx, v, by, func() (List[Approval], error) {
		return approvals.list(ctx, v, v.inbox, f, q.Page)
	})
}

// Approval returns one approval.
func (v *Views) Approval(ctx context.Context, by access.Principal, id approval.ID) (Approval, error) {
	return noted(ctx, v, by, func() (Approval, error) {
		return approvals.get(ctx, v, v.inbox, inboxOf(by).and("t.id = ?", id))
	})
}
