package commands

import (
	"cmp"
	"context"
	"errors"
	"time"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/eventstore"
)

// patience is how long a command waits for its turn on a busy stream.
const patience = 10 * time.Second

var (
	errBusy     = fault.New(fault.Unavailable, "busy", "Too many commands are waiting on this one thing. Try again shortly.")
	errTooLarge = fault.New(fault.TooLarge, "too_large", "One command can store at most 1 MiB. Make the change in smaller steps.")
)

// An outcome is what a decision comes to.
type outcome struct {
	events []event.Event
	id     string // to answer with, if not the stream's own
	number int
	run    run.ID
	cause  string // of the first event, where only the decision knows it
	// more says that the events are only a part: append them, and decide again.
	more bool
}

// decided adapts a domain decision that has nothing to add to its events.
func decided(events []event.Event, err error) (outcome, error) { return outcome{events: events}, err }

// unless drops an outcome for the first of some objections, so that it is refused with nothing appended.
func (o outcome) unless(objections ...error) (outcome, error) {
	if err := cmp.Or(objections...); err != nil {
		return outcome{}, err
	}
	return o, nil
}

// state is a pointer to a domain type that folds a stream.
type state[S any] interface {
	*S
	event.State
}

// A target is the stream that a command is about.
type target struct {
	category event.Category
	id       string
	isNew    bool // it is not expected to exist, so there is no point in reading it first
}

func on[ID ~string](category event.Category, id ID) target {
	return target{category: category, id: string(id)}
}

func (c Call) creating(category event.Category) target {
	return target{category: category, id: c.newID(), isNew: true}
}

// execute is the command loop. decide authorises the caller and returns events, a refusal, or both, in which
// case the events record the refusal. It must leave the state as it is, and it may be called again.
//
// A cached state is trusted only as far as the log confirms it: an append confirms it by its expected
// version, and an answer without an append by a read. So the usual command costs no read at all.
func execute[S any, P state[S]](ctx context.Context, svc *Service, call Call, t target, decide func(P) (outcome, error)) (Answer, error) {
	return executeOn(ctx, svc, call, t, func(_ *stream, current P) (outcome, error) { return decide(current) })
}

// executeOn is execute for a decision that goes by what the loop itself knows of the stream.
func executeOn[S any, P state[S]](ctx context.Context, svc *Service, call Call, t target, decide func(*stream, P) (outcome, error)) (Answer, error) {
	if err := call.By.RequireWriter(); err != nil {
		return Answer{}, err
	}
	return withStream(ctx, svc, t, func(s *stream, current P) (Answer, error) {
		confirmed := s.version == 0 && !t.isNew
		if confirmed {
			if _, err := s.catchUp(ctx, svc); err != nil {
				return Answer{}, err
			}
		}
		for deadline := svc.now().Add(patience); svc.now().Before(deadline); {
			if s.erased {
				return Answer{}, fault.ErrErased
			} else if version, ok := s.keys.versions[call.Key]; ok {
				return svc.replay(ctx, s, version, call)
			}
			out, refusal := decide(s, current)
			out, refusal = s.hold(call, out, refusal)
			out.id = cmp.Or(out.id, t.id)

			stale := false
			if len(out.events) > 0 {
				err := svc.append(ctx, s, call, out, refusal)
				if stale = errors.Is(err, eventstore.ErrConflict); err != nil && !stale {
					return Answer{}, err
				}
				confirmed = !stale
			}
			if !confirmed {
				moved, err := s.catchUp(ctx, svc)
				if err != nil {
					return Answer{}, err
				}
				confirmed, stale = true, stale || moved
			}
			if !stale && !out.more {
				return Answer{ID: out.id, Version: s.version, Position: s.position, Number: out.number, Run: out.run}, refusal
			}
		}
		return Answer{}, errBusy
	})
}

// hold applies the call's terms to a decision.
func (s *stream) hold(call Call, out outcome, refusal error) (outcome, error) {
	// A caller who may not act learns nothing of the version.
	f, _ := errors.AsType[*fault.Error](refusal)
	entitled := refusal == nil || f != nil && f.Kind != fault.Missing && f.Kind != fault.Forbidden
	if err := s.admits(call, out); entitled && err != nil {
		return outcome{}, err
	}
	if entitled && call.IfMatch != nil && *call.IfMatch != s.version {
		return outcome{}, fault.New(fault.Outdated, "version_mismatch",
			"If-Match names version %d, but this is now at version %d. Read it again, then retry.", *call.IfMatch, s.version)
	}
	if refusal == nil && len(out.events) == 0 && call.Key != "" {
		out.events = []event.Event{event.Noted{}}
	}
	return out, refusal
}

// inspect shows a use case another stream, up to date. look must keep no reference into the state.
// To rule out deadlock, streams are only ever inspected in one direction: a token's holder; a bot's skills, documents
// and buildout; a duplicate's original; a conversation's bot; a member; a build's runs and sources; a job's hosts,
// coworkers and runs; any resource's catalog of files; and the workspace or project in which something is made.
func inspect[S any, P state[S], R any](ctx context.Context, svc *Service, t target, look func(P) (R, error)) (R, error) {
	asked := time.Now()
	return withStream(ctx, svc, t, func(s *stream, current P) (result R, err error) {
		if !s.readAt.After(asked) { // so all who wait their turn together share one read
			if _, err := s.catchUp(ctx, svc); err != nil {
				return result, err
			}
		}
		return look(current)
	})
}

func withStream[S any, P state[S], R any](ctx context.Context, svc *Service, t target, work func(*stream, P) (R, error)) (result R, err error) {
	s, err := svc.streams.acquire(ctx, t.category.Stream(t.id))
	if err != nil {
		return result, err
	}
	intact := false // a panic may leave the state half evolved
	defer func() { svc.streams.release(s, intact) }()
	if s.state == nil {
		s.category, s.state = t.category, P(new(S))
	}
	result, err = work(s, s.state.(P))
	intact = true
	return result, err
}
