// Package event gives domain events their stored form: a constant name, a schema number and JSON.
package event

import (
	"errors"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Event is a fact in the past tense.
type Event interface {
	// EventType returns the stored name, which never changes.
	EventType() string
}

// State is what a stream's events add up to.
type State interface {
	// Evolve applies the stream's next event, which has the given version. It cannot fail.
	Evolve(e Event, version int64)
}

// Noted changes nothing. It carries the idempotency key of a command that had nothing to do,
// so that a late retry cannot undo what came after. It may appear in any stream.
type Noted struct{}

func (Noted) EventType() string { return "request.noted" }

// ErrTooNew means that a later release wrote the event.
var ErrTooNew = errors.New("it was written by a newer release of Docket")

// An Upcast rewrites a payload from one schema to the next.
type Upcast func(jsontext.Value) (jsontext.Value, error)

// A Kind is one type of event and the way from each of its past schemas to the present one.
type Kind struct {
	zero    Event
	upcasts []Upcast
	decode  func([]byte) (Event, error)
}

// Of declares a kind of event. Its schema number is one more than its number of upcasts:
// to change a payload's shape, change E and add an upcast.
func Of[E Event](upcasts ...Upcast) Kind {
	var zero E
	return Kind{zero: zero, upcasts: upcasts, decode: func(data []byte) (Event, error) {
		var e E
		err := json.Unmarshal(data, &e)
		return e, err
	}}
}

func (k Kind) schema() int { return len(k.upcasts) + 1 }

// A Category is a family of streams, such as the bots', and the events that they hold.
type Category struct {
	Name  string
	kinds map[string]Kind
}

// NewCategory declares a category. Its name may not contain a hyphen.
func NewCategory(name string, kinds ...Kind) Category {
	c := Category{Name: name, kinds: map[string]Kind{}}
	for _, k := range append(kinds, Of[Noted]()) {
		c.kinds[k.zero.EventType()] = k
	}
	return c
}

// Stream names the stream of the thing with the given id.
func (c Category) Stream(id string) string { return c.Name + "-" + id }

// Events yields the zero value of each of the category's events.
func (c Category) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for _, k := range c.kinds {
			if !yield(k.zero) {
				return
			}
		}
	}
}

// Encode returns an event's schema number and payload.
func (c Category) Encode(e Event) (int, jsontext.Value, error) {
	k, ok := c.kinds[e.EventType()]
	if !ok {
		return 0, nil, fmt.Errorf("%s is not declared as a %s event", e.EventType(), c.Name)
	}
	data, err := json.Marshal(e, json.Deterministic(true))
	return k.schema(), data, err
}

// Decode reads a stored payload of any past schema as the present event.
func (c Category) Decode(eventType string, schema int, data jsontext.Value) (Event, error) {
	k, ok := c.kinds[eventType]
	if !ok || schema > k.schema() {
		return nil, ErrTooNew
	}
	for from := max(schema, 1); from < k.schema(); from++ {
		var err error
		if data, err = k.upcasts[from-1](data); err != nil {
			return nil, fmt.Errorf("upcast from schema %d: %w", from, err)
		}
	}
	return k.decode(data)
}
