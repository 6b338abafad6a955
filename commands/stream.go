package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/eventstore"
)

// A stream is the folded state of one stream, as far as this process has read or written it.
type stream struct {
	name     string
	category event.Category
	folded
	slot
}

type folded struct {
	state       event.State
	version     int64
	position    eventstore.Position
	workspace   string
	archived    bool
	erased      bool   // its state is then that of a stream that never was
	lastEvent   string // its id
	traceparent string // of that event
	keys        keyring
	readAt      time.Time              // when the last whole read began
	labelled    map[event.Label]string // the ids of the events that a later one may name as its cause
	payload     int                    // bytes, of all its events
}

// catchUp folds whatever the log holds beyond the state, and reports whether there was any.
func (s *stream) catchUp(ctx context.Context, svc *Service) (moved bool, err error) {
	began := time.Now()
	for stored, err := range eventstore.Stream(ctx, svc.log, s.name, s.version) {
		if err != nil {
			return moved, err
		}
		if moved = true; stored.Gone() {
			reflect.ValueOf(s.state).Elem().SetZero()
			s.folded = folded{state: s.state, version: stored.Version, erased: true}
			continue
		}
		e, err := s.category.Decode(stored.Type, stored.Schema, stored.Data)
		if err != nil {
			return moved, fmt.Errorf("read event %s of %s: %w", stored.ID, s.name, err)
		}
		s.evolve(e, &stored, svc.now())
	}
	s.readAt = began
	return moved, nil
}

func (s *stream) evolve(e event.Event, stored *eventstore.Event, now time.Time) {
	s.version++
	s.state.Evolve(e, s.version)
	s.position, s.workspace, s.lastEvent = stored.Position, stored.WorkspaceID, stored.ID
	s.traceparent = stored.Traceparent
	s.payload += len(stored.Data)
	if archived, does := event.Archiving(e); does {
		s.archived = archived
	}
	if e, ok := e.(event.Labelled); ok {
		if s.labelled == nil {
			s.labelled = map[event.Label]string{}
		}
		s.labelled[e.Label()] = stored.ID
	}
	if stored.Request != nil {
		s.keys.add(stored.Request, s.version, stored.Time, now)
	}
}

// append stores an outcome's events and, once they are durable, folds them.
func (svc *Service) append(ctx context.Context, s *stream, call Call, out outcome, refusal error) error {
	stored, err := s.envelop(call, out, svc.now())
	if err != nil {
		return err
	}
	if out.events, err = svc.screen(ctx, call.By, s.category, out.events, stored); err != nil {
		return err
	}
	last := &stored[len(stored)-1]
	if call.Key != "" && !out.more {
		if last.Request, err = remember(call, out, refusal); err != nil {
			return err
		}
	}
	began, span := time.Now(), s.traceAppend(ctx, call, stored)
	last.Position, err = svc.log.Append(ctx, s.name, s.version, stored)
	endAppend(span, err)
	if errors.Is(err, eventstore.ErrTooLarge) {
		return errTooLarge
	} else if err != nil {
		return err
	}
	for i, e := range out.events {
		s.evolve(e, &stored[i], last.Time)
	}
	s.worked(time.Since(began))
	return nil
}

// envelop says of each event who did it, when, where and why. Every id is fresh: the log takes an append whose ids it
// already holds for a repeat, so an id that another node could arrive at would turn a conflict into a success.
func (s *stream) envelop(call Call, out outcome, now time.Time) ([]eventstore.Event, error) {
	workspace := s.workspace
	if founding, ok := out.events[0].(access.Founding); ok {
		workspace = string(founding.Audience().Workspace)
	}
	stored := make([]eventstore.Event, len(out.events))
	preceding, labelled := s.lastEvent, map[event.Label]string{}
	for i, e := range out.events {
		schema, data, err := s.category.Encode(e)
		if err != nil {
			return nil, err
		}
		next := &stored[i]
		*next = eventstore.Event{ID: fresh(), Type: e.EventType(), Time: now, Data: data}
		if e, ok := e.(event.Labelled); ok {
			labelled[e.Label()] = next.ID
		}
		next.Metadata = eventstore.Metadata{
			Schema: schema, WorkspaceID: workspace, Salt: rand.Text(),
			Actor: call.actor(), CorrelationID: cmp.Or(call.Correlation, stored[0].ID),
		}
		if consequence, ok := e.(event.Consequence); ok {
			switch cause := consequence.Cause(); cause {
			case "":
			case event.Preceding:
				next.CausationID = preceding
			default:
				next.CausationID = cmp.Or(labelled[cause], s.labelled[cause])
			}
		}
		preceding = next.ID
	}
	stored[0].CausationID = cmp.Or(out.cause, call.Causation, stored[0].CausationID)
	return stored, nil
}

// footprint estimates the bytes that the stream takes in memory.
func (s *stream) footprint() int {
	const base, perKey, smallState = 1 << 10, 150, 512 << 10
	size := base + perKey*(len(s.keys.versions)+len(s.labelled))
	if large, ok := s.state.(interface{ Footprint() int }); ok {
		return size + large.Footprint()
	}
	return size + min(s.payload, smallState)
}
