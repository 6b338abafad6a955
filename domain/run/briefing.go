package run

import (
	"slices"

	"docket/domain/event"
	"docket/domain/folio"
)

// PinOnDocument is Pin for a briefing that describes a document at some version.
func (r *Run) PinOnDocument(instruction, briefing string, version int64, limits Limits) []event.Event {
	briefed := r.Pin(instruction, briefing, limits)[0].(Briefed)
	briefed.DocumentVersion = version
	return []event.Event{briefed}
}

// VersionShown returns the document's version when the model was last shown a folio, by a tool or else by the briefing,
// or 0 if it never was. A result that came after the reply being acted on does not count: the model has yet to read it.
func (r *Run) VersionShown(id folio.ID) int64 {
	read := r.Returned
	for i := len(r.Messages) - 1; len(r.pending) > 0 && !r.State.Over() && i >= 0 && r.Messages[i].Role == Tool; i-- {
		read = read[:len(read)-1]
	}
	for _, result := range slices.Backward(read) {
		if version, shown := result.Shown[id]; shown {
			return version
		}
	}
	return r.Brief.DocumentVersion
}
