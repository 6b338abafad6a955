package access

import (
	"slices"
	"time"

	"docket/domain/event"
	"docket/domain/prose"
)

// Audits is the category of the streams that record who read what. Each holds one actor's reads in one
// AuditPeriod, so none grows long. Only admins and auditors see them.
var Audits = event.NewCategory("audit", event.On(event.NoTopic),
	event.Of(LogExported{Format: "csv", Filter: "type=proposal.accepted"}, func(e LogExported) string {
		if e.Format == "audit" && e.Filter != "" {
			return "Exported the end of the log"
		} else if e.Format == "audit" {
			return "Exported the whole log"
		}
		return "Exported the history as " + e.Format
	}),
	event.Of(ConversationsRead{}, func(e ConversationsRead) string {
		return "Read " + prose.Count(len(e.Conversations), "conversation") + " of others"
	}),
)

// AuditPeriod is how long one record of reading a conversation stands for further reads of it. Periods follow the clock.
const AuditPeriod = time.Hour

type (
	// LogExported records that the log, or the part of it that the actor may see, was handed out as a file.
	LogExported struct {
		Format string `json:"format" enum:"audit,csv,cloudevents"`
		Filter string `json:"filter,omitempty" doc:"The filters of the history, as a query string."`
		// Taken is set if the log could not be written then, and the record had to wait.
		Taken time.Time `json:"taken_at,omitzero" doc:"When the export began, if it could not be recorded then."`
	}
	// ConversationsRead records that an admin or an auditor was shown something of other people's conversations.
	ConversationsRead struct {
		Conversations []string  `json:"conversation_ids"`
		Shown         time.Time `json:"shown_at,omitzero" doc:"When they were shown, if it could not be recorded then."`
	}
)

func (LogExported) EventType() string       { return "log.exported" }
func (ConversationsRead) EventType() string { return "conversation.read" }

// An Audit is what one actor has read in one period.
type Audit struct{ read map[string]bool }

// Evolve implements event.State.
func (a *Audit) Evolve(e event.Event, _ int64) {
	if e, ok := e.(ConversationsRead); ok {
		if a.read == nil {
			a.read = map[string]bool{}
		}
		for _, id := range e.Conversations {
			a.read[id] = true
		}
	}
}

// Read records, as one event, those of some conversations that are not yet on record. Shown is zero unless the record is late.
func (a *Audit) Read(conversations []string, shown time.Time) []event.Event {
	unrecorded := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(conversations))), func(id string) bool { return a.read[id] })
	if len(unrecorded) == 0 {
		return nil
	}
	return []event.Event{ConversationsRead{Conversations: unrecorded, Shown: shown}}
}
