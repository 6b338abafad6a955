package run

import (
	"slices"

	"docket/domain/folio"
)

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
