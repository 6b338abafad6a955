// Package connector lists and calls the tools of MCP servers, and never sends a call twice.
package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"maps"
	"slices"

	"docket/commands/secrets"
	"docket/domain/secret"
	"docket/domain/tool"
)

var errClosed = errors.New("the connectors have been shut down")

// A Pool keeps one session with each server that it has been asked about. It is safe for concurrent use.
type Pool struct {
	// Silence is how long a server may go without answering a request or reporting progress on it. Set it before the first use.
	Silence time.Duration

	// Secrets knows only the environment's, unless it is set before the first use.
	Secrets *secrets.Resolver

	client   *http.Client
	programs map[string]Program

	life    context.Context
	end     context.CancelFunc
	closing sync.WaitGroup

	mu    sync.Mutex
	slots map[tool.Address]*slot
}

// A slot holds an address's session. Its lock is a channel so that a caller can give up waiting.
type slot struct {
	lock    chan struct{}
	session *session
}

// NewPool reaches URLs through client, and any other connector by running the program that has its name.
func NewPool(client *http.Client, programs map[string]Program) *Pool {
	life, end := context.WithCancel(context.Background())
	return &Pool{Silence: DefaultSilence, Secrets: new(secrets.Resolver), client: client, programs: programs, life: life, end: end, slots: map[tool.Address]*slot{}}
}

// Close interrupts the calls in flight, and ends every session and program.
func (p *Pool) Close() error {
	p.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, slot := range p.slots {
		slot.lock <- struct{}{}
		p.empty(slot)
		<-slot.lock
	}
	p.closing.Wait()
	return nil
}

// Forget ends the sessions of a connector that has been removed or edited, once their calls are over. It leaves one that is being
// taken up at this moment, as the connector may have been added again.
func (p *Pool) Forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for at, slot := range p.slots {
		if at.Name != name {
			continue
		}
		select {
		case slot.lock <- struct{}{}:
			p.empty(slot)
			<-slot.lock
		default:
		}
	}
}

// session returns the address's session, and opens one if there is none that is known to work.
func (p *Pool) session(ctx context.Context, at tool.Address) (s *session, reused bool, err error) {
	p.mu.Lock()
	held := p.slots[at]
	if held == nil {
		held = &slot{lock: make(chan struct{}, 1)}
		p.slots[at] = held
	}
	p.mu.Unlock()

	// The limit covers the wait for another caller's greeting too, or each would wait out all who came before.
	limit := p.Silence
	if at.URL == "" {
		limit = max(limit, greetTimeout)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errSilent)
	defer cancel()
	defer func() {
		if err != nil && errors.Is(context.Cause(ctx), errSilent) {
			slog.WarnContext(ctx, "a connector has gone silent; giving up on connecting", "connector", at.Name, "after", limit)
			err = fmt.Errorf("connecting: %w for %v", errSilent, limit)
		}
	}()
	select {
	case held.lock <- struct{}{}:
		defer func() { <-held.lock }()
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
	if p.life.Err() != nil {
		return nil, false, errClosed
	}
	// A session lasts only while its secrets are what they were.
	lent, err := p.secretsOf(ctx, at)
	if err == nil && held.session != nil && !held.session.broken.Load() && maps.Equal(lent, held.session.secrets) {
		return held.session, true, nil
	}
	if p.empty(held); err != nil {
		return nil, false, err
	}
	held.session, err = p.open(ctx, at, lent)
	return held.session, false, err
}

// secretsOf returns the values, by name, that a connector is to be given.
func (p *Pool) secretsOf(ctx context.Context, at tool.Address) (_ map[string]string, err error) {
	var names []string
	to := secret.Destination(at.URL)
	if at.URL == "" {
		names, to = slices.Sorted(maps.Values(p.programs[at.Name].secretNames())), secret.Program(at.Name)
	} else if at.Secret != "" {
		names = []string{at.Secret}
	}
	lent := map[string]string{}
	for _, name := range names {
		if lent[name], err = p.Secrets.Value(ctx, name, to); err != nil {
			return nil, err
		}
	}
	return lent, nil
}

// empty closes a slot's session in the background, as that waits for the calls that are still using it.
func (p *Pool) empty(slot *slot) {
	if s := slot.session; s != nil {
		slot.session = nil
		p.closing.Go(func() { _ = s.client.Close() }) // nothing is lost if a server takes its leave badly
	}
}

func (p *Pool) open(ctx context.Context, at tool.Address, lent map[string]string) (*session, error) {
	s := &session{name: at.Name, silence: p.Silence, secrets: lent}
	striker, err := p.Secrets.Striker(ctx)
	if err != nil {
		return nil, err
	}
	if at.URL != "" {
		err = s.overHTTP(p.client, at)
	} else if program, ok := p.programs[at.Name]; ok {
		err = s.overStdio(program)
	} else {
		err = errors.New("it has no URL, and the operator's configuration names no program for it")
	}
	if err == nil {
		err = s.greet(ctx)
	}
	if err != nil {
		return nil, s.redact(striker, fmt.Errorf("connecting: %w", err))
	}
	return s, nil
}
