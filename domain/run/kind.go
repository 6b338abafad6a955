package run

// A Kind is what a run is for. It says which of a ticket's optional fields is set.
type Kind string

// The kinds.
const (
	ChatTurn     Kind = "chat"     // a person's words in a conversation
	DocumentTurn Kind = "document" // a person's words on a document, at Anchor
	InputRun     Kind = "input"    // an installed buildout, run once on Input
	TrialRun     Kind = "trial"    // a version of a buildout, run on the eval case that Trial names
	LaneRun      Kind = "lane"     // a job's specialist or reviewer, under the terms in Lane
	DirectCall   Kind = "call"     // an outside agent's one call of a tool, Direct, in which no model takes part
)

// Kind returns the run's kind, also for a ticket that was stored without one.
func (t Ticket) Kind() Kind {
	switch {
	case t.StoredKind != "":
		return t.StoredKind
	case t.Trial != nil:
		return TrialRun
	case t.Lane != nil:
		return LaneRun
	case t.Direct != nil:
		return DirectCall
	case t.Anchor != "":
		return DocumentTurn
	case t.Input != nil:
		return InputRun
	}
	return ChatTurn
}
