// Package pgpool keeps connections to PostgreSQL through restarts, failovers, poolers and silent networks.
package pgpool

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	poolSize       = 8
	connectTimeout = 2 * time.Second
	// answerTimeout is how long the server may take over one of the pool's own queries.
	answerTimeout = 5 * time.Second
	// trustedIdle is how long a connection may rest and still be used without a ping.
	trustedIdle = time.Second
)

// A Pool prepares its statements, unless it is behind a pooler: there it keeps no state in its sessions.
// It connects only to the primary, among the hosts that its URL names. While that server is silent it fails at once, and it recovers by itself.
type Pool struct {
	*pgxpool.Pool
	stop    context.CancelFunc
	keepers sync.WaitGroup
}

// Connect opens a pool. The URL's own pool_max_conns, connect_timeout, application_name and
// default_query_exec_mode take precedence. planning sets more of the planner's settings for prepared statements.
func Connect(ctx context.Context, url string, planning ...string) (*Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "docket")
	conn.ValidateConnect = requirePrimary
	pooled, err := behindPooler(ctx, conn)
	switch {
	case err != nil:
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	case strings.Contains(url, "default_query_exec_mode"):
	case pooled:
		conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	default:
		config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error { return steerPlans(ctx, conn, planning) }
	}

	keeping, stop := context.WithCancel(context.WithoutCancel(ctx))
	p, opened := &Pool{stop: stop}, make(chan struct{})
	defer close(opened)
	servers := &links{config: conn.Config.Copy(), byAddress: map[string]*link{}, watch: func(l *link, forgotten func() bool) {
		p.keepers.Go(func() {
			<-opened // a pool with pool_min_conns dials before it is returned
			l.watch(keeping, p.Reset, forgotten)
		})
	}}
	conn.DialFunc = servers.dial
	// The pool replaces a connection that fails its ping, so no request pays for a restart of the server.
	config.ShouldPing = func(_ context.Context, c pgxpool.ShouldPingParams) bool {
		return c.IdleDuration > trustedIdle || hungUp(c.Conn.PgConn().Conn())
	}
	if p.Pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		stop()
		return nil, err
	}
	p.keepers.Go(func() { p.watchPrimary(keeping) })
	p.keepers.Go(func() { p.evictStalled(keeping) })
	return p, nil
}

// Close waits for the connections in use. The watch outlasts them, so that a silent server cannot hold it up.
func (p *Pool) Close() {
	p.Pool.Close()
	p.stop()
	p.keepers.Wait()
}
