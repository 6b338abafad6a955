package postgres

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"docket/eventstore"
	"docket/platform/pgpool"
	"docket/platform/wait"
)

const (
	channel = "docket_log"
	// announceInterval is the least time between one node's notifications.
	announceInterval = 20 * time.Millisecond
	// listenerCheck is how long a listener trusts a silent connection.
	listenerCheck = 15 * time.Second
)

// announce tells other nodes of commits. NOTIFY takes a server-wide lock, so it runs outside the
// commit, and one notification stands for however many commits came since the last.
func (b *backend) announce(ctx context.Context) {
	for wait.Sleep(ctx, announceInterval) {
		select {
		case <-b.committed:
			attempt, cancel := context.WithTimeout(ctx, eventstore.Timeout)
			if _, err := b.pool.Exec(attempt, `SELECT pg_notify($1, $2)`, channel, b.node); err != nil {
				slog.DebugContext(ctx, "other nodes were not notified and will poll", "error", err)
			}
			cancel()
		case <-ctx.Done():
		}
	}
}

func (b *backend) Watch(ctx context.Context, hint func()) {
	for {
		err := b.listen(ctx, hint)
		if errors.Is(err, pgpool.ErrPooled) {
			slog.InfoContext(ctx, "PostgreSQL is behind a pooler, so this node polls for other nodes' events")
			<-ctx.Done()
		}
		if !wait.Sleep(ctx, time.Second) {
			return
		}
		slog.DebugContext(ctx, "listening for other nodes again", "error", err)
	}
}

func (b *backend) listen(ctx context.Context, hint func()) error {
	conn, err := pgx.ConnectConfig(ctx, b.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// Behind a pooler LISTEN would stay on a shared session, whose notifications would go to other clients.
	if err := pgpool.RequireDirect(ctx, conn); err != nil {
		return err
	}
	for {
		// Saying LISTEN again is harmless, and finds out a connection that has died in silence.
		check, cancel := context.WithTimeout(ctx, listenerCheck)
		if _, err := conn.Exec(check, `LISTEN `+channel); err != nil {
			cancel()
			return err
		}
		for {
			notification, err := conn.WaitForNotification(check)
			if err != nil {
				break
			}
			if notification.Payload != b.node {
				hint()
			}
		}
		cancel()
	}
}
