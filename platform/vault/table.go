// Package vault keeps values encrypted in a table, under a key that is kept in a file.
package vault

import (
	"context"
	"time"

	"docket/platform/sqldb"
)

// Boxes are a table's rows, by id.
type Boxes map[string]Box

// Prepare makes the table, if need be.
func Prepare(ctx context.Context, db sqldb.DB) error {
	return db.Alter(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, sqldb.Statement{
			SQL: `CREATE TABLE IF NOT EXISTS docket_secrets (id TEXT PRIMARY KEY, key_id TEXT NOT NULL, made_at BIGINT NOT NULL, sealed TEXT NOT NULL)`,
		})
	})
}

// Read returns every box.
func Read(ctx context.Context, q sqldb.Querier) (Boxes, error) {
	boxes := Boxes{}
	err := q.Query(ctx, `SELECT id, key_id, made_at, sealed FROM docket_secrets`, nil, func(row sqldb.Row) error {
		var (
			id   string
			b    Box
			made int64
		)
		err := row.Scan(&id, &b.KeyID, &made, &b.sealed)
		b.Made = time.UnixMicro(made)
		boxes[id] = b
		return err
	})
	return boxes, err
}

// Put adds a box, under an id that no other has.
func Put(ctx context.Context, db sqldb.DB, id string, b Box) error {
	return db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, sqldb.Statement{
			SQL:  db.Translate(`INSERT INTO docket_secrets (id, key_id, made_at, sealed) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`),
			Args: []any{id, b.KeyID, b.Made.UnixMicro(), b.sealed},
		})
	})
}

// Delete removes a box, if it is there.
func Delete(ctx context.Context, db sqldb.DB, id string) error {
	return db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, sqldb.Statement{SQL: db.Translate(`DELETE FROM docket_secrets WHERE id = ?`), Args: []any{id}})
	})
}
