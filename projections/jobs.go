package projections

import (
	"math"

	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections/projector"
)

var jobsProjection = projector.Definition{
	Name:    "jobs",
	Version: 4,
	Follows: []event.Category{lane.Jobs},
	Also:    map[string]event.Category{lane.HostRetired{}.EventType(): lane.Hosts},
	Tables: []projector.Table{
		{
			Name: "jobs",
			Columns: resourceColumns + `, objective TEXT NOT NULL, notes TEXT NOT NULL, routes TEXT NOT NULL, state TEXT NOT NULL,
				repository TEXT NOT NULL, base TEXT NOT NULL, base_commit TEXT NOT NULL, head TEXT NOT NULL,
				plan TEXT NOT NULL, plan_approval TEXT NOT NULL, plan_hash TEXT NOT NULL, plan_state TEXT NOT NULL, report TEXT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed("state, position"),
		},
		{
			// host is that of its latest turn, and offered is the same while the turn may be taken.
			// due is when it next needs tending, which for the runtime's is always.
			Name: "lanes",
			Columns: `job TEXT NOT NULL, task TEXT NOT NULL, place BIGINT NOT NULL, position TEXT NOT NULL, spec TEXT NOT NULL, prompt TEXT NOT NULL,
				state TEXT NOT NULL, role TEXT NOT NULL, tier TEXT NOT NULL, offered TEXT NOT NULL, due BIGINT NOT NULL, attempts BIGINT NOT NULL,
				site TEXT NOT NULL, run TEXT NOT NULL, receipt TEXT NOT NULL, gist TEXT NOT NULL,
				host TEXT NOT NULL, work TEXT NOT NULL, work_gist TEXT NOT NULL, conflict TEXT NOT NULL, feedback TEXT NOT NULL, merged TEXT NOT NULL,
				error_code TEXT NOT NULL, error TEXT NOT NULL, PRIMARY KEY (job, task)`,
			Indexes: []string{"offered, position", "due", "host, state"},
		},
		{Name: "retired", Columns: `host TEXT PRIMARY KEY`},
		{Name: "pending", Columns: `job TEXT NOT NULL, task TEXT NOT NULL, id TEXT NOT NULL, position TEXT NOT NULL, PRIMARY KEY (job, id)`},
		{Name: "drops", Columns: `job TEXT NOT NULL, position TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (job, position)`},
		{Name: "reviews", Columns: `job TEXT NOT NULL, task TEXT NOT NULL, position TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (job, task, position)`},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		ends := func(state run.State) { setJob(w, e, `state = ?`, state) }
		switch body := e.Body.(type) {
		case lane.Submitted:
			w.Insert("{jobs}", withResource(e, body.Audience(), projector.Row{
				"objective": body.Objective, "notes": body.Notes, "routes": asJSON(body.Routes), "state": run.Queued, "repository": body.Repository, "base": body.Base,
				"base_commit": "", "head": "", "plan": "", "plan_approval": "", "plan_hash": "", "plan_state": "", "report": "",
			}))
			if lead, led := body.Lead(); led {
				body.Lanes = []lane.Task{lead}
			}
			insertLanes(w, e, body.Lanes)
		case lane.PlanProposed:
			setJob(w, e, `plan = ?`, asJSON(body.Proposal))
		case lane.Planned:
			setJob(w, e, `routes = ?`, asJSON(body.Routes))
			insertLanes(w, e, body.Lanes)
			w.Exec(`UPDATE {lanes} SET state = ?, due = ? WHERE job = ? AND task = ?`, run.Succeeded, never, e.Resource, lane.LeadTask)
		case lane.Reported:
			setJob(w, e, `report = ?`, body.Report)
		case lane.BasePinned:
			setJob(w, e, `base_commit = ?`, body.Commit)
		case lane.JobRetried:
			setJob(w, e, `state = ?, report = ''`, run.Queued)
			w.Exec(`UPDATE {lanes} SET state = ?, error_code = '', error = '' WHERE job = ? AND task IN list(?)`, run.Queued, e.Resource, asJSON(body.Tasks))
		case lane.ReviewerReplaced: // a quote within a text is escaped, so only a reviewer can match
			from, to := `"person_id":"`+string(body.From)+`"`, `"person_id":"`+string(body.To)+`"`
			setJob(w, e, `plan = CASE plan_state WHEN 'pending' THEN replace(plan, ?, ?) ELSE plan END`, from, to)
			w.Exec(`UPDATE {lanes} SET spec = replace(spec, ?, ?) WHERE job = ? AND state <> ?`, from, to, e.Resource, run.Succeeded)
		case lane.HostRetired:
			w.Insert("{retired}", projector.Row{"host": e.Resource})
		case lane.Degraded:
			w.Insert("{drops}", projector.Row{"job": e.Resource, "position": e.Position, "record": asJSON(body)})
		case lane.JobSucceeded:
			ends(run.Succeeded)
		case lane.JobFailed:
			ends(run.Failed)
		case lane.JobCancelled:
			ends(run.Cancelled)
		default:
			applyToLane(w, e)
		}
		setVersion(w, e, "{jobs}")
		return nil
	},
}

const never int64 = math.MaxInt64

func setJob(w *projector.Writer, e projector.Event, columns string, values ...any) {
	w.Exec(`UPDATE {jobs} SET `+columns+` WHERE resource = ?`, append(values, e.Resource)...)
}

func insertLanes(w *projector.Writer, e projector.Event, lanes []lane.Task) {
	for i, t := range lanes {
		prompt := t.Prompt
		t.Prompt = ""
		w.Insert("{lanes}", projector.Row{
			"job": e.Resource, "task": t.ID, "place": i, "position": e.Position, "spec": asJSON(t), "prompt": prompt, "state": run.Queued, "tier": t.Tier, "due": never,
			"role": "", "offered": "", "attempts": 0, "site": "", "run": "", "receipt": "", "gist": "", "error_code": "", "error": "",
			"host": "", "work": "", "work_gist": "", "conflict": "", "feedback": "", "merged": "",
		})
	}
}

// withoutOutput returns the results of checks as a list of jobs gives them.
func withoutOutput(checks []lane.CheckResult) (results []lane.CheckResult) {
	for _, c := range checks {
		c.Output = ""
		results = append(results, c)
	}
	return results
}

// A job that has begun waits when some lane waits for a person and no other can move.
const followLanes = `UPDATE {jobs} SET state = CASE
	WHEN EXISTS (SELECT 1 FROM {lanes} WHERE job = resource AND (state = 'running' OR offered <> '')) THEN 'running'
	WHEN EXISTS (SELECT 1 FROM {lanes} WHERE job = resource AND state = 'waiting') THEN 'waiting' ELSE 'running' END
	WHERE resource = ? AND state IN ('queued', 'running', 'waiting') AND EXISTS (SELECT 1 FROM {lanes} WHERE job = resource AND attempts > 0)`

func applyToLane(w *projector.Writer, e projector.Event) {
	set := func(task lane.TaskID, columns string, values ...any) {
		w.Exec(`UPDATE {lanes} SET `+columns+` WHERE job = ? AND task = ?`, append(values, e.Resource, task)...)
	}
	becomes := func(task lane.TaskID, state run.State, offered lane.HostID, due int64) {
		set(task, `state = ?, offered = ?, due = ?`, state, offered, due)
		w.Exec(followLanes, e.Resource)
	}
	switch body := e.Body.(type) {
	case lane.Queued:
		set(body.Task, `role = ?, host = ?, feedback = coalesce(nullif(?, ''), feedback), error_code = '', error = ''`, body.Role, body.Host, body.Feedback)
		becomes(body.Task, run.Queued, body.Host, map[bool]int64{false: never}[body.Host == lane.RuntimeID])
	case lane.Leased:
		due, id := body.Until.UnixMicro(), run.ID("")
		if body.Run != nil {
			due, id = 0, body.Run.ID
		}
		set(body.Task, `attempts = attempts + ?, site = '', run = ?`, map[bool]int{true: 1}[body.Role.Attempts()], id)
		becomes(body.Task, run.Running, "", due)
	case lane.Renewed:
		set(body.Task, `due = ?, site = coalesce(nullif(?, ''), site)`, body.Until.UnixMicro(), body.Where)
	case lane.Escalated:
		set(body.Task, `tier = ?`, body.To)
	case lane.ReceiptAccepted:
		gist := lane.Receipt{Hash: body.Hash, Handoff: lane.Handoff{Schema: body.Schema, Task: body.Task, Tier: body.Tier, Status: body.Status, Summary: body.Summary}}
		set(body.Task, `receipt = ?, gist = ?`, asJSON(body.Receipt), asJSON(gist))
		if work := body.Work; work.Conflict != nil { // the lane keeps its last commit that had none
			set(body.Task, `conflict = ?`, asJSON(work.Conflict))
		} else {
			brief := lane.Delivery{Revision: work.Revision, Diff: work.Diff, Checks: withoutOutput(work.Checks)}
			set(body.Task, `work = ?, work_gist = ?, conflict = ''`, asJSON(work), asJSON(brief))
		}
	case lane.Merged:
		set(body.Task, `merged = ?`, body.Commit)
		setJob(w, e, `head = ?`, asJSON(body.MergeResult))
	case lane.MergeRefused:
		set(body.Task, `conflict = ?`, asJSON(body.Conflict))
	case lane.Reviewed:
		w.Insert("{reviews}", projector.Row{"job": e.Resource, "task": body.Task, "position": e.Position, "record": asJSON(body)})
	case lane.Asked:
		if body.Kind != approval.ToolUse { // its agent goes on running
			becomes(body.Task, run.Waiting, "", body.Expires.UnixMicro())
		}
		if body.Kind == approval.Plan {
			setJob(w, e, `plan_approval = ?, plan_hash = ?, plan_state = ?`, body.ID, body.Hash, approval.Pending)
		}
		w.Insert("{pending}", projector.Row{"job": e.Resource, "task": body.Task, "id": body.ID, "position": e.Position})
	case lane.Answered:
		w.Exec(`DELETE FROM {pending} WHERE job = ? AND id = ?`, e.Resource, body.ID)
		w.Exec(`UPDATE {jobs} SET plan_state = ? WHERE resource = ? AND plan_approval = ?`, body.State, e.Resource, body.ID)
	case lane.Succeeded:
		becomes(body.Task, run.Succeeded, "", never)
	case lane.Failed:
		set(body.Task, `error_code = ?, error = ?`, body.Code, body.Detail)
		becomes(body.Task, run.Failed, "", never)
	case lane.Cancelled:
		set(body.Task, `error = ?`, body.Reason)
		becomes(body.Task, run.Cancelled, "", never)
	}
}
