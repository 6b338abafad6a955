// Package projector keeps read models in step with the log, and rebuilds them while they serve.
//
// A projection's tables are named by its version and a generation. Rows and checkpoint commit together
// under a lock on the checkpoint, so any number of nodes can run the same projection: whichever comes
// first applies an event, and the others find it done. No node leads, so none needs replacing.
package projector

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/event"
	"docket/eventstore"
)

// A Definition says what a projection's tables are and how events change them.
type Definition struct {
	Name string
	// Version must go up with any change to Tables or Apply. The new version then builds by itself.
	Version int
	Tables  []Table
	// Follows lists the categories whose events Apply gets, decoded. With none, it gets every event, undecoded.
	Follows []event.Category
	// Also adds single types of event from other categories.
	Also map[string]event.Category
	// Apply only writes, and cannot read, so that a whole batch goes to the database in one round trip.
	Apply func(w *Writer, e Event) error
	// Purge gives, for a category, the statements that remove all that one of its streams has left in the tables. They run
	// at its tombstone, with its id for every parameter. A projection that decodes events is given none that is erased.
	Purge map[string][]string
}

// A Table is one of a projection's tables. SQL refers to it as {name}.
type Table struct {
	Name    string
	Columns string
	Indexes []string // column lists
	// Searchable gives it a full-text index. Package sqldb says which columns that needs.
	Searchable bool
}

// An Event is a stored event on its way into a projection.
type Event struct {
	*eventstore.Event
	Resource string // the id of what its stream is about
	Body     event.Event
}

// An EventError names the event that a projection cannot get past.
type EventError struct {
	Event *eventstore.Event
	Err   error
}

func (e *EventError) Error() string {
	return fmt.Sprintf("event %s (%s, at position %s): %v", e.Event.ID, e.Event.Type, e.Event.Position, e.Err)
}

func (e *EventError) Unwrap() error { return e.Err }

// categoryOf returns the followed category that an event belongs to, if there is one.
func (d *Definition) categoryOf(e *eventstore.Event) (event.Category, bool) {
	name, _ := e.Subject()
	if i := slices.IndexFunc(d.Follows, func(c event.Category) bool { return c.Name == name }); i >= 0 {
		return d.Follows[i], true
	}
	category, also := d.Also[e.Type]
	return category, also
}

func (d *Definition) wants(e *eventstore.Event) bool {
	if d.Follows == nil {
		return true
	} else if category, _ := e.Subject(); e.Gone() {
		return e.Type == eventstore.Tombstone && d.Purge[category] != nil
	}
	_, followed := d.categoryOf(e)
	return followed
}

// write turns a batch into statements.
func (d *Definition) write(g *generation, batch eventstore.Batch, rowByRow bool) (*Writer, error) {
	w := &Writer{Batch: batch, generation: g, rowByRow: rowByRow, lastSet: map[setting]int{}}
	for _, stored := range batch.Events {
		if !d.wants(stored) {
			continue
		}
		w.current = stored
		if err := d.writeOne(w, stored); err != nil {
			return nil, &EventError{Event: stored, Err: err}
		}
	}
	return w, nil
}

func (d *Definition) writeOne(w *Writer, stored *eventstore.Event) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil { // here, and not in the router, the event is still known
			err = fmt.Errorf("panic: %v", panicked)
		}
	}()
	e := Event{Event: stored}
	name, resource := stored.Subject()
	if e.Resource = resource; stored.Gone() && d.Follows != nil {
		for _, statement := range d.Purge[name] {
			w.Exec(statement, slices.Repeat([]any{resource}, strings.Count(statement, "?"))...)
		}
		return nil
	}
	if category, followed := d.categoryOf(stored); followed {
		if e.Body, err = category.Decode(stored.Type, stored.Schema, stored.Data); err != nil {
			return err
		}
	}
	return d.Apply(w, e)
}
