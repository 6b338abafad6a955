package event

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Kind is all that is known of one type of event.
type Kind struct {
	example  Event
	sentence func(Event, Namer) string
	topic    Topic
	upcasts  []Upcast
	decode   func([]byte) (Event, error)
}

// A Sentence says what an event did: in fixed words, from its fields, or from those and the names that go with their ids.
type Sentence[E Event] interface {
	string | func(E) string | func(E, Namer) string
}

// A Namer returns the name of a person, a coworker or a host, as far as the reader may know it.
type Namer func(id string) string

// An Upcast rewrites a payload from one schema to the next.
type Upcast func(jsontext.Value) (jsontext.Value, error)

// Of declares a kind of event. The API's reference shows the example, and fills in the required fields that it leaves out.
// The schema number is one more than the number of upcasts: to change a payload's shape, change E and add an upcast.
func Of[E Event, S Sentence[E]](example E, sentence S, upcasts ...Upcast) Kind {
	return Kind{
		example: example,
		upcasts: upcasts,
		sentence: func(e Event, name Namer) string {
			switch say := any(sentence).(type) {
			case func(E) string:
				return say(e.(E))
			case func(E, Namer) string:
				return say(e.(E), name)
			default:
				return say.(string)
			}
		},
		decode: func(data []byte) (Event, error) {
			var e E
			err := json.Unmarshal(data, &e)
			return e, err
		},
	}
}

// AlsoOn puts the kind on a topic besides that of its stream.
func (k Kind) AlsoOn(t Topic) Kind {
	k.topic = t
	return k
}

func (k Kind) schema() int { return len(k.upcasts) + 1 }
