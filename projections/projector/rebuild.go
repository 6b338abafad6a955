package projector

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/platform/wait"
)

const (
	// syncEvery is how soon a node hears of a rebuild that another node started.
	syncEvery = 500 * time.Millisecond
	// closeEnough is the backlog at which a new generation takes over. Queries wait for the rest.
	closeEnough = 200
)

// Open prepares a projection. If its version has no tables yet, or they came from another log, it starts building them.
func Open(ctx context.Context, db sqldb.DB, tail *eventstore.Tail, definition Definition) (*Projector, error) {
	p := &Projector{Definition: definition, db: db, tail: tail, pace: eventstore.NewPace(rest), followers: map[role]*follower{serving: {}, building: {}}}
	if err := p.open(ctx); err != nil {
		return nil, fmt.Errorf("open the %s projection: %w", p.Name, err)
	}
	return p, nil
}

func (p *Projector) open(ctx context.Context) error {
	if err := p.db.Alter(ctx, func(tx sqldb.Tx) error { return tx.Exec(ctx, p.statement(createRegistry)) }); err != nil {
		return err
	}
	records, err := p.sync(ctx)
	if err != nil {
		return err
	}
	for _, r := range records {
		if r.version != p.Version || r.role == retired {
			continue
		}
		if err := p.replaceIfDamaged(ctx, r.generation, p.touchTables(ctx, r.generation)); err != nil {
			return err
		}
		if r.position == eventstore.Start {
			continue
		}
		found, err := p.tail.ReadStream(ctx, r.stream, r.streamVersion-1, 1)
		if err != nil {
			return err
		}
		if len(found) == 0 || found[0].ID != r.eventID || found[0].Position != r.position {
			slog.WarnContext(ctx, "the read model does not match the log, and will be rebuilt", "projection", p.Name)
			return p.start(ctx, func(live map[role]record) (bool, []role) {
				return live[r.role].generation == r.generation, []role{serving, building}
			})
		}
	}
	return p.finishBuild(ctx)
}

// Handlers returns the projection's followers: one keeps it live, and one rebuilds it.
func (p *Projector) Handlers() []eventstore.Handler {
	return []eventstore.Handler{p.handler(serving), p.handler(building)}
}

// Supervise keeps up with what other nodes do to the projection, and drops old tables, until ctx ends.
func (p *Projector) Supervise(ctx context.Context) {
	for wait.Sleep(ctx, syncEvery) {
		records, err := p.sync(ctx)
		if err == nil {
			err = p.finishBuild(ctx)
		}
		if err == nil {
			err = p.tidy(ctx, records)
		}
		if err != nil {
			slog.DebugContext(ctx, "could not look after the projection; will try again", "projection", p.Name, "error", err)
		}
	}
}

// Rebuild starts to fill a new generation while the present one goes on serving.
// It joins a rebuild that is under way, unless that one has failed.
func (p *Projector) Rebuild(ctx context.Context) error {
	_, at := p.progress(building)
	return eventstore.Unavailable(p.start(ctx, func(live map[role]record) (bool, []role) {
		_, underWay := live[building]
		return at.failure != nil || !underWay, []role{building}
	}))
}

func (p *Projector) start(ctx context.Context, wanted func(live map[role]record) (bool, []role)) error {
	if err := p.startGeneration(ctx, wanted); err != nil {
		return err
	}
	_, err := p.sync(ctx)
	return err
}

// finishBuild switches to the generation being built, if it has all but caught up.
func (p *Projector) finishBuild(ctx context.Context) error {
	g, at := p.progress(building)
	if g == nil || at.failure != nil {
		return nil
	}
	// A generation that has applied nothing has proved nothing, unless there is nothing to apply.
	backlog, err := p.tail.Backlog(ctx, at.position)
	if err != nil || backlog > closeEnough || backlog > 0 && at.position == eventstore.Start {
		return err
	}
	if err := p.promote(ctx, g); err != nil {
		return err
	}
	_, err = p.sync(ctx)
	return err
}

// sync gives each follower the generation that the registry says it has. It starts a first one if there is none.
func (p *Projector) sync(ctx context.Context) ([]record, error) {
	p.syncing.Lock()
	defer p.syncing.Unlock()
	for {
		records, err := p.records(ctx, p.db)
		if err != nil || p.adopt(records) {
			return records, err
		}
		if err := p.startGeneration(ctx, func(live map[role]record) (bool, []role) { return len(live) == 0, nil }); err != nil {
			return nil, err
		}
	}
}

// adopt reports whether any generation is live.
func (p *Projector) adopt(records []record) bool {
	defer p.moved.Broadcast()
	p.mu.Lock()
	defer p.mu.Unlock()
	next := map[role]*generation{}
	for _, r := range records {
		if r.version == p.Version && r.role != retired {
			next[r.role] = p.known(r)
		}
	}
	for r, l := range p.followers {
		if l.generation != next[r] {
			if l.holds != nil {
				l.release()
			}
			*l = follower{generation: next[r]}
		}
	}
	if g := next[serving]; g != nil && g.servingSince.IsZero() {
		g.servingSince = time.Now()
	}
	return len(next) > 0
}

func (p *Projector) known(r record) *generation {
	for _, l := range p.followers {
		if l.generation != nil && l.generation.number == r.generation {
			return l.generation
		}
	}
	return p.newGeneration(r)
}
