package commands

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"docket/domain/access"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/roster"
	"docket/eventstore"
)

// endsAtOnce is how many tombstones are appended together, so that they share commits.
const endsAtOnce = 16

// CarryOutErasure takes an erasure from wherever it stands to its end. Any node may, at any time, and each step is harmless
// to repeat. All its streams are ended before any is blanked, as it is their events that say what belongs to them.
func (svc *Service) CarryOutErasure(ctx context.Context, call Call, id erasure.ID) error {
	call.Correlation = string(id)
	record := func(decide func(*erasure.Erasure) []event.Event) error {
		_, err := execute(ctx, svc, call, on(erasure.Erasures, id), func(e *erasure.Erasure) (outcome, error) { return decided(decide(e), nil) })
		return err
	}
	targets, err := svc.endAll(ctx, id, record)
	if err == nil && len(targets) > 0 {
		err = svc.blank(ctx, call, erasure.Streams(targets))
	}
	switch {
	case err == nil:
		return record(func(e *erasure.Erasure) []event.Event { return e.Finish(len(targets)) })
	case errors.Is(err, erasure.ErrOnHold), errors.Is(err, eventstore.ErrInTheClear):
		return errors.Join(err, record(func(e *erasure.Erasure) []event.Event { return e.Stall(err.Error()) }))
	}
	return err
}

// endAll ends an erasure's streams, and widens it until nothing more belongs to them. One that is done has none.
func (svc *Service) endAll(ctx context.Context, id erasure.ID, record func(func(*erasure.Erasure) []event.Event) error) ([]erasure.Target, error) {
	for ended := 0; ; {
		var order erasure.Ordered
		targets, err := inspect(ctx, svc, on(erasure.Erasures, id), func(e *erasure.Erasure) ([]erasure.Target, error) {
			order = e.Order
			return slices.Clone(e.Targets), nil
		})
		if err != nil || len(targets) == 0 {
			return nil, err
		}
		holds, err := svc.holds(ctx)
		if err = cmp.Or(err, holds.Permit(targets)); err != nil || len(targets) == ended {
			return targets, err
		}
		if err := svc.end(ctx, id, targets[ended:]...); err != nil {
			return nil, err
		}
		ended = len(targets)
		plan, err1 := svc.plan(ctx, targets[0], order.Copies)
		parts, err2 := svc.directory.Parts(ctx, erasure.Streams(targets))
		if err := cmp.Or(err1, err2); err != nil {
			return nil, err
		}
		if err := record(func(e *erasure.Erasure) []event.Event { return e.Widen(append(plan.Targets(order.Copies), parts...)) }); err != nil {
			return nil, err
		}
	}
}

func (svc *Service) blank(ctx context.Context, call Call, streams []string) error {
	erased := svc.log.Erase(ctx, streams...)
	if erased != nil && !errors.Is(erased, eventstore.ErrInTheClear) {
		return erased
	}
	for _, stream := range streams {
		if err := svc.endWorkOf(ctx, call, stream); err != nil {
			return err
		}
	}
	return cmp.Or(svc.directory.Purge(ctx, streams), svc.ClearLeftovers(), erased)
}

// endWorkOf ends what an erased person or coworker had under way in streams that stay.
func (svc *Service) endWorkOf(ctx context.Context, call Call, stream string) error {
	switch category, id := erasure.Subject(stream); category {
	case access.People.Name:
		return cmp.Or(svc.endOrphanedJobs(ctx, call, access.PersonID(id)), svc.EndUnentitledRuns(ctx, call, "", access.PersonID(id)))
	case roster.Bots.Name: // nobody could lift its pause now
		_, err := execute(ctx, svc, call, theDeployment, func(d *access.Deployment) (outcome, error) {
			return decided(d.Pause(call.By, id, false, svc.RestoredAt))
		})
		return err
	}
	return nil
}

// end appends a tombstone to each of some streams that has none. No command can follow it: one that was decided on a cached
// state conflicts with it, and then finds it.
func (svc *Service) end(ctx context.Context, id erasure.ID, targets ...erasure.Target) error {
	call := Call{By: access.System, Correlation: string(id)}
	call.By.Via = eventstore.ViaErasure + string(id)
	var ending errgroup.Group
	ending.SetLimit(endsAtOnce)
	for _, t := range targets {
		ending.Go(func() error {
			s := &stream{name: t.Stream, category: tombstones, folded: folded{state: stateless{}, workspace: string(t.Workspace)}}
			for {
				for e, err := range eventstore.Stream(ctx, svc.log, s.name, s.version) {
					if err != nil || e.Type == eventstore.Tombstone {
						return err
					}
					s.version, s.workspace = e.Version, e.WorkspaceID
				}
				if err := svc.append(ctx, s, call, outcome{events: []event.Event{event.Erased{}}}, nil); !errors.Is(err, eventstore.ErrConflict) {
					return err
				}
			}
		})
	}
	return ending.Wait()
}

// erasureOf returns the erasure that ended a person's stream, or "".
func (svc *Service) erasureOf(ctx context.Context, id access.PersonID) (erasure.ID, error) {
	for e, err := range eventstore.Stream(ctx, svc.log, access.People.Stream(string(id)), 0) {
		if err != nil || e.Type == eventstore.Tombstone {
			return erasure.ID(strings.TrimPrefix(e.Actor.Via, eventstore.ViaErasure)), err
		}
	}
	return "", nil
}

// tombstones stands for any category, as every one has them.
var tombstones = event.NewCategory("", event.On(event.NoTopic))

// Forget drops what this node has folded of a stream that has been ended.
func (svc *Service) Forget(stream string) { svc.streams.forget(stream) }

// RepeatErasure orders in a restored log an erasure that came after its backup, and ends its streams. If it was done by then,
// it also blanks them. It needs no directory, and is harmless to repeat.
func (svc *Service) RepeatErasure(ctx context.Context, id erasure.ID, r erasure.Request, streams []string, done bool) error {
	targets := make([]erasure.Target, len(streams))
	for i, stream := range streams {
		targets[i].Stream = stream
	}
	call := Call{By: access.System, Correlation: string(id)}
	call.By.Via = eventstore.ViaRestore
	_, err := execute(ctx, svc, call, on(erasure.Erasures, id), func(e *erasure.Erasure) (outcome, error) {
		person, err := svc.personIn(ctx, r.Stream)
		events := e.Repeat(id, r, targets, person.Successor)
		return outcome{events: events, more: events != nil}.unless(err)
	})
	if err == nil && done {
		if err = svc.end(ctx, id, targets...); err == nil {
			err = svc.log.Erase(ctx, streams...)
		}
	}
	return err
}
