package projector

import (
	"context"
	"errors"
	"time"

	"docket/domain/fault"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
)

const (
	// catchUpPatience is how long a query waits for its projection to reach the head of the log.
	catchUpPatience = 10 * time.Second
	// buildPatience is how long it waits for a first build or an outage, either of which is over at once or long.
	buildPatience = time.Second
)

// A Reader queries one generation's tables.
type Reader struct {
	ctx        context.Context // it lives only as long as the call that it is handed to
	querier    sqldb.Querier
	generation *generation
}

// Each calls each for every row that a query selects.
func (r Reader) Each(query string, args []any, each func(sqldb.Row) error) error {
	return r.querier.Query(r.ctx, r.generation.sql(query), args, each)
}

// Replanned returns a reader for pages and the like, whose best index depends on their parameters.
func (r Reader) Replanned() Reader { return Reader{r.ctx, r.querier.Replanned(), r.generation} }

// Read runs a query once the projection reflects the log up to a position.
func (p *Projector) Read(ctx context.Context, upTo eventstore.Position, work func(Reader) error) error {
	return p.read(ctx, upTo, func(g *generation) error { return work(Reader{ctx, p.db, g}) })
}

// Lookup is Read for a query that finds a few rows by a key.
func (p *Projector) Lookup(ctx context.Context, upTo eventstore.Position, work func(Reader) error) error {
	return p.read(ctx, upTo, func(g *generation) error { return work(Reader{ctx, p.db.Lookups(), g}) })
}

// Snapshot is Read for several queries that must agree with each other.
func (p *Projector) Snapshot(ctx context.Context, upTo eventstore.Position, work func(Reader) error) error {
	return p.read(ctx, upTo, func(g *generation) error {
		return p.db.Snapshot(ctx, func(q sqldb.Querier) error { return work(Reader{ctx, q, g}) })
	})
}

// read runs work again if a rebuild took its tables away from under it.
func (p *Projector) read(ctx context.Context, upTo eventstore.Position, work func(*generation) error) error {
	for {
		g, _, err := p.await(ctx, upTo)
		if err != nil {
			return err
		}
		err = work(g)
		if _, refusal := errors.AsType[*fault.Error](err); err == nil || refusal {
			return err
		}
		_ = p.replaceIfDamaged(ctx, g.number, err) // the next query would try again
		if _, syncErr := p.sync(ctx); syncErr != nil || p.current(serving) == g {
			return eventstore.Unavailable(err)
		}
	}
}

// A Mark stays the same for as long as a projection's tables do.
type Mark struct {
	generation *generation
	changed    eventstore.Position
}

// Changed waits as Read does, and returns the tables' mark.
func (p *Projector) Changed(ctx context.Context, upTo eventstore.Position) (Mark, error) {
	g, changed, err := p.await(ctx, upTo)
	return Mark{g, changed}, err
}

// AwaitChange returns when the mark is no longer the one that Changed gave, or ctx ends.
func (p *Projector) AwaitChange(ctx context.Context, mark Mark) {
	for {
		moved := p.moved.Next()
		if g, at := p.progress(serving); (Mark{g, at.changed}) != mark {
			return
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return
		}
	}
}

func (p *Projector) await(ctx context.Context, upTo eventstore.Position) (*generation, eventstore.Position, error) {
	var deadline <-chan time.Time
	for {
		moved := p.moved.Next()
		g, at := p.progress(serving)
		_, stuck := errors.AsType[*EventError](at.failure) // any other failure may be an outage that is already over
		switch {
		case g != nil && at.position >= upTo:
			return g, at.changed, nil
		case stuck, disk.Full(at.failure):
			return nil, "", p.failed(at.failure)
		case deadline != nil:
		case g == nil || at.failure != nil:
			deadline = time.After(buildPatience)
		default:
			deadline = time.After(catchUpPatience)
		}
		p.pace.Hurry()
		select {
		case <-moved:
		case <-deadline:
			return nil, "", p.behind(ctx)
		case <-ctx.Done():
			return nil, "", ctx.Err()
		}
	}
}

func (p *Projector) progress(r role) (*generation, progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if g := p.followers[r].generation; g != nil {
		return g, g.progress
	}
	return nil, progress{}
}

func (p *Projector) failed(failure error) error {
	if bad, ok := errors.AsType[*EventError](failure); ok {
		return fault.New(fault.Unavailable, "projection_failed",
			"The %s projection has stopped at event %s. An admin can see why at GET /projections, or in the server's log.", p.Name, bad.Event.ID)
	}
	return eventstore.Unavailable(failure)
}

func (p *Projector) behind(ctx context.Context) error {
	status, err := p.Status(ctx)
	switch {
	case err != nil:
		return err
	case status.Failure != nil:
		return p.failed(status.Failure)
	case !status.Serving:
		return fault.New(fault.Unavailable, "projection_building",
			"The %s projection is being built: %.0f%% done, %d events to go. Try again shortly.", p.Name, 100*status.Progress, status.Lag)
	}
	return fault.New(fault.Unavailable, "projection_behind", "The %s projection has not caught up with the log. Try again shortly.", p.Name)
}
