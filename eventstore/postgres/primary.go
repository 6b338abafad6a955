package postgres

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"docket/eventstore"
)

// ErrReadOnly means that a server is a standby, or has been made read-only. Docket does not even read
// from one, as it may lack an acknowledged event.
var ErrReadOnly = errors.New("the database is read-only, so it is not the primary")

const (
	isReadOnly = `current_setting('transaction_read_only')::boolean`
	// primaryCheckEvery bounds how long a pool stays with a server that has turned read-only.
	primaryCheckEvery = time.Second
)

// requirePrimary has a new connection pass over a read-only server, and go on to the URL's next host.
func requirePrimary(ctx context.Context, conn *pgconn.PgConn) error {
	// A pooler lets a client in at once and then queues it, so the reply gets as long as any query.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), eventstore.Timeout)
	defer cancel()
	err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return ErrReadOnly
	}
	return err
}

// leaveIfReadOnly drops every connection once one has found its server to be read-only. They can outlast its being
// the primary: behind a pooler, or if it is made read-only without a restart.
func (p *Pool) leaveIfReadOnly(readOnly bool) error {
	if !readOnly {
		return nil
	}
	p.Reset()
	return ErrReadOnly
}

// CheckPrimary returns an error unless the pool leads to a server that takes writes.
func (p *Pool) CheckPrimary(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	var readOnly bool
	if err := p.QueryRow(ctx, `SELECT `+isReadOnly).Scan(&readOnly); err != nil {
		return err
	}
	return p.leaveIfReadOnly(readOnly)
}

func (p *Pool) watchPrimary(ctx context.Context) {
	for lacking := false; eventstore.Sleep(ctx, primaryCheckEvery); {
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
