package pgpool

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"docket/platform/wait"
)

// stallLimit is how long a node may keep the server waiting inside a transaction.
const stallLimit = `'3s'`

// LimitIdleTransaction is the first statement of every transaction.
// It has the server end the transaction if this process freezes, so that other nodes go on.
const LimitIdleTransaction = `SET LOCAL idle_in_transaction_session_timeout = ` + stallLimit

// BeginWrite starts a transaction whose statements see what was committed while they waited for a lock.
const BeginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED; ` + LimitIdleTransaction

const evictEvery = 2 * time.Second

// evictStalled ends the transactions of nodes that stopped halfway through sending a batch.
// The server counts those as active, not idle, and would let them keep their locks for ever.
func (p *Pool) evictStalled(ctx context.Context) {
	for wait.Sleep(ctx, evictEvery) {
		attempt, cancel := context.WithTimeout(ctx, answerTimeout)
		ended, err := p.Exec(attempt, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE datname = current_database() AND usename = current_user AND application_name = $1
			AND backend_xid IS NOT NULL AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
			AND query_start < now() - interval `+stallLimit, p.Config().ConnConfig.RuntimeParams["application_name"])
		cancel()
		if err != nil {
			slog.DebugContext(ctx, "could not look for stalled transactions", "error", err)
		} else if ended.RowsAffected() > 0 {
			slog.WarnContext(ctx, "ended the transaction of a node that had stalled while it held locks")
		}
	}
}

// schemaLock is the advisory lock under which nodes create tables: "docket" in ASCII.
const schemaLock = 0x646f636b6574

// A Beginner is a pool or one connection.
type Beginner interface {
	BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error)
}

// Exclusively runs a change of schema while no other node runs one. The lock belongs to the change's own
// transaction, so one connection is enough, and waiting for the lock holds none.
func Exclusively(ctx context.Context, db Beginner, change func(pgx.Tx) error) error {
	for {
		var locked bool
		err := pgx.BeginTxFunc(ctx, db, pgx.TxOptions{BeginQuery: BeginWrite}, func(tx pgx.Tx) error {
			if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, int64(schemaLock)).Scan(&locked); err != nil || !locked {
				return err
			}
			return change(tx)
		})
		if err != nil || locked {
			return err
		}
		if !wait.Sleep(ctx, 50*time.Millisecond) {
			return ctx.Err()
		}
	}
}
