package postgres

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"docket/eventstore"
)

const (
	poolSize       = 8
	connectTimeout = 2 * time.Second
)

// LimitIdleTransaction is the first statement of every transaction that locks a shared row.
// It has the server end the transaction if this process freezes, so that other nodes go on.
const LimitIdleTransaction = `SET LOCAL idle_in_transaction_session_timeout = '3s'`

// Connect opens a pool that keeps no state in its sessions, so it works behind a transaction pooler.
// The URL's own pool_max_conns, connect_timeout and default_query_exec_mode take precedence.
func Connect(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	if !strings.Contains(url, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	return pool, nil
}

// schemaLock is the advisory lock under which nodes create tables: "docket" in ASCII.
const schemaLock = 0x646f636b6574

// Exclusively runs a change of schema while no other node runs one. The lock belongs to a
// transaction, not a session, and waiting for it holds no connection.
func Exclusively(ctx context.Context, pool *pgxpool.Pool, change func() error) error {
	for {
		var locked bool
		err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, int64(schemaLock)).Scan(&locked); err != nil || !locked {
				return err
			}
			return change()
		})
		if err != nil || locked {
			return err
		}
		if !eventstore.Sleep(ctx, 50*time.Millisecond) {
			return ctx.Err()
		}
	}
}
