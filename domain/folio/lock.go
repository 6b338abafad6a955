package folio

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// ErrLocked refuses to file or to accept a proposal that would change a locked folio.
var ErrLocked = fault.New(fault.Conflict, "folio_locked", "The change would reach a locked clause. A builder must unlock it first.")

type (
	// Locked closes a folio, and everything beneath it, to proposals.
	Locked struct {
		Folio ID `json:"folio_id"`
	}
	// Unlocked takes a folio's own lock off.
	Unlocked struct {
		Folio ID `json:"folio_id"`
	}
)

func (Locked) EventType() string   { return "folio.locked" }
func (Unlocked) EventType() string { return "folio.unlocked" }

// SetLock locks or unlocks a folio. It is for builders, whose own edits no lock stops.
func (d *Document) SetLock(by access.Principal, id ID, locked bool) ([]event.Event, error) {
	if err := d.buildableBy(by); err != nil {
		return nil, err
	}
	var c fault.Check
	switch n := d.find(&c, "folio_id", id); {
	case n == nil:
		return nil, c.Err()
	case !locked && !n.locked && n.lock() != nil:
		return nil, fault.InField("folio_id", "has no lock of its own; unlock %s, which it is beneath", n.lock().id)
	case n.locked == locked:
		return nil, nil
	case locked:
		return []event.Event{Locked{Folio: id}}, nil
	}
	return []event.Event{Unlocked{Folio: id}}, nil
}

// lock returns the nearest locked folio at or above the node, if there is one.
func (n *node) lock() *node {
	for n != nil && !n.locked {
		n = n.parent
	}
	return n
}

// breaksLock reports whether a change would alter, add to or remove anything that is locked.
func (d *Document) breaksLock(ch Change) (breaks bool) {
	n := d.nodes[ch.pin()]
	if ch.Op == Insert && ch.AfterID != "" {
		n = n.parent
	}
	if ch.Op == Remove {
		n.walk(func(gone *node) { breaks = breaks || gone.locked })
	}
	return breaks || n.lock() != nil
}
