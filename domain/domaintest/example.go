// Package domaintest runs a rule's examples: given these events, when this command, then these events,
// this refusal, or both.
package domaintest

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// Events is a stream, or a part of one.
type Events = []event.Event

// An Example is one case of a rule about the state S.
type Example[S any] struct {
	Name    string
	Given   Events
	When    func(*S) (Events, error)
	Then    Events
	Refused string // as Refusal writes it
}

// State is a pointer to a type that folds a stream.
type State[S any] interface {
	*S
	event.State
}

// Run checks each example on a stream that begins with the background, and that deciding left the state alone.
func Run[S any, P State[S]](t *testing.T, c event.Category, background Events, examples []Example[S]) {
	t.Helper()
	for _, x := range examples {
		t.Run(x.Name, func(t *testing.T) {
			given := slices.Concat(background, x.Given)
			state := Fold[S, P](t, c, given)
			events, err := x.When(state)
			if got := Refusal(err); got != x.Refused {
				t.Errorf("refused with %q (%v), want %q", got, err, x.Refused)
			}
			if got, want := written(t, c, events), written(t, c, x.Then); got != want {
				t.Errorf("decided:\n%.2000s\nwant:\n%.2000s", got, want)
			}
			if !reflect.DeepEqual(state, Fold[S, P](t, c, given)) {
				t.Error("deciding changed the state")
			}
			Fold[S, P](t, c, slices.Concat(given, events)) // what is decided must fold
		})
	}
}

// Fold returns the state of a stream whose events have been stored and read back.
func Fold[S any, P State[S]](t *testing.T, c event.Category, events Events) *S {
	t.Helper()
	state := new(S)
	for i, e := range events {
		schema, data, err := c.Encode(e)
		if err == nil {
			e, err = c.Decode(e.EventType(), schema, data)
		}
		if err != nil {
			t.Fatal(err)
		}
		P(state).Evolve(e, int64(i+1))
	}
	return state
}

func written(t *testing.T, c event.Category, events Events) string {
	t.Helper()
	var out strings.Builder
	for _, e := range events {
		_, data, err := c.Encode(e)
		if err != nil {
			t.Fatal(err)
		}
		out.WriteString(e.EventType() + " " + string(data) + "\n")
	}
	return out.String()
}

// Refusal returns a fault's code and then its fields, as in "invalid name title", or "" for no error.
func Refusal(err error) string {
	if err == nil {
		return ""
	}
	f, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return NotAFault
	}
	words := []string{f.Code}
	for _, field := range f.Fields {
		words = append(words, field.Field)
	}
	return strings.Join(words, " ")
}

// NotAFault is the Refusal of an error that a caller would meet as a 500.
const NotAFault = "not a fault"

// Workspace is where the examples take place.
const Workspace access.WorkspaceID = "w"

// The people of the examples.
var (
	Admin     = access.Principal{ID: "admin", Kind: access.KindPerson, Person: "admin", Admin: true}
	Owner     = member("owner", Workspace, access.Owner)
	Builder   = member("builder", Workspace, access.Builder)
	Colleague = member("colleague", Workspace, access.Builder)
	Viewer    = member("viewer", Workspace, access.Viewer)
	Outsider  = member("outsider", "elsewhere", access.Owner)
)

func member(id access.PersonID, in access.WorkspaceID, role access.Role) access.Principal {
	return access.Principal{ID: string(id), Kind: access.KindPerson, Person: id, Roles: map[access.WorkspaceID]access.Role{in: role}}
}

// BotOf returns a person's coworker, which may read the given resources.
func BotOf(owner access.Principal, readable ...string) access.Principal {
	owner.ID, owner.Kind, owner.Readable = "bot", access.KindBot, readable
	return owner
}
