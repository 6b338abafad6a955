package pgtest

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Proxy on loopback stands for the network between a client and its database.
type Proxy struct {
	URL string // the database, through the proxy

	// era is odd during a silence. A connection carries bytes only in the era in which it was made.
	era    atomic.Int64
	target atomic.Pointer[string]
}

// NewProxy forwards to a database until the test ends.
func NewProxy(t testing.TB, database string) *Proxy {
	t.Helper()
	server, err := pgconn.ParseConfig(database)
	need(t, err)
	u, err := url.Parse(database)
	need(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	need(t, err)
	u.Host = listener.Addr().String()
	p := &Proxy{URL: u.String()}
	p.MoveTo(net.JoinHostPort(server.Host, fmt.Sprint(server.Port)))

	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	t.Cleanup(func() {
		stop()
		_ = listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.serve(ctx, client, *p.target.Load()) })
		}
	})
	return p
}

// MoveTo sends new connections to another server, and leaves the old ones where they are, as a change of DNS does.
func (p *Proxy) MoveTo(address string) { p.target.Store(&address) }

// Silence drops every byte from now on, and tells neither side.
func (p *Proxy) Silence() { p.era.Add(1) }

// Resume forwards new connections. The old ones stay silent, as they do when a server has been replaced.
func (p *Proxy) Resume() { p.era.Add(1) }

func (p *Proxy) serve(ctx context.Context, client net.Conn, address string) {
	context.AfterFunc(ctx, func() { _ = client.Close() })
	era := p.era.Load()
	if era%2 == 1 {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		_ = client.Close()
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	forward := func(from, to net.Conn) {
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if p.era.Load() != era {
				return
			}
			if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
				_ = to.Close()
				return
			}
		}
	}
	var both sync.WaitGroup
	both.Go(func() { forward(client, server) })
	forward(server, client)
	both.Wait()
}
