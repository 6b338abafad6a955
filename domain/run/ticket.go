package run

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/roster"
)

// An ID identifies a run: the id of its thread, which is a conversation or a document, then "_" and a suffix.
// A turn and its run have the same id.
type ID string

// NewID returns the id of a run in a thread.
func NewID(thread, suffix string) ID { return ID(thread + "_" + suffix) }

// Thread returns the id of the conversation or the document. Its runs take their turns in order.
func (id ID) Thread() string {
	thread, _, _ := strings.Cut(string(id), "_")
	return thread
}

// Goldie is the coworker who answers the turns of every document.
const Goldie roster.BotID = "goldie"

// A Ticket is what a run is asked to do, and for whom.
type Ticket struct {
	ID        ID                 `json:"run_id"`
	Bot       roster.BotID       `json:"bot_id"`
	Person    access.PersonID    `json:"person_id"`
	Workspace access.WorkspaceID `json:"workspace_id"`
	Text      string             `json:"text"`
	// StoredKind is empty in the tickets of older releases, so read it with Kind.
	StoredKind Kind `json:"kind,omitempty" enum:"chat,document,input,trial,lane,call"`
	// Anchor lends the coworker, for this run only, the right to read its document and to file at it.
	Anchor folio.ID       `json:"anchor_id,omitempty"`
	Input  jsontext.Value `json:"input,omitzero"`
	Trial  *Trial         `json:"trial,omitzero"`
	Direct *Call          `json:"call,omitzero"`
	Lane   *LaneTerms     `json:"lane,omitzero"`
	Review *folio.Review  `json:"review,omitzero"`
}

// LaneTerms are a lane's terms for a run. They only ever narrow what the coworker was granted.
type LaneTerms struct {
	Job  string      `json:"job_id"`
	Task string      `json:"task_id"`
	Tier roster.Tier `json:"tier"`
	// ReadOnly withholds every tool that could change something, and Asks has a person approve each connector's call.
	ReadOnly bool `json:"read_only,omitzero"`
	Asks     bool `json:"asks,omitzero"`
}

// InConversation reports whether the run's thread is a conversation.
func (t Ticket) InConversation() bool {
	return t.Kind() == ChatTurn || t.Kind() == InputRun || t.Kind() == DirectCall
}

func (t Ticket) readOnly() bool { return t.Kind() == LaneRun && t.Lane.ReadOnly }

// TicketFor returns the ticket of a turn on a document.
func TicketFor(turn folio.TurnSent, in access.WorkspaceID) Ticket {
	return Ticket{ID: ID(turn.ID), Bot: Goldie, Person: turn.Builder, Workspace: in, StoredKind: DocumentTurn, Text: turn.Text, Anchor: turn.Anchor, Review: turn.Review}
}

// Audience is the run's person, and admins. A trial is evidence for a promotion, and so is its workspace's.
func (t Ticket) Audience() access.Audience {
	a := access.Audience{Resource: string(t.ID), Reach: access.ReachOwner, Workspace: t.Workspace, Owner: t.Person}
	if t.Kind() == TrialRun {
		a.Reach = access.ReachWorkspace
	}
	return a
}

// Parties are those between whom a run takes place. It goes on only while the person builds in the workspace and can use the coworker.
type Parties struct {
	Bot       roster.BotID
	Person    access.PersonID
	Workspace access.WorkspaceID
}

// Unentitled is what a run fails with once that has ceased to hold.
const Unentitled = "The coworker was retired, or its person may no longer use it."

// An Order is a ticket, and the event that it follows from.
type Order struct {
	Ticket
	Cause       string `json:"cause"`
	Correlation string `json:"correlation"`
	// Traceparent is that event's, if it has one.
	Traceparent string `json:"traceparent,omitempty"`
}

// Limits bound one run.
type Limits struct {
	// Steps counts calls of a model and of tools.
	Steps  int `json:"steps"`
	Tokens int `json:"tokens"`
	// Seconds counts the time spent in those calls, and not the time spent waiting for a person.
	Seconds int `json:"seconds"`
}

// DefaultLimits are generous for a turn, and stop a loop.
var DefaultLimits = Limits{Steps: 50, Tokens: 500_000, Seconds: 600}

// A Lease is one worker's right to advance a run. Its epoch is the fence: once another
// worker has claimed the run, nothing is recorded under an earlier one.
type Lease struct {
	Worker string    `json:"worker"`
	Epoch  int       `json:"epoch"`
	Until  time.Time `json:"until"`
}
