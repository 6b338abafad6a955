package projector

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/platform/wait"
)

const (
	// saveEvery is how often the checkpoint is stored while it only passes over events that change nothing.
	saveEvery = time.Second
	// rest is how long events may gather for one transaction while no query wants them.
	rest = 50 * time.Millisecond
	// longCatchUp is after how many full batches the tables have outgrown what the planner knows of them.
	longCatchUp = 10
)

// A Projector runs one projection in one process.
type Projector struct {
	Definition
	db   sqldb.DB
	tail *eventstore.Tail
	pace *eventstore.Pace // hurried by any query that has to wait

	syncing sync.Mutex // keeps readings of the registry in order

	mu        sync.Mutex
	followers map[role]*follower
	moved     wait.Signal
}

// A follower follows the log for whichever generation has its role.
type follower struct {
	generation *generation
	holds      context.Context // ends when the generation changes
	release    context.CancelFunc
}

// A generation is one set of a projection's tables.
type generation struct {
	number  int
	expand  func(string) string
	queries sync.Map

	// Guarded by Projector.mu.
	progress
	servingSince time.Time // in this process; zero while it is being built
}

type progress struct {
	position eventstore.Position // the tables reflect every event up to here; the stored checkpoint may be behind
	changed  eventstore.Position // no event after this one, up to position, changed them
	savedAt  time.Time
	failure  error
}

// sql returns a query with the generation's table names, in the database's dialect.
func (g *generation) sql(query string) string {
	if expanded, ok := g.queries.Load(query); ok {
		return expanded.(string)
	}
	expanded := g.expand(query)
	g.queries.Store(query, expanded)
	return expanded
}

func (p *Projector) newGeneration(r record) *generation {
	var names []string
	for _, table := range p.Tables {
		names = append(names, "{"+table.Name+"}", p.tableName(r.generation, table))
	}
	tables := strings.NewReplacer(names...)
	return &generation{
		number: r.generation, progress: progress{position: r.position, changed: r.position},
		expand: func(query string) string { return p.db.Translate(tables.Replace(query)) },
	}
}

// handler follows the log for one role.
func (p *Projector) handler(r role) eventstore.Handler {
	var (
		handling *generation
		behind   int // how many full batches have come in a row
	)
	return eventstore.Handler{
		Name:       p.Name + "." + string(r),
		Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) { return p.resume(ctx, r) },
		Handle: func(ctx context.Context, batch eventstore.Batch) error {
			if handling = p.current(r); handling == nil {
				return nil
			}
			if err := p.apply(ctx, handling, batch); err != nil {
				_ = p.replaceIfDamaged(ctx, handling.number, err) // the batch comes again
				return err
			}
			if batch.Full() {
				behind++
				return nil
			}
			// The batch is in, whatever becomes of these. The database and Supervise make up for them.
			if behind >= longCatchUp {
				_ = p.db.Analyze(ctx, p.tableNames(handling.number))
			}
			if behind = 0; r == building {
				_ = p.finishBuild(ctx)
			}
			return nil
		},
		Failed: func(err error) { p.fail(handling, err) },
		Pace:   map[role]*eventstore.Pace{serving: p.pace}[r],
	}
}

func (p *Projector) current(r role) *generation {
	g, _ := p.progress(r)
	return g
}

// resume waits until some generation has the role, and says where it stands.
func (p *Projector) resume(ctx context.Context, r role) (context.Context, eventstore.Position, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := p.followers[r]; ctx.Err() == nil; {
		if l.holds == nil {
			l.holds, l.release = context.WithCancel(ctx)
		}
		if l.generation != nil {
			return l.holds, l.generation.position, nil
		}
		changed := l.holds.Done()
		p.mu.Unlock()
		<-changed
		p.mu.Lock()
	}
	return nil, "", ctx.Err()
}

// apply moves a generation past a batch, unless the batch was read for another generation.
func (p *Projector) apply(ctx context.Context, g *generation, batch eventstore.Batch) error {
	p.mu.Lock()
	follows, saved := g.position == batch.After, time.Since(g.savedAt) < saveEvery
	p.mu.Unlock()
	if !follows {
		return nil
	}
	changes := slices.ContainsFunc(batch.Events, p.wants)
	if !changes && saved {
		p.advance(g, batch.End(), false)
		return nil
	}

	reached, err := p.commit(ctx, g, batch, false)
	if errors.Is(err, errSomeRow) {
		reached, err = p.commit(ctx, g, batch, true)
	}
	switch {
	case errors.Is(err, errRetired):
		_, err := p.sync(ctx)
		return err
	case !changes && disk.Full(err): // the tables are right as they are, so they can go on serving
		p.advance(g, batch.End(), false)
		return nil
	case err != nil:
		return err
	}
	p.mu.Lock()
	g.savedAt = time.Now()
	p.mu.Unlock()
	p.advance(g, reached, changes || reached > batch.End())
	return nil
}

var (
	errRetired = errors.New("the generation has been retired")
	errSomeRow = errors.New("one of several rows was refused") // writing them row by row tells whose
)

// commit writes whatever part of a batch no node has written yet, and returns the stored checkpoint.
func (p *Projector) commit(ctx context.Context, g *generation, batch eventstore.Batch, rowByRow bool) (reached eventstore.Position, err error) {
	began, written := time.Now(), false
	w, err := p.write(g, batch, rowByRow) // before the lock, which other nodes are waiting for
	if err != nil {
		return "", err
	}
	err = p.db.Write(ctx, func(tx sqldb.Tx) error {
		r, stored, err := p.lock(ctx, tx, g)
		switch reached = max(stored, batch.End()); {
		case err != nil:
			return err
		case r == retired:
			return errRetired
		case stored >= batch.End():
			return nil
		}
		if stored > batch.After {
			rest := slices.DeleteFunc(slices.Clone(batch.Events), func(e *eventstore.Event) bool { return e.Position <= stored })
			if w, err = p.write(g, eventstore.Batch{After: stored, Events: rest}, rowByRow); err != nil {
				return err
			}
		}
		written = true
		err = tx.Exec(ctx, append(w.statements(), p.checkpoint(g, batch.Events[len(batch.Events)-1]))...)
		if failed, ok := errors.AsType[*sqldb.StatementError](err); ok && failed.Index < len(w.queue) && !disk.Full(err) {
			if origin := w.queue[failed.Index].origin; origin != nil {
				return &EventError{Event: origin, Err: err}
			}
			return errSomeRow
		}
		return err
	})
	if err == nil && written {
		p.trace(ctx, g, w, began)
	}
	return reached, err
}

func (p *Projector) advance(g *generation, to eventstore.Position, changed bool) {
	defer p.moved.Broadcast()
	p.mu.Lock()
	defer p.mu.Unlock()
	g.position = max(g.position, to)
	if changed {
		g.changed = g.position
	}
	if g.failure != nil {
		slog.Info("projection recovered", "projection", p.Name, "generation", g.number)
		g.failure = nil
	}
}

func (p *Projector) fail(g *generation, err error) {
	defer p.moved.Broadcast()
	p.mu.Lock()
	defer p.mu.Unlock()
	if g.failure == nil {
		slog.Error("projection stopped, and will keep trying", "projection", p.Name, "generation", g.number, "error", err)
	}
	g.failure = err
}
