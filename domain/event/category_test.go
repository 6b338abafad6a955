package event

import (
	"bytes"
	"errors"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// renamed was stored with "label" in schema 1, and with "title" in schema 2.
type renamed struct {
	Name string `json:"name"`
}

func (renamed) EventType() string { return "thing.renamed" }

func renaming(from, to string) Upcast {
	return func(data jsontext.Value) (jsontext.Value, error) {
		if !bytes.Contains(data, []byte(from)) {
			return nil, errUpcast
		}
		return bytes.Replace(data, []byte(from), []byte(to), 1), nil
	}
}

var (
	errUpcast = errors.New("not of this schema")
	things    = NewCategory("thing", On(NoTopic), Of(renamed{}, "Renamed it", renaming("label", "title"), renaming("title", "name")))
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		eventType string
		schema    int
		data      string
		want      Event
		err       error
	}{
		{"thing.renamed", 1, `{"label":"a"}`, renamed{"a"}, nil},
		{"thing.renamed", 2, `{"title":"a"}`, renamed{"a"}, nil},
		{"thing.renamed", 3, `{"name":"a"}`, renamed{"a"}, nil},
		{"request.noted", 1, `{}`, Noted{}, nil},
		{"thing.renamed", 1, `{}`, nil, errUpcast},
		{"thing.renamed", 4, `{"name":"a"}`, nil, ErrTooNew},
		{"thing.painted", 1, `{}`, nil, ErrTooNew},
	} {
		if got, err := things.Decode(c.eventType, c.schema, jsontext.Value(c.data)); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s at schema %d: got %v, %v; want %v, %v", c.eventType, c.schema, got, err, c.want, c.err)
		}
	}
}

func TestEncodeWritesThePresentSchemaOfADeclaredEvent(t *testing.T) {
	if schema, data, err := things.Encode(renamed{"a"}); schema != 3 || string(data) != `{"name":"a"}` || err != nil {
		t.Errorf("got %d, %s, %v", schema, data, err)
	}
	if _, _, err := NewCategory("other", On(NoTopic)).Encode(renamed{}); err == nil {
		t.Error("an event was encoded for a category that could not read it back")
	}
}
