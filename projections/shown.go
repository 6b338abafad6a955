package projections

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/eventstore"
	"docket/platform/sqldb"
)

// shownLife is how long a reading is remembered. No agent drafts from an older one.
const shownLife = 90 * 24 * time.Hour

// Shown remembers at which version of its document each token last read each folio. An outside agent has no run to
// record that in, and MCP no session. It is no projection, as reading is no event, so a rebuild leaves it alone.
type Shown struct{ db sqldb.DB }

func openShown(ctx context.Context, db sqldb.DB) (Shown, error) {
	return Shown{db}, db.Alter(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx,
			sqldb.Statement{SQL: db.Translate(`CREATE TABLE IF NOT EXISTS docket_shown
				(token TEXT NOT NULL, folio TEXT NOT NULL, version BIGINT NOT NULL, time BIGINT NOT NULL, PRIMARY KEY (token, folio))`)},
			sqldb.Statement{SQL: `CREATE INDEX IF NOT EXISTS docket_shown_time ON docket_shown (time)`},
		)
	})
}

// Note records that a token has just been given some folios, each at a version of its document.
func (s Shown) Note(ctx context.Context, token access.TokenID, versions map[folio.ID]int64) error {
	if len(versions) == 0 {
		return nil
	}
	now, rows := time.Now(), make([][2]any, 0, len(versions))
	for id, version := range versions {
		rows = append(rows, [2]any{id, version})
	}
	// Rows are written in order, or two reads at once could deadlock.
	const upsert = `INSERT INTO docket_shown (token, folio, version, time)
		SELECT ?, value->>0, CAST(value->>1 AS BIGINT), CAST(? AS BIGINT) FROM rows(?) WHERE true ORDER BY 2
		ON CONFLICT (token, folio) DO UPDATE SET version = excluded.version, time = excluded.time`
	return eventstore.Unavailable(s.db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx,
			sqldb.Statement{SQL: s.db.Translate(upsert), Args: []any{token, now.UnixMicro(), asJSON(rows)}},
			sqldb.Statement{SQL: s.db.Translate(`DELETE FROM docket_shown WHERE time < ?`), Args: []any{now.Add(-shownLife).UnixMicro()}},
		)
	}))
}

// Version returns the document's version when a token last read a folio, or 0 if it has not.
func (s Shown) Version(ctx context.Context, token access.TokenID, id folio.ID) (version int64, _ error) {
	err := s.db.Query(ctx, s.db.Translate(`SELECT version FROM docket_shown WHERE token = ? AND folio = ?`), []any{token, id},
		func(row sqldb.Row) error { return row.Scan(&version) })
	return version, eventstore.Unavailable(err)
}
