// Package erasure holds the rules of erasing: who may order it, what it covers, and what holds it back.
package erasure

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/prose"
)

// Erasures is the category of erasures' streams. They are never erased themselves.
var Erasures = event.NewCategory("erasure", event.On(event.SettingsTopic),
	event.Of(Ordered{Stream: exampleStream, Reason: "A password was pasted.", Streams: []Target{{Stream: exampleStream}}}, func(e Ordered) string {
		return "Ordered the erasure of " + e.Stream + prose.Because(e.Reason)
	}),
	event.Of(Widened{Streams: []Target{{Stream: exampleStream}}}, func(e Widened) string {
		return "Found " + prose.Count(len(e.Streams), "more stream") + " to erase"
	}),
	event.Of(Stalled{Obstacle: "A legal hold covers it."}, func(e Stalled) string { return "Could not finish the erasure" + prose.Because(e.Obstacle) }),
	event.Of(Finished{}, "Finished the erasure"),
	event.Of(SuccessorNamed{}, func(e SuccessorNamed, name event.Namer) string {
		return "Named " + name(string(e.To)) + " as the erased person's successor"
	}),
)

const exampleStream = "conversation-019b7a52-6c1e-7d40-8a53-2f0e9c4b7d11"

// An ID identifies an erasure.
type ID string

// A Target is a stream that an erasure covers, and who could see it. They are told that it was erased, and others that it does not exist.
type Target struct {
	Stream    string             `json:"stream"`
	Reach     access.Reach       `json:"reach,omitempty" enum:"everyone,workspace,owner"`
	Workspace access.WorkspaceID `json:"workspace_id,omitempty"`
	Owner     access.PersonID    `json:"owner_id,omitempty"`
	// With is the stream of a conversation's coworker.
	With string `json:"with,omitempty"`
}

// A verifier of exports reads the reason and the streams of these events, so those fields are permanent.
type (
	// Ordered says what is to be erased, and why. Its actor is who asked.
	Ordered struct {
		ID      ID              `json:"erasure_id"`
		Person  access.PersonID `json:"person_id,omitempty" doc:"Absent if Docket itself ordered it."`
		Stream  string          `json:"stream"`
		Reason  string          `json:"reason"`
		Copies  bool            `json:"copies,omitzero"`
		Streams []Target        `json:"streams"`
	}
	// Widened adds streams that belong to what is being erased.
	Widened struct {
		Streams []Target `json:"streams"`
	}
	// Stalled says why an erasure stays pending. Docket goes on trying.
	Stalled struct {
		Obstacle string `json:"obstacle"`
	}
	// Finished says that nothing of the streams' content is left.
	Finished struct{}
	// SuccessorNamed says who answers for an erased person, whose own stream no longer can.
	SuccessorNamed struct {
		To access.PersonID `json:"to_id"`
	}
)

func (Ordered) EventType() string        { return "erasure.ordered" }
func (Widened) EventType() string        { return "erasure.widened" }
func (Stalled) EventType() string        { return "erasure.stalled" }
func (Finished) EventType() string       { return "erasure.done" }
func (SuccessorNamed) EventType() string { return "erasure.successor_named" }

// Audience implements access.Founding.
func (e Ordered) Audience() access.Audience {
	return access.Audience{Resource: string(e.ID), Reach: access.ReachOwner, Owner: e.Person}
}
