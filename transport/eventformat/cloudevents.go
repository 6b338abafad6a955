package eventformat

import (
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/eventstore"
)

// A cloudEvent is an event in the JSON format of CloudEvents 1.0.
type cloudEvent struct {
	SpecVersion     string    `json:"specversion"`
	ID              string    `json:"id"`
	Source          string    `json:"source"`
	Type            string    `json:"type"`
	Subject         string    `json:"subject"`
	Time            time.Time `json:"time"`
	DataContentType string    `json:"datacontenttype"`

	// Extensions. Their names may have only lower-case letters and digits.
	Sequence      eventstore.Position `json:"sequence"`
	StreamVersion int64               `json:"streamversion"`
	SchemaVersion int                 `json:"schemaversion"`
	Workspace     string              `json:"workspaceid,omitempty"`
	ActorID       string              `json:"actorid"`
	ActorKind     string              `json:"actorkind"`
	OnBehalfOf    string              `json:"onbehalfof,omitempty"`
	Via           string              `json:"actorvia,omitempty"`
	Correlation   string              `json:"correlationid,omitempty"`
	Causation     string              `json:"causationid,omitempty"`
	Traceparent   string              `json:"traceparent,omitempty"`
	Erased        bool                `json:"erased,omitzero"`

	Data jsontext.Value `json:"data,omitzero"`
}

func newCloudEvent(e *eventstore.Event) cloudEvent {
	return cloudEvent{
		SpecVersion: "1.0", ID: e.ID, Source: "/docket", Type: e.Type, Subject: e.Stream, Time: e.Time, DataContentType: "application/json",
		Sequence: e.Position, StreamVersion: e.Version, SchemaVersion: e.Schema, Workspace: e.WorkspaceID,
		ActorID: e.Actor.ID, ActorKind: e.Actor.Kind, OnBehalfOf: e.Actor.OnBehalfOf, Via: e.Actor.Via,
		Correlation: e.CorrelationID, Causation: e.CausationID, Traceparent: e.Traceparent, Erased: e.Erased, Data: e.Data,
	}
}

// CloudEvent returns one event in the JSON format of CloudEvents.
func CloudEvent(e *eventstore.Event) ([]byte, error) { return json.Marshal(newCloudEvent(e)) }

type batchEncoder struct{ out *jsontext.Encoder }

func newBatchEncoder(w io.Writer) Encoder {
	out := jsontext.NewEncoder(w)
	_ = out.WriteToken(jsontext.BeginArray) // it is only buffered
	return batchEncoder{out}
}

func (b batchEncoder) Encode(e *eventstore.Event) error {
	return json.MarshalEncode(b.out, newCloudEvent(e))
}
func (b batchEncoder) Close() error { return b.out.WriteToken(jsontext.EndArray) }
