package projections

import (
	"context"
	"fmt"
	"time"

	"docket/domain/run"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// dueTable keeps the runs that are not over, in the queues that package run puts them in.
//
// at is when a run needs a worker: 0 for now, and -1 while it is not at the front of its queue. since is from when
// it has needed one. share is the same for runs among which only age decides.
var dueTable = projector.Table{
	Name: "due",
	Columns: `run TEXT PRIMARY KEY, queue TEXT NOT NULL, position TEXT NOT NULL, bot TEXT NOT NULL, share TEXT NOT NULL,
		at BIGINT NOT NULL, since BIGINT NOT NULL, worker TEXT NOT NULL`,
	Indexes: []string{"queue, position", "at, share, position", "worker"},
}

// placeInQueue orders runs. One event can queue many, and each needs a place of its own.
func placeInQueue(e projector.Event, nth int) string { return fmt.Sprintf("%s%04x", e.Position, nth) }

func joinQueue(w *projector.Writer, e projector.Event, id run.ID, nth int) {
	w.InsertFrom("{due}", projector.Row{
		"run": id, "queue": id.Queue(), "position": placeInQueue(e, nth), "since": e.Time.UnixMicro(), "worker": "",
		"bot": projector.SQL(`bot`), "share": projector.SQL(`workspace || ' ' || owner || ' ' || kind || ' ' || bot`),
		"at": projector.SQL(`coalesce((SELECT -1 FROM {due} WHERE queue = ? LIMIT 1), 0)`, id.Queue()),
	}, `FROM {runs} WHERE resource = ?`, id)
}

func moveInQueue(w *projector.Writer, e projector.Event, move run.Move) {
	const wait = `UPDATE {due} SET at = ?, since = ?, worker = ? WHERE run = ?`
	switch id := run.ID(e.Resource); {
	case move.Rejoins:
		joinQueue(w, e, id, 0)
	case move.Leaves:
		w.Exec(`DELETE FROM {due} WHERE run = ?`, id)
		// The sum keeps the planner from going by the index on at, which would take it through every queue.
		w.Exec(`UPDATE {due} SET at = 0, since = ? WHERE run = (SELECT run FROM {due} WHERE queue = ? ORDER BY position LIMIT 1) AND at + 1 = 0`,
			e.Time.UnixMicro(), id.Queue())
	case move.Until.IsZero():
		w.Set(wait, e.Resource, 0, e.Time.UnixMicro(), "")
	default:
		w.Set(wait, e.Resource, move.Until.UnixMicro(), move.Until.UnixMicro(), move.Worker)
	}
}

// A DueQuery asks for runs that need a worker.
type DueQuery struct {
	Now time.Time
	// Each is how many are wanted of each share: one person's runs of one kind with one coworker.
	Each               int
	SkipRuns, SkipBots []string
	// Successor, if it is not empty, is the only worker left, and so need not wait for any other's lease.
	Successor string
}

// dueRuns selects JSON arrays of orders: those whose lease or approval has run out, those of a dead worker, and the
// oldest of each share. It steps through the index from one share to the next, so a long queue costs no more than a short one.
var dueRuns = `WITH RECURSIVE shares (share) AS (
		SELECT (SELECT share FROM {due} WHERE at = 0 ORDER BY share LIMIT 1)
		UNION ALL SELECT (SELECT share FROM {due} WHERE at = 0 AND share > s.share ORDER BY share LIMIT 1) FROM shares s WHERE share IS NOT NULL)
	SELECT ` + ordersWhere(`at BETWEEN 1 AND ? AND NOT bot IN list(?)`, "at") + `
	UNION ALL SELECT ` + ordersWhere(`worker > '' AND ? NOT IN ('', worker) AND NOT bot IN list(?)`, "worker") + `
	UNION ALL SELECT ` + ordersWhere(`at = 0 AND share = s.share`, "position") + ` FROM shares s
		WHERE share IS NOT NULL AND NOT (SELECT bot FROM {due} WHERE at = 0 AND share = s.share ORDER BY position LIMIT 1) IN list(?)`

func ordersWhere(condition, order string) string {
	return `(SELECT '[' || string_agg((SELECT work FROM {runs} WHERE resource = d.run), ',' ORDER BY d.position) || ']'
		FROM (SELECT run, position FROM {due} WHERE ` + condition + ` AND NOT run IN list(?) ORDER BY ` + order + ` LIMIT ?) d)`
}

// DueRuns returns runs that need a worker, each share's oldest first. One may come twice.
func (v *Views) DueRuns(ctx context.Context, q DueQuery) (due []run.Order, err error) {
	runs, bots := asJSON(q.SkipRuns), asJSON(q.SkipBots)
	args := []any{q.Now.UnixMicro(), bots, runs, q.Each, q.Successor, bots, runs, q.Each, runs, q.Each, bots}
	_, err = v.atHead(ctx, v.runs.Read, func(r projector.Reader) error {
		due = nil
		return r.Replanned().Each(dueRuns, args, func(row sqldb.Row) error {
			var orders []run.Order
			err := row.Scan(asJSON(&orders))
			due = append(due, orders...)
			return err
		})
	})
	return due, err
}

// RunBacklog counts the runs that need a worker, and says since when the oldest has.
func (v *Views) RunBacklog(ctx context.Context, now time.Time) (waiting int, since time.Time, err error) {
	err = v.eachRow(ctx, v.runs, `SELECT count(*), coalesce(min(since), 0) FROM {due} WHERE at BETWEEN 0 AND ?`, []any{now.UnixMicro()},
		func(row sqldb.Row) error { return row.Scan(&waiting, (*micros)(&since)) })
	return waiting, since, err
}
