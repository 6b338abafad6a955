package projector

import (
	"context"
	"log/slog"

	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
)

// An Applied names the last event that some generation has applied.
type Applied struct {
	ID, Stream string
	Version    int64
}

// LastApplied returns the events at which a database's read models stand. It changes nothing.
func LastApplied(ctx context.Context, q sqldb.Querier) (events []Applied, err error) {
	const query = `SELECT DISTINCT event_id, stream, stream_version FROM docket_projections WHERE event_id <> '' AND role <> '` + string(retired) + `'`
	err = q.Query(ctx, query, nil, func(row sqldb.Row) error {
		var e Applied
		err := row.Scan(&e.ID, &e.Stream, &e.Version)
		events = append(events, e)
		return err
	})
	return events, err
}

// In reports whether a log holds the event.
func (e Applied) In(ctx context.Context, log eventstore.Log) (bool, error) {
	found, err := log.ReadStream(ctx, e.Stream, e.Version-1, 1)
	return len(found) > 0 && found[0].ID == e.ID, err
}

// Forget retires every read model in a database, so that the next start builds each afresh.
func Forget(ctx context.Context, db sqldb.DB) error {
	return db.Alter(ctx, func(tx sqldb.Tx) error {
		if err := tx.Exec(ctx, sqldb.Statement{SQL: db.Translate(createRegistry)}); err != nil {
			return err
		}
		return tx.Exec(ctx, sqldb.Statement{SQL: db.Translate(`UPDATE docket_projections SET role = ?`), Args: []any{retired}})
	})
}

// touchTables fails if one of a generation's tables is gone.
func (p *Projector) touchTables(ctx context.Context, generation int) error {
	for _, table := range p.tableNames(generation) {
		if err := p.db.Query(ctx, `SELECT 1 FROM `+table+` LIMIT 0`, nil, func(sqldb.Row) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// replaceIfDamaged builds the projection afresh if an error shows a generation's tables to be corrupt or gone.
func (p *Projector) replaceIfDamaged(ctx context.Context, generation int, failure error) error {
	if disk.TableMissing(failure) { // it may be a table that the projection never had
		failure = p.touchTables(ctx, generation)
	}
	if !disk.Damaged(failure) {
		return nil
	}
	return p.start(ctx, func(live map[role]record) (bool, []role) {
		damaged := []role{building}
		if live[serving].generation == generation {
			damaged = append(damaged, serving)
		} else if live[building].generation != generation {
			return false, nil // a rebuild took its tables away
		}
		slog.ErrorContext(ctx, "the read model is damaged, and will be rebuilt", "projection", p.Name, "error", failure)
		return true, damaged
	})
}
