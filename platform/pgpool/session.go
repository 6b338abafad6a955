package pgpool

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
)

// ErrPooled means that a session may be shared with other clients.
var ErrPooled = errors.New("the connection goes through a pooler")

// RequireDirect finds out a pooler by the process id that it makes up.
func RequireDirect(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var pid uint32
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	if err == nil && pid != conn.PgConn().PID() {
		return ErrPooled
	}
	return err
}

func behindPooler(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	if err := RequireDirect(ctx, conn); !errors.Is(err, ErrPooled) {
		return false, err
	}
	return true, nil
}

// steerPlans readies a session for prepared statements. A plan that was made while a table was small is kept while it
// grows, so it must use an index. The planner then overprices any scan that it cannot avoid, and must not compile it.
// No query is long enough to repay starting workers, either.
func steerPlans(ctx context.Context, conn *pgx.Conn, more []string) error {
	if err := RequireDirect(ctx, conn); err != nil { // the address may have been given to a pooler since the start
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, "SET "+strings.Join(append([]string{"enable_seqscan = off", "jit = off", "max_parallel_workers_per_gather = 0"}, more...), "; SET "))
	return err
}
