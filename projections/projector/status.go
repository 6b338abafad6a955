package projector

import (
	"cmp"
	"context"
	"errors"

	"docket/eventstore"
)

// A State is how a projection is doing.
type State string

// The states.
const (
	Live       State = "live"
	Rebuilding State = "rebuilding"
	Failed     State = "failed"
)

// A Status describes a projection. During a rebuild, it describes the generation being built.
type Status struct {
	Name        string              `json:"name"`
	State       State               `json:"state" enum:"live,rebuilding,failed"`
	Position    eventstore.Position `json:"position"`
	Lag         int64               `json:"lag" doc:"Events in the log after position."`
	Progress    float64             `json:"progress" doc:"The share of the log that it has applied, from 0 to 1."`
	Version     int                 `json:"version"`
	Generation  int                 `json:"generation"`
	Serving     bool                `json:"serving" doc:"Whether its queries are being answered."`
	Error       string              `json:"error,omitempty"`
	FailedEvent string              `json:"failed_event,omitempty" doc:"The id of the event that it cannot get past."`

	Failure error `json:"-"`
}

// Status says where the projection stands.
func (p *Projector) Status(ctx context.Context) (Status, error) {
	p.pace.Hurry()
	if _, err := p.sync(ctx); err != nil {
		return Status{}, eventstore.Unavailable(err)
	}
	p.mu.Lock()
	served, built := p.followers[serving].generation, p.followers[building].generation
	g := cmp.Or(built, served)
	if g == nil {
		p.mu.Unlock()
		return Status{}, eventstore.Unavailable(errRetired)
	}
	s := Status{
		Name: p.Name, State: Live, Position: g.position, Version: p.Version, Generation: g.number,
		Serving: served != nil && served.failure == nil, Failure: g.failure,
	}
	p.mu.Unlock()

	switch {
	case s.Failure != nil:
		s.State, s.Error = Failed, s.Failure.Error()
		if bad, ok := errors.AsType[*EventError](s.Failure); ok {
			s.FailedEvent = bad.Event.ID
		}
	case built != nil:
		s.State = Rebuilding
	}
	var err error
	if s.Lag, err = p.tail.Backlog(ctx, s.Position); err != nil || s.Lag == 0 {
		s.Progress = 1
		return s, err
	}
	total, err := p.tail.Backlog(ctx, eventstore.Start)
	s.Progress = 1 - float64(s.Lag)/float64(max(total, s.Lag))
	return s, err
}
