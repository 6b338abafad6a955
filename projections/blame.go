package projections

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/eventstore"
	"docket/projections/projector"
)

func applyToBlame(w *projector.Writer, e projector.Event) {
	var proposal folio.ProposalID
	switch body := e.Body.(type) {
	case folio.TextEdited:
		proposal = body.Proposal
	case folio.FieldsEdited:
		proposal = body.Proposal
	case folio.Inserted:
		proposal = body.Proposal
	case folio.Renamed:
		proposal = body.Proposal
	case folio.DocumentStaged, folio.DocumentCreated, folio.GuideSet:
	default:
		return
	}
	w.Insert("{revisions}", projector.Row{
		"document": e.Resource, "revision": e.Version, "event": e.ID, "type": e.Type, "actor": asJSON(e.Actor), "time": e.Time.UnixMicro(), "proposal": proposal,
	})
}

// An Authorship is one change to a document's folios, and who answers for it.
type Authorship struct {
	Event      string           `json:"event_id"`
	Type       string           `json:"type"`
	Time       time.Time        `json:"time"`
	ChangedBy  eventstore.Actor `json:"changed_by" doc:"Who wrote the change: for a proposal, its author."`
	Proposal   folio.ProposalID `json:"proposal_id,omitempty"`
	AcceptedBy string           `json:"accepted_by,omitempty"`
	Via        folio.Via        `json:"via,omitempty" enum:"explicit,moved_on"`

	number int64
}

var revisions = source[Authorship]{
	columns: `t.revision, t.event, t.type, t.time, coalesce(p.author, t.actor), t.proposal, coalesce(p.decided_by, ''), coalesce(p.via, '')`,
	from:    `{revisions} t LEFT JOIN {entries} p ON p.id = t.proposal`,
	fields: func(r *Authorship) ([]any, func() int) {
		return []any{&r.number, &r.Event, &r.Type, (*micros)(&r.Time), asJSON(&r.ChangedBy), &r.Proposal, &r.AcceptedBy, &r.Via}, nil
	},
}

// A Blame is a folio and the last change to what it says.
type Blame struct {
	Folio
	Authorship
}

// Blame says, for each folio in reading order, who last changed what it says. Moving a folio does not, nor renaming a block.
func (v *Views) Blame(ctx context.Context, by access.Principal, id folio.DocumentID) (List[Blame], error) {
	if err := v.mayReadPast(ctx, by, id); err != nil {
		return List[Blame]{}, err
	}
	return fetchList(ctx, v, v.threads.Snapshot, func(r projector.Reader) (list List[Blame], _ error) {
		d, err := readDocument(r, by, id)
		if err != nil {
			return list, err
		}
		current, err := revisions.all(r, filter{}.and("t.document = ? AND t.revision IN (SELECT written FROM {folios} WHERE id > ? AND id < ?)", id, id+".", id+"/"))
		numbered := make(map[int64]Authorship, len(current))
		for _, revision := range current {
			numbered[revision.number] = revision
		}
		list.Items = make([]Blame, len(d.Folios))
		for i, f := range d.Folios {
			list.Items[i] = Blame{f, numbered[f.written]}
		}
		return list, err
	})
}
