package projections

import (
	"context"
	"time"

	"docket/domain/lane"
	"docket/eventstore"
	"docket/platform/sqldb"
)

// outputLife is how long an attempt's output is kept after it last grew.
const outputLife = 30 * 24 * time.Hour

// outputs keeps the end of each attempt's output, where every node can read it. It is no projection, as output is no
// event, so a rebuild leaves it alone.
type outputs struct{ db sqldb.DB }

func openOutputs(ctx context.Context, db sqldb.DB) (outputs, error) {
	return outputs{db}, db.Alter(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx,
			sqldb.Statement{SQL: db.Translate(`CREATE TABLE IF NOT EXISTS docket_outputs
				(job TEXT NOT NULL, lease TEXT NOT NULL, time BIGINT NOT NULL, start BIGINT NOT NULL, size BIGINT NOT NULL, tail TEXT NOT NULL, PRIMARY KEY (job, lease))`)},
			sqldb.Statement{SQL: `CREATE INDEX IF NOT EXISTS docket_outputs_time ON docket_outputs (time)`},
		)
	})
}

// KeepOutput implements the commands' directory. A request that was overtaken changes nothing.
func (o outputs) KeepOutput(ctx context.Context, job lane.JobID, lease lane.Lease, tail lane.Tail) error {
	const upsert = `INSERT INTO docket_outputs (job, lease, time, start, size, tail) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (job, lease) DO UPDATE SET time = excluded.time, start = excluded.start, size = excluded.size, tail = excluded.tail
		WHERE excluded.size >= docket_outputs.size`
	now := time.Now()
	return eventstore.Unavailable(o.db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx,
			sqldb.Statement{SQL: o.db.Translate(upsert), Args: []any{job, lease, now.UnixMicro(), tail.Offset, tail.End(), tail.Text}},
			sqldb.Statement{SQL: o.db.Translate(`DELETE FROM docket_outputs WHERE time < ?`), Args: []any{now.Add(-outputLife).UnixMicro()}},
		)
	}))
}

// KeptOutput implements the commands' directory.
func (o outputs) KeptOutput(ctx context.Context, job lane.JobID, lease lane.Lease) (tail lane.Tail, _ error) {
	err := o.db.Query(ctx, o.db.Translate(`SELECT start, tail FROM docket_outputs WHERE job = ? AND lease = ?`), []any{job, lease},
		func(row sqldb.Row) error { return row.Scan(&tail.Offset, &tail.Text) })
	return tail, eventstore.Unavailable(err)
}
