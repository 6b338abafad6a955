package logtest

import (
	"crypto/rand"
	"errors"
	"reflect"
	"testing"

	"docket/eventstore"
)

// Tombstone returns the event that ends a stream for an erasure.
func Tombstone(erasure string) eventstore.Event {
	e := Event(`{}`)
	e.Type, e.Salt, e.Actor.Via = eventstore.Tombstone, rand.Text(), eventstore.ViaErasure+erasure
	return e
}

// EveryForm returns an event of each form that a leaf can have: with no salt, with none and a request, and with both.
func EveryForm(data string) []eventstore.Event {
	plain, keyed, salted := Event(data), Event(data), Event(data)
	keyed.Request = &eventstore.Request{Key: "k", Hash: "h", Answer: []byte(data)}
	salted.Request, salted.Salt, salted.CorrelationID = keyed.Request, rand.Text(), "the caller's words"
	return []eventstore.Event{plain, keyed, salted}
}

func erased(t *testing.T, log eventstore.Log) {
	gone, kept := NewStream(), NewStream()
	Append(t, log, gone, 0, EveryForm(`{"text":"secret"}`)...)
	Append(t, log, kept, 0, EveryForm(`{"text":"public"}`)...)
	for _, stream := range []string{gone, NewStream()} {
		if err := log.Erase(t.Context(), stream); !errors.Is(err, eventstore.ErrNotOrdered) {
			t.Fatalf("erasing a stream that has no tombstone: %v", err)
		}
	}
	Append(t, log, gone, 3, Tombstone("1"))
	before := All(t, log, eventstore.Start)
	for range 2 {
		check(t, log.Erase(t.Context(), gone))
	}
	after := All(t, log, eventstore.Start)
	for i, want := range before {
		if want.Stream == gone {
			want = want.Blank()
		}
		if got := after[i]; !reflect.DeepEqual(got, want) || got.Leaf() != before[i].Leaf() || !got.WellFormed() || before[i].Erased {
			t.Errorf("event %d is\n%+v, want\n%+v", i+1, got, want)
		}
	}

	// A restore appends events that are blank already.
	restored, blank := NewStream(), EveryForm(`{}`)[2].Blank()
	Append(t, log, restored, 0, blank)
	if got, err := log.ReadStream(t.Context(), restored, 0, 1); err != nil || got[0].Metadata != blank.Metadata || got[0].Data != nil {
		t.Errorf("a blank event came back as %+v, %v", got, err)
	}
}
