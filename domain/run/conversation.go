package run

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
	"docket/domain/roster"
)

// Conversations is the category of conversations' streams.
var Conversations = event.NewCategory("conversation", event.OnItsOwn("conversation"),
	event.Of(ConversationStarted{}, func(e ConversationStarted, name event.Namer) string {
		return "Began a conversation with " + name(string(e.Bot))
	}),
	event.Of(TurnAdded{Ticket{Text: "When is payment due?"}}, func(e TurnAdded) string {
		if e.Turn.Text == "" {
			return "Gave the coworker an input"
		}
		return "Said " + prose.Quoted(e.Turn.Text)
	}),
).WithArchiving()

// A ConversationID identifies a conversation.
type ConversationID string

type (
	// ConversationStarted opens a conversation between a person and a coworker.
	ConversationStarted struct {
		ID        ConversationID     `json:"conversation_id"`
		Bot       roster.BotID       `json:"bot_id"`
		Person    access.PersonID    `json:"person_id"`
		Workspace access.WorkspaceID `json:"workspace_id"`
	}
	// TurnAdded is something that the person said, and the ticket of the run that answers it.
	TurnAdded struct {
		Turn Ticket `json:"turn"`
	}
)

func (ConversationStarted) EventType() string { return "conversation.started" }
func (TurnAdded) EventType() string           { return "conversation.turn_added" }

// Audience implements access.Founding.
func (e ConversationStarted) Audience() access.Audience {
	return access.Audience{Resource: string(e.ID), Reach: access.ReachOwner, Workspace: e.Workspace, Owner: e.Person}
}

// A Conversation is a person's turns with one coworker.
type Conversation struct {
	ConversationStarted
	runs []ID
}

// Evolve implements event.State.
func (c *Conversation) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case ConversationStarted:
		c.ConversationStarted = e
	case TurnAdded:
		c.runs = append(c.runs, e.Turn.ID)
	}
}

// Say adds a turn. An admin can read anyone's conversation, but a run acts for its person, so only they can speak in it.
func (c *Conversation) Say(by access.Principal, id ID, text string) ([]event.Event, error) {
	if c.ID == "" {
		return nil, fault.NotFound("conversation")
	}
	if err := by.May(access.Builder, "conversation", c.Audience()); err != nil {
		return nil, err
	}
	if by.Person != c.Person {
		return nil, fault.Denied("This is someone else's conversation. Start one of your own.")
	}
	var check fault.Check
	check.Required("text", text)
	check.Prose("text", text)
	if err := check.Err(); err != nil {
		return nil, err
	}
	return []event.Event{TurnAdded{Ticket{ID: id, Bot: c.Bot, Person: c.Person, Workspace: c.Workspace, StoredKind: ChatTurn, Text: text}}}, nil
}

// ArchivableBy admits the conversation's person, and admins.
func (c *Conversation) ArchivableBy(by access.Principal) error {
	if c.ID == "" {
		return fault.NotFound("conversation")
	}
	return by.May(access.Viewer, "conversation", c.Audience())
}

// Before returns the runs that came before one, oldest first.
func (c *Conversation) Before(id ID) []ID {
	return slices.Clone(c.runs[:max(slices.Index(c.runs, id), 0)])
}

// StartInputRun returns a conversation of one turn, in which an installed buildout is given JSON instead of words.
func StartInputRun(started ConversationStarted, id ID, input jsontext.Value) ([]event.Event, error) {
	var c fault.Check
	if c.Size("input", len(input), maxInput); input.Kind() != '{' {
		c.Fail("input", "must be an object of named inputs")
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	return []event.Event{started, TurnAdded{Ticket{ID: id, Bot: started.Bot, Person: started.Person, Workspace: started.Workspace, StoredKind: InputRun, Input: input}}}, nil
}

// StartDirectCall returns a conversation of one turn, which is an outside agent's call of a tool.
func StartDirectCall(started ConversationStarted, id ID, name string, arguments jsontext.Value) ([]event.Event, error) {
	var c fault.Check
	c.Line("name", name)
	if c.Size("arguments", len(arguments), maxInput); c.Err() != nil {
		return nil, c.Err()
	}
	call := &Call{ID: "call", Tool: name, Arguments: Storable(string(arguments))}
	return []event.Event{started, TurnAdded{Ticket{
		ID: id, Bot: started.Bot, Person: started.Person, Workspace: started.Workspace,
		StoredKind: DirectCall, Text: "An outside agent calls " + name + " with " + Shorten(call.Arguments, 4<<10), Direct: call,
	}}}, nil
}

const maxInput = 256 << 10

// ProgramInput returns what a buildout is given. Words come under the names that bundles commonly use for them.
func (t Ticket) ProgramInput() jsontext.Value {
	if t.Kind() == InputRun {
		return t.Input
	}
	input, _ := json.Marshal(map[string]string{"text": t.Text, "question": t.Text, "message": t.Text}, json.Deterministic(true))
	return input
}
