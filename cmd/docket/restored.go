package main

import (
	"context"

	"docket/commands"
	"docket/eventstore"
	"docket/eventstore/sqldb"
)

// That a log was restored is kept beside the seal, and not in the log, which a restore must leave exactly as it was.
const createRestored = `CREATE TABLE IF NOT EXISTS docket_restored (version BIGINT NOT NULL)`

func noteRestore(ctx context.Context, db sqldb.DB, log eventstore.Log) error {
	version, err := commands.New(log, nil).DeploymentVersion(ctx)
	if err != nil {
		return err
	}
	return db.Alter(ctx, func(tx sqldb.Tx) error {
		if err := tx.Exec(ctx, sqldb.Statement{SQL: createRestored}); err != nil {
			return err
		}
		return tx.Exec(ctx, sqldb.Statement{SQL: `DELETE FROM docket_restored`},
			sqldb.Statement{SQL: db.Translate(`INSERT INTO docket_restored VALUES (?)`), Args: []any{version}})
	})
}

// restoredAt returns what noteRestore noted, or 0.
func restoredAt(ctx context.Context, db sqldb.DB) (version int64, err error) {
	if err := db.Alter(ctx, func(tx sqldb.Tx) error { return tx.Exec(ctx, sqldb.Statement{SQL: createRestored}) }); err != nil {
		return 0, err
	}
	err = db.Query(ctx, `SELECT version FROM docket_restored`, nil, func(row sqldb.Row) error { return row.Scan(&version) })
	return version, err
}
