// Package event declares what is known of each domain event: its stored form, an example, its sentence and its live topics.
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

// Erased is the tombstone that ends a stream which an erasure covers. It may appear in any stream, and nothing follows it.
type Erased struct{}

func (Erased) EventType() string { return "stream.erased" }

// ErrTooNew means that a later release wrote the event.
var ErrTooNew = errors.New("it was written by a newer release of Docket")

// A Category is a family of streams, such as the bots', and the events that they hold.
type Category struct {
	Name string
	// Topic returns the live topic of the stream with the given id.
	Topic func(id string) Topic
	kinds map[string]Kind
}

// NewCategory declares a category. Its name may not contain a hyphen.
func NewCategory(name string, topic func(id string) Topic, kinds ...Kind) Category {
	c := Category{Name: name, Topic: topic, kinds: map[string]Kind{}}
	for _, k := range append(kinds, Of(Noted{}, "Noted a request that changed nothing"), Of(Erased{}, "Erased it")) {
		c.kinds[k.example.EventType()] = k
	}
	return c
}

// Stream names the stream of the thing with the given id.
func (c Category) Stream(id string) string { return c.Name + "-" + id }

// Events yields the example of each of the category's events.
func (c Category) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for _, k := range c.kinds {
			if !yield(k.example) {
				return
			}
		}
	}
}

// Sentence says what an event of the category did, for people who read the history.
func (c Category) Sentence(e Event, name Namer) string {
	return c.kinds[e.EventType()].sentence(e, name)
}

// Topics returns those of an event in the stream with the given id: the stream's own, and its kind's. Either may be NoTopic.
func (c Category) Topics(id, eventType string) [2]Topic {
	return [2]Topic{c.Topic(id), c.kinds[eventType].topic}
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
