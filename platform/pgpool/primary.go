package pgpool

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"docket/platform/wait"
)

// ErrReadOnly means that a server is a standby, or has been made read-only. Docket does not even read
// from one, as it may lack an acknowledged event.
var ErrReadOnly = errors.New("the database is read-only, so it is not the primary")

const (
	// IsReadOnly is SQL for what to tell LeaveIfReadOnly.
	IsReadOnly = `current_setting('transaction_read_only')::boolean`
	// primaryCheckEvery bounds how long a pool stays with a server that has turned read-only.
	primaryCheckEvery = time.Second
)

// requirePrimary has a new connection pass over a read-only server, and go on to the URL's next host.
func requirePrimary(ctx context.Context, conn *pgconn.PgConn) error {
	// A pooler lets a client in at once and then queues it, so the reply gets as long as any query.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return ErrReadOnly
	}
	return err
}

// LeaveIfReadOnly drops every connection once one has found its server to be read-only. They can outlast its being
// the primary: behind a pooler, or if it is made read-only without a restart.
func (p *Pool) LeaveIfReadOnly(readOnly bool) error {
	if !readOnly {
		return nil
	}
	p.Reset()
	return ErrReadOnly
}

// CheckPrimary returns an error unless the pool leads to a server that takes writes.
func (p *Pool) CheckPrimary(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var readOnly bool
	if err := p.QueryRow(ctx, `SELECT `+IsReadOnly).Scan(&readOnly); err != nil {
		return err
	}
	return p.LeaveIfReadOnly(readOnly)
}

func (p *Pool) watchPrimary(ctx context.Context) {
	for lacking := false; wait.Sleep(ctx, primaryCheckEvery); {
		switch err := p.CheckPrimary(ctx); {
		case errors.Is(err, ErrReadOnly) && !lacking:
			lacking = true
			slog.ErrorContext(ctx, "PostgreSQL has no primary at --db; requests fail until it has", "error", err)
		case err == nil && lacking:
			lacking = false
			slog.InfoContext(ctx, "PostgreSQL has a primary again")
		}
	}
}

// ErrMayNotCreate means that a database which answers is still of no use.
var ErrMayNotCreate = errors.New("the user may not create tables")

// CheckMayCreate finds out, without writing, whether Docket could keep its tables here.
func (p *Pool) CheckMayCreate(ctx context.Context) error {
	var mayCreate bool
	err := p.QueryRow(ctx, `SELECT coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)`).Scan(&mayCreate)
	if err == nil && !mayCreate {
		return ErrMayNotCreate
	}
	return err
}
