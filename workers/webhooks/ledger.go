package webhooks

import (
	"context"
	"time"

	"docket/domain/delivery"
	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/workers/loop"
)

// How far each subscription has come is no read model, as it cannot be worked out from the log, and no event, as
// a subscription to everything would then feed itself. Until held_until, a row is its holder's, or waits out a failure.
const createLedger = `CREATE TABLE IF NOT EXISTS docket_deliveries (id TEXT PRIMARY KEY, position TEXT NOT NULL, holder TEXT NOT NULL,
	held_until BIGINT NOT NULL, failures BIGINT NOT NULL, failed_event TEXT NOT NULL, error TEXT NOT NULL)`

// Progress is how a subscription stands.
type Progress struct {
	Position    eventstore.Position `json:"position" doc:"It has been sent all that it wants up to here."`
	Failures    int                 `json:"failures" doc:"In a row."`
	FailedEvent string              `json:"failed_event,omitempty" doc:"The id of the event that it cannot get past."`
	Error       string              `json:"error,omitempty"`

	holder string
	until  time.Time
}

// A Ledger is every subscription's progress.
type Ledger map[delivery.ID]Progress

// ReadLedger returns the ledger that a database holds.
func ReadLedger(ctx context.Context, q sqldb.Querier) (Ledger, error) {
	rows := Ledger{}
	err := q.Query(ctx, `SELECT id, position, holder, held_until, failures, failed_event, error FROM docket_deliveries`, nil, func(row sqldb.Row) error {
		var (
			id    delivery.ID
			p     Progress
			until int64
		)
		err := row.Scan(&id, &p.Position, &p.holder, &until, &p.Failures, &p.FailedEvent, &p.Error)
		p.until = time.UnixMicro(until)
		rows[id] = p
		return err
	})
	return rows, err
}

// Furthest returns the latest position that any subscription has passed.
func (l Ledger) Furthest() eventstore.Position {
	furthest := eventstore.Start
	for _, p := range l {
		furthest = max(furthest, p.Position)
	}
	return furthest
}

// Rewind takes back to a log's head the subscriptions that are past it, which would skip its next events.
func (l Ledger) Rewind(head eventstore.Position) {
	for id, p := range l {
		if p.Position > head {
			l[id] = Progress{Position: head, until: time.UnixMicro(0)}
		}
	}
}

// Save makes this the ledger of a database on which nothing is being sent, and creates its table if need be.
func (l Ledger) Save(ctx context.Context, db sqldb.DB, tx sqldb.Tx) error {
	if err := tx.Exec(ctx, sqldb.Statement{SQL: createLedger}); err != nil {
		return err
	}
	statements := []sqldb.Statement{{SQL: `DELETE FROM docket_deliveries`}}
	for id, p := range l {
		statements = append(statements, sqldb.Statement{SQL: db.Translate(insertProgress), Args: p.columns(id)})
	}
	return tx.Exec(ctx, statements...)
}

const insertProgress = `INSERT INTO docket_deliveries (id, position, holder, held_until, failures, failed_event, error) VALUES (?, ?, ?, ?, ?, ?, ?)`

func (p Progress) columns(id delivery.ID) []any {
	return []any{id, p.Position, p.holder, p.until.UnixMicro(), p.Failures, p.FailedEvent, p.Error}
}

// swap replaces a row only if it is still as it was seen, which is what keeps two nodes from sending at once.
func swap(ctx context.Context, db sqldb.DB, id delivery.ID, seen, next Progress) error {
	swapped := false
	err := db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Query(ctx, db.Translate(insertProgress+` ON CONFLICT (id) DO UPDATE
			SET position = excluded.position, holder = excluded.holder, held_until = excluded.held_until,
				failures = excluded.failures, failed_event = excluded.failed_event, error = excluded.error
			WHERE docket_deliveries.holder = ? AND docket_deliveries.held_until = ? RETURNING id`),
			append(next.columns(id), seen.holder, seen.until.UnixMicro()),
			func(sqldb.Row) error { swapped = true; return nil })
	})
	if err == nil && !swapped {
		return loop.ErrLeaseLost
	}
	return eventstore.Unavailable(err)
}
