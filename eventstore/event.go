package eventstore

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"
)

// A Position is a place in the log. Positions from one log sort, as strings, in log order.
// They mean nothing else, and they change when a log moves to another backend.
type Position string

// Start sorts before every event, on every backend.
const Start Position = "0"

// An Event is one stored fact. Its JSON form is public: history, the live feed and exports use it.
type Event struct {
	ID       string    `json:"id"`
	Type     string    `json:"type"`
	Stream   string    `json:"stream"`
	Version  int64     `json:"version" doc:"Counts the stream's events from 1."`
	Position Position  `json:"position,omitzero" doc:"Sorts, as a string, in log order."`
	Time     time.Time `json:"time"`
	Metadata
	Data jsontext.Value `json:"data,omitzero"`
}

// Metadata says who caused an event and how to read its payload.
type Metadata struct {
	Schema        int      `json:"schema" doc:"The version of the shape of data."`
	WorkspaceID   string   `json:"workspace_id"`
	Actor         Actor    `json:"actor"`
	CorrelationID string   `json:"correlation_id"`
	CausationID   string   `json:"causation_id"`
	Request       *Request `json:"request,omitzero" doc:"On the last event of a command that carried an Idempotency-Key."`
	Traceparent   string   `json:"traceparent,omitempty" doc:"The span of the event's append, as in W3C Trace Context, if traces were on."`
	Salt          string   `json:"salt,omitempty" doc:"Keeps what remains of an erased event from confirming a guess. It is erased with the data."`

	Erased   bool      `json:"erased,omitzero" doc:"The event has lost its data, its request and its salt."`
	Digest   string    `json:"digest,omitempty" doc:"Of an erased event: what stands for them in its leaf."`
	KeptLeaf tlog.Hash `json:"leaf,omitzero" doc:"Of an erased event that had no salt: its leaf, where a digest would not give it."`
}

// An Actor is who acted, for whom, and how they authenticated.
type Actor struct {
	ID         string `json:"id"`
	Kind       string `json:"kind" enum:"person,bot,host,system"`
	OnBehalfOf string `json:"on_behalf_of"`
	Via        string `json:"via"`
}

// A Request lets a retried command be recognised and given its first answer again.
type Request struct {
	Key    string         `json:"key" doc:"A digest of the actor, the route and the Idempotency-Key."`
	Hash   string         `json:"hash" doc:"A digest of the request."`
	Answer jsontext.Value `json:"answer"`
}

// Subject splits the stream's name into the kind of thing that the event is about, and its id.
func (e *Event) Subject() (category, id string) {
	category, id, _ = strings.Cut(e.Stream, "-")
	return category, id
}

// envelopeSize is a generous allowance for everything in an event but its variable parts.
const envelopeSize = 640

// Size is an upper estimate of the bytes that the event takes when stored or held.
func (e *Event) Size() int {
	size := envelopeSize + len(e.Data)
	if e.Request != nil {
		size += len(e.Request.Answer)
	}
	return size
}
