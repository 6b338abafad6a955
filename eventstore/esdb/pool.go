package esdb

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/metadata"
)

// maxClients bounds the connections, and so the calls under way at once.
const maxClients = 32

var errClosed = errors.New("the log is closed")

// A pool lends each client to one caller at a time, and closes a client that has met a failure.
//
// A shared client does not survive an outage. It looks for the server again without closing its old
// connection; if that fails it is closed for good, and its other callers block for ever; and closing
// it under them panics. A client with one caller, which is never asked to look twice, does none of this.
type pool struct {
	turns  chan struct{}
	closed context.Context
	cancel context.CancelFunc

	mu     sync.Mutex
	config client.Configuration
	idle   []*client.Client
}

func newPool(config *client.Configuration) *pool {
	p := &pool{config: *config, turns: make(chan struct{}, maxClients)}
	p.config.Logger = declineRedirect
	p.closed, p.cancel = context.WithCancel(context.Background())
	return p
}

// declineRedirect is the client's logger, and prints nothing. A client that is told of another leader dials
// it unasked, and leaks that connection if the leader is down. No option prevents this, so its goroutine
// is ended at the message between closing the old connection and opening the new. The pool drops such a client anyway.
func declineRedirect(_ client.LogLevel, format string, _ ...any) {
	if strings.HasPrefix(format, "Connecting to leader node") {
		runtime.Goexit()
	}
}

func (p *pool) close() {
	p.cancel()
	p.closeIdle()
}

// A call is one exchange with the server. It returns as soon as the client fails.
type call func(context.Context, *client.Client) error

// An unreachableError means that a call was never made, for want of a connection.
type unreachableError struct{ error }

func (e unreachableError) Unwrap() error { return e.error }

// use makes one attempt at a call, on the leader.
func (p *pool) use(ctx context.Context, do call) error {
	c, err := p.take(ctx)
	if err != nil {
		return unreachableError{err}
	}
	// The client has an option for this header, but never sends it.
	err = do(metadata.AppendToOutgoingContext(ctx, "requires-leader", "true"), c)
	if err == nil || isVerdict(err) {
		p.put(c)
		return err
	}
	if hasCode(err, client.ErrorCodeNotLeader) {
		p.useGossip()
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		p.closeIdle() // they lead to the same node
	}
	_ = c.Close()
	<-p.turns
	return err
}

func (p *pool) take(ctx context.Context) (*client.Client, error) {
	if p.closed.Err() != nil {
		return nil, errClosed
	}
	select {
	case p.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c, nil
	}
	config := p.config
	p.mu.Unlock()
	return p.awaitDial(ctx, &config)
}

// awaitDial dials on another goroutine, because discovery ignores contexts. That goroutine keeps the
// caller's turn until discovery times out, and a client that comes too late is left for the next caller.
func (p *pool) awaitDial(ctx context.Context, config *client.Configuration) (*client.Client, error) {
	dialled, failed := make(chan *client.Client), make(chan error, 1)
	go func() {
		c, err := dial(config)
		if err != nil {
			<-p.turns
			failed <- err
			return
		}
		select {
		case dialled <- c:
		case <-ctx.Done():
			p.put(c)
		}
	}()
	select {
	case c := <-dialled:
		return c, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func dial(config *client.Configuration) (*client.Client, error) {
	c, err := client.NewClient(config)
	if err != nil {
		return nil, err
	}
	version, err := c.GetServerVersion() // the first call is the one that connects
	// Older servers leave positions out when one stream is read.
	if err == nil && (version.Major < 22 || version.Major == 22 && version.Minor < 10) {
		err = fmt.Errorf("the server has version %d.%d, and Docket needs 22.10 or later", version.Major, version.Minor)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (p *pool) put(c *client.Client) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() == nil {
		p.idle = append(p.idle, c)
	} else {
		_ = c.Close()
	}
	<-p.turns
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		_ = c.Close()
	}
	p.idle = nil
}

// useGossip has new clients ask for the leader, once a lone address has proved to be one node of a cluster.
func (p *pool) useGossip() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.config.DnsDiscover = len(p.config.GossipSeeds) == 0
}
