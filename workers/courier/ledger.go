package courier

import (
	"context"
	"errors"
	"time"

	"docket/domain/delivery"
	"docket/eventstore"
	"docket/eventstore/sqldb"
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

type ledger struct{ db sqldb.DB }

func (l ledger) all(ctx context.Context) (map[delivery.ID]Progress, error) {
	rows := map[delivery.ID]Progress{}
	err := l.db.Query(ctx, `SELECT id, position, holder, held_until, failures, failed_event, error FROM docket_deliveries`, nil, func(row sqldb.Row) error {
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
	return rows, eventstore.Unavailable(err)
}

var errTaken = errors.New("another node has the subscription")

// swap replaces a row only if it is still as it was seen, which is what keeps two nodes from sending at once.
func (l ledger) swap(ctx context.Context, id delivery.ID, seen, next Progress) error {
	swapped := false
	err := l.db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Query(ctx, l.db.Translate(`INSERT INTO docket_deliveries VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
			SET position = excluded.position, holder = excluded.holder, held_until = excluded.held_until,
				failures = excluded.failures, failed_event = excluded.failed_event, error = excluded.error
			WHERE docket_deliveries.holder = ? AND docket_deliveries.held_until = ? RETURNING id`),
			[]any{id, next.Position, next.holder, next.until.UnixMicro(), next.Failures, next.FailedEvent, next.Error, seen.holder, seen.until.UnixMicro()},
			func(sqldb.Row) error { swapped = true; return nil })
	})
	if err == nil && !swapped {
		return errTaken
	}
	return err
}
