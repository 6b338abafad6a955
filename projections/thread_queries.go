package projections

import (
	"cmp"
	"context"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/eventstore"
	"docket/projections/projector"
)

// An EntryKind is the sort of an entry in a thread.
type EntryKind string

// The kinds of entry.
const (
	CommentEntry  EntryKind = "comment"
	TurnEntry     EntryKind = "turn"
	AnswerEntry   EntryKind = "answer"
	ProposalEntry EntryKind = "proposal"
)

// An Entry is a comment, a turn, an answer or a proposal. A turn's id is also its run's.
// The fields from state on are a proposal's, except that an answer has turn_id too.
type Entry struct {
	ID       string    `json:"id"`
	Kind     EntryKind `json:"kind" enum:"comment,turn,answer,proposal"`
	Anchor   folio.ID  `json:"anchor_id"`
	Author   Author    `json:"author"`
	Time     time.Time `json:"time"`
	Version  int64     `json:"version" doc:"The document's."`
	Text     string    `json:"text,omitempty"`
	External bool      `json:"external,omitzero" doc:"The comment is for the other side, and goes out in the Word file."`

	State       folio.State  `json:"state,omitempty" enum:"pending,accepted,rejected,stale"`
	Round       int          `json:"round,omitzero" doc:"The number of the round whose Word file it came in."`
	Undisclosed bool         `json:"undisclosed,omitzero" doc:"The change was in a Word file, and was not tracked."`
	Memo        string       `json:"memo,omitempty"`
	Change      folio.Change `json:"change,omitzero"`
	Diff        []DiffPart   `json:"diff,omitzero"`
	Renumbering Renumbering  `json:"renumbering,omitzero" doc:"For a pending insertion or removal, what else accepting it would change."`
	Turn        folio.TurnID `json:"turn_id,omitempty" doc:"The turn that it answers, if any."`
	DecidedBy   string       `json:"decided_by,omitempty"`
	DecidedAt   time.Time    `json:"decided_at,omitzero"`
	Via         folio.Via    `json:"via,omitempty" enum:"explicit,moved_on"`
	Reason      string       `json:"reason,omitempty"`

	before string
}

// An Author is who made an entry. For one that came in a Word file, that is who uploaded it.
type Author struct {
	eventstore.Actor
	Name string `json:"name,omitempty" doc:"The author's name in the Word file, which proves nothing." example:"Counsel for the Supplier"`
}

var entries = source[Entry]{
	what: "proposal",
	columns: `t.id, t.kind, t.anchor, t.author, t.time, d.version, t.text,
		t.state, t.change, t.before, t.turn, t.decided_by, t.decided_at, t.via, t.reason, t.external = 1, t.undisclosed = 1, t.round`,
	from: `{entries} t JOIN {documents} d ON d.resource = t.document`,
	fields: func(e *Entry) ([]any, func() int) {
		change := weighed{jsonColumn: asJSON(&e.Change)}
		return []any{
				&e.ID, &e.Kind, &e.Anchor, asJSON(&e.Author), (*micros)(&e.Time), &e.Version, &e.Text,
				&e.State, &change, &e.before, &e.Turn, &e.DecidedBy, (*micros)(&e.DecidedAt), &e.Via, &e.Reason, &e.External, &e.Undisclosed, &e.Round,
			},
			func() int { return len(e.Text) + len(e.before) + len(e.Reason) + 2*change.size }
	},
}

// weighed is a JSON column that notes its size.
type weighed struct {
	jsonColumn
	size int
}

func (w *weighed) Scan(value any) error {
	text, _ := value.(string)
	w.size = len(text)
	return w.jsonColumn.Scan(value)
}

// finish works out a proposal's diff, which is better done once the connection has been given back.
// A coworker gets it only while the proposal is pending, as after that it holds text that may have been removed.
func (e *Entry) finish(by access.Principal) {
	if e.Kind != ProposalEntry {
		return
	}
	if e.Memo, e.Text = e.Text, ""; !by.Confined() || e.State == folio.Pending {
		e.Diff = diff(e.before, e.Change)
	}
}

// entriesFor confines a coworker to its own proposals.
func entriesFor(by access.Principal) (f filter) {
	if by.Confined() {
		f = f.and("t.kind = ? AND t.author_id = ?", ProposalEntry, by.ID)
	}
	return f
}

// A ThreadQuery asks for a page of a thread.
type ThreadQuery struct {
	Folio folio.ID `query:"folio" doc:"Only what is anchored at this folio, or would change it."`
	Page
}

// Thread lists a document's comments, turns, answers and proposals in order.
func (v *Views) Thread(ctx context.Context, by access.Principal, id folio.DocumentID, q ThreadQuery) (List[Entry], error) {
	var f filter
	if q.Folio != "" {
		f = f.and("(t.anchor = ? OR t.target = ?)", q.Folio, q.Folio)
	}
	return v.entries(ctx, by, id, f, q.Page)
}

// LatestEntries returns the end of a thread, oldest first and without diffs, for a caller who has been found to see it.
func (v *Views) LatestEntries(ctx context.Context, id folio.DocumentID, count int) ([]Entry, error) {
	latest, err := fetch(ctx, v, v.threads.Read, func(r projector.Reader) ([]Entry, error) {
		return entries.all(r.Replanned(), filter{}.and("t.document = ? ORDER BY t.position DESC LIMIT ?", id, count))
	})
	slices.Reverse(latest)
	return latest, err
}

// A ProposalQuery asks for a page of a document's proposals.
type ProposalQuery struct {
	State folio.State `query:"state" enum:"pending,accepted,rejected,stale"`
	Page
}

// Proposals lists a document's proposals in filing order.
func (v *Views) Proposals(ctx context.Context, by access.Principal, id folio.DocumentID, q ProposalQuery) (List[Entry], error) {
	if err := optionalEnum("state", q.State, folio.Pending, folio.Accepted, folio.Rejected, folio.Stale); err != nil {
		return List[Entry]{}, err
	}
	return v.entries(ctx, by, id, filter{}.and("t.kind = ?", ProposalEntry).andIf("t.state", string(q.State)), q.Page)
}

// PendingProposals lists those of every document that the caller could decide.
func (v *Views) PendingProposals(ctx context.Context, by access.Principal, page Page) (List[Entry], error) {
	f := visibleTo(by, "d").with(entriesFor(by)).with(notArchived.documents(by, "d")).and("t.state = ?", folio.Pending)
	if !by.Admin {
		f = f.and("d.workspace IN list(?)", asJSON(by.BuildsIn()))
	}
	list, err := entries.list(ctx, v, v.threads, f, page)
	for i := range list.Items {
		list.Items[i].finish(by)
	}
	return list, cmp.Or(err, v.preview(ctx, by, list.Items))
}

// Proposal returns one proposal.
func (v *Views) Proposal(ctx context.Context, by access.Principal, id folio.DocumentID, proposal folio.ProposalID) (Entry, error) {
	e, err := entries.get(ctx, v, v.threads, visibleTo(by, "d").with(entriesFor(by)).and("t.id = ? AND t.document = ? AND t.kind = ?", proposal, id, ProposalEntry))
	if err != nil {
		return e, err
	}
	e.finish(by)
	one := []Entry{e}
	err = v.preview(ctx, by, one)
	return one[0], err
}

// ProposalAnywhere is Proposal for a caller who does not know its document, without its diff.
func (v *Views) ProposalAnywhere(ctx context.Context, by access.Principal, id folio.ProposalID) (Entry, error) {
	return entries.get(ctx, v, v.threads, visibleTo(by, "d").with(entriesFor(by)).and("t.id = ? AND t.kind = ?", id, ProposalEntry))
}

func (v *Views) entries(ctx context.Context, by access.Principal, id folio.DocumentID, f filter, page Page) (List[Entry], error) {
	if _, err := v.DocumentCover(ctx, by, id); err != nil {
		return List[Entry]{}, err
	}
	list, err := entries.list(ctx, v, v.threads, f.with(entriesFor(by)).and("t.document = ?", id), page)
	for i := range list.Items {
		list.Items[i].finish(by)
	}
	return list, cmp.Or(err, v.preview(ctx, by, list.Items))
}
