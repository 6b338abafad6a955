package erasure

import (
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
)

// LegalHolds is the category of the one stream that has every legal hold.
var LegalHolds = event.NewCategory("holds", event.On(event.SettingsTopic),
	event.Of(HoldPlaced{Hold{Stream: exampleStream, Reason: "Matter 2026-14"}}, func(e HoldPlaced) string {
		return "Placed a legal hold on " + e.Stream + prose.Because(e.Reason)
	}),
	event.Of(HoldReleased{}, "Released a legal hold"),
)

const maxHolds = 10_000

// A HoldID identifies a legal hold.
type HoldID string

// HoldTerms say what is to be held, and why.
type HoldTerms struct {
	Stream string `json:"stream" doc:"Anything that can be erased, or workspace-ID." example:"person-019cadf1-52c0-7ab2-ae49-3096753a55f4"`
	Reason string `json:"reason" example:"Matter 2026-14"`
}

// A Hold keeps something, and all that belongs to it, from being erased.
type Hold struct {
	ID     HoldID          `json:"id"`
	Stream string          `json:"stream" example:"person-019cadf1-52c0-7ab2-ae49-3096753a55f4"`
	Reason string          `json:"reason" example:"Matter 2026-14"`
	By     access.PersonID `json:"person_id"`
	Time   time.Time       `json:"created_at"`
}

type (
	// HoldPlaced begins a legal hold.
	HoldPlaced struct{ Hold }
	// HoldReleased ends one.
	HoldReleased struct {
		ID HoldID `json:"hold_id"`
	}
)

func (HoldPlaced) EventType() string   { return "hold.placed" }
func (HoldReleased) EventType() string { return "hold.released" }

// Holds are those in force, oldest first.
type Holds []Hold

// Evolve implements event.State.
func (h *Holds) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case HoldPlaced:
		*h = append(*h, e.Hold)
	case HoldReleased:
		*h = slices.DeleteFunc(*h, func(held Hold) bool { return held.ID == e.ID })
	}
}

// Check refuses terms that could hold nothing.
func (t HoldTerms) Check() error {
	var c fault.Check
	if c.Line("stream", t.Stream); c.Err() == nil && !among(t.Stream, append(slices.Clip(wholes), access.Workspaces)...) {
		c.Fail("stream", "must be conversation-ID, document-ID, job-ID, bot-ID, buildout-ID, person-ID or workspace-ID")
	}
	c.Line("reason", t.Reason)
	return c.Err()
}

// Place is for admins.
func (h *Holds) Place(by access.Principal, id HoldID, t HoldTerms, now time.Time) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	} else if err := t.Check(); err != nil {
		return nil, err
	} else if len(*h) >= maxHolds {
		return nil, fault.New(fault.Conflict, "too_many_holds", "%d holds are in force. Release some, or hold a whole workspace.", maxHolds)
	}
	return []event.Event{HoldPlaced{Hold{ID: id, Stream: t.Stream, Reason: t.Reason, By: by.Person, Time: now.UTC().Truncate(time.Microsecond)}}}, nil
}

// Release is for admins.
func (h *Holds) Release(by access.Principal, id HoldID) ([]event.Event, error) {
	if by.RequireAdmin() != nil || !slices.ContainsFunc(*h, func(held Hold) bool { return held.ID == id }) {
		return nil, fault.NotFound("hold")
	}
	return []event.Event{HoldReleased{id}}, nil
}

// ErrOnHold says no more than that, as a hold's reason is for admins.
var ErrOnHold = fault.New(fault.Conflict, "on_hold", "A legal hold covers this, or something that would go with it. An admin can list the holds, and release them.")

// Permit refuses targets of which any is held: itself, or through its workspace, its person or its coworker.
func (h Holds) Permit(targets []Target) error {
	held := map[string]bool{}
	for _, hold := range h {
		held[hold.Stream] = true
	}
	for _, t := range targets {
		if held[t.Stream] || held[t.With] || held[access.Workspaces.Stream(string(t.Workspace))] || held[access.People.Stream(string(t.Owner))] {
			return ErrOnHold
		}
	}
	return nil
}
