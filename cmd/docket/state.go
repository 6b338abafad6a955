package main

import (
	"context"
	"log/slog"

	"github.com/google/uuid"

	"docket/commands"
	"docket/domain/restore"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/workers/webhooks"
)

// state is the little that is neither in the log nor can be worked out from it. So it is kept apart from all that
// an operator may delete to have it rebuilt. A restore must leave the log exactly as it was, so its pause is here.
type state struct {
	// restoredAt is the version that the deployment's stream had when work was last held for an admin, or 0.
	restoredAt int64
	deliveries webhooks.Ledger
	backup     commands.Backup
}

const createBackup = `CREATE TABLE IF NOT EXISTS docket_backup (restore TEXT NOT NULL, last TEXT NOT NULL)`

// backupEndingAt makes all tokens and approvals up to a position wait to be confirmed.
func backupEndingAt(end eventstore.Position) commands.Backup {
	return commands.Backup{Restore: restore.ID(uuid.NewString()), End: end}
}

const unconfirmedNotice = "No earlier token works, and no approval can be given, until an admin confirms it: see docket restored list.\n" +
	"The next start writes a new admin.token for that, unless DOCKET_ADMIN_TOKEN is set.\n"

func readState(ctx context.Context, q sqldb.Querier) (st state, err error) {
	err = q.Query(ctx, `SELECT version FROM docket_restored`, nil, func(row sqldb.Row) error { return row.Scan(&st.restoredAt) })
	if err == nil {
		st.deliveries, err = webhooks.ReadLedger(ctx, q)
	}
	if err != nil {
		return st, err
	}
	err = q.Query(ctx, `SELECT restore, last FROM docket_backup`, nil, func(row sqldb.Row) error { return row.Scan(&st.backup.Restore, &st.backup.End) })
	if disk.TableMissing(err) { // an earlier release saved this state
		err = nil
	}
	return st, err
}

func (st state) save(ctx context.Context, db sqldb.DB) error {
	return db.Alter(ctx, func(tx sqldb.Tx) error {
		if err := st.deliveries.Save(ctx, db, tx); err != nil {
			return err
		}
		if err := tx.Exec(ctx, sqldb.Statement{SQL: `CREATE TABLE IF NOT EXISTS docket_restored (version BIGINT NOT NULL)`}, sqldb.Statement{SQL: createBackup}); err != nil {
			return err
		}
		return tx.Exec(ctx, sqldb.Statement{SQL: `DELETE FROM docket_restored`}, sqldb.Statement{SQL: `DELETE FROM docket_backup`},
			sqldb.Statement{SQL: db.Translate(`INSERT INTO docket_backup (restore, last) VALUES (?, ?)`), Args: []any{st.backup.Restore, st.backup.End}},
			sqldb.Statement{SQL: db.Translate(`INSERT INTO docket_restored (version) VALUES (?)`), Args: []any{st.restoredAt}})
	})
}

// heldState is a state in which nothing goes on until an admin resumes it. A log that is yet to be founded has nothing to hold.
func heldState(ctx context.Context, log eventstore.Log) (st state, err error) {
	st.restoredAt, err = commands.New(log, nil).DeploymentVersion(ctx)
	return st, err
}

// prepareState sees to it that a database holds the state. If that has been lost, so may a pause have been, and every
// webhook would be sent again, so work is held.
func (s *settings) prepareState(ctx context.Context, db sqldb.DB, log eventstore.Log) (state, error) {
	// The log is read first. Another node that founds it has made its state by then.
	held, err := heldState(ctx, log)
	if err != nil {
		return held, err
	}
	st, err := readState(ctx, db)
	if !disk.TableMissing(err) {
		return st, err
	}
	if st, found, err := s.stateInSealFile(ctx); err != nil {
		return st, err
	} else if found {
		return st, st.save(ctx, db)
	}
	if held.restoredAt > 0 {
		slog.ErrorContext(ctx, "the webhooks' checkpoints and the record of any restore are gone, so runs and webhooks are paused; "+
			"after docket work resume, a subscription with no checkpoint is sent everything again", "from", s.nameOf(statePart))
	}
	if held.deliveries, err = webhooks.ReadLedger(ctx, db); err != nil && !disk.TableMissing(err) {
		return held, err
	}
	return held, held.save(ctx, db)
}

// stateInSealFile reads the state of a data folder from before state.db, which has it in seal.db.
func (s *settings) stateInSealFile(ctx context.Context) (st state, found bool, err error) {
	if s.DB != "" {
		return st, false, nil
	}
	err = sqldb.PeekSQLite(s.pathOf(sealPart), func(q sqldb.Querier) (err error) {
		st, err = readState(ctx, q)
		found = err == nil
		return err
	})
	if disk.Damaged(err) {
		err = nil
	}
	return st, found, err
}

// dropStateFromSealFile follows the move to state.db. A copy that was left would be believed if that file were lost.
func dropStateFromSealFile(ctx context.Context, db sqldb.DB) error {
	return db.Alter(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, sqldb.Statement{SQL: `DROP TABLE IF EXISTS docket_restored`}, sqldb.Statement{SQL: `DROP TABLE IF EXISTS docket_deliveries`})
	})
}
