package projections

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/eventstore"
	"docket/projections/projector"
)

// A Canvas is a document and its pending proposals, at one and the same version.
type Canvas struct {
	Document
	Pending List[Entry]
}

// Canvas returns a document with a page of its pending proposals, in filing order.
func (v *Views) Canvas(ctx context.Context, by access.Principal, id folio.DocumentID, page Page) (c Canvas, err error) {
	_, err = v.atHead(ctx, v.threads.Snapshot, func(r projector.Reader) (err error) {
		if c.Document, err = readDocument(r, by, id); err == nil {
			c.Pending, err = entries.page(r, entriesFor(by).and("t.document = ? AND t.state = ?", id, folio.Pending), page)
		}
		return err
	})
	for i := range c.Pending.Items {
		c.Pending.Items[i].finish(by)
	}
	if err != nil {
		return c, err
	}
	return c, preview(by, c.Pending.Items, func(folio.DocumentID) (Document, error) { return c.Document, nil })
}

// BeganInWord reports whether a document, by its root, began as a Word file.
func (f Folio) BeganInWord() bool { return f.stored().IsWord() }

// A DocumentChange is one event that altered a document's tree.
type DocumentChange struct {
	Op       folio.Op // empty for the making of the document
	Folio    folio.ID
	Proposal folio.ProposalID // that it let in, if any
	Event    string
	Position eventstore.Position
	Actor    eventstore.Actor
	Time     time.Time
}

// DocumentChanges lists them, oldest first.
func (v *Views) DocumentChanges(ctx context.Context, by access.Principal, id folio.DocumentID) (changes []DocumentChange, err error) {
	if err := v.mayReadPast(ctx, by, id); err != nil {
		return nil, err
	}
	head, err := v.Head(ctx)
	if err != nil {
		return nil, err
	}
	err = v.replay(ctx, by, folio.Documents, string(id), documents.what, Moment(head), func(e event.Event, stored *eventstore.Event) {
		note := func(op folio.Op, changed folio.ID, from folio.ProposalID) {
			changes = append(changes, DocumentChange{op, changed, from, stored.ID, stored.Position, stored.Actor, stored.Time})
		}
		switch e := e.(type) {
		case folio.DocumentCreated:
			note("", id.Folio(0), "")
		case folio.TextEdited:
			note(folio.EditText, e.Folio, e.Proposal)
		case folio.FieldsEdited:
			note(folio.EditFields, e.Folio, e.Proposal)
		case folio.Inserted:
			note(folio.Insert, e.Folios[0].ID, e.Proposal)
		case folio.Renamed:
			note(folio.Rename, e.Folio, e.Proposal)
		case folio.GuideSet:
			note(folio.SetGuide, e.Folio, "")
		case folio.Moved:
			note(folio.Move, e.Folio, "")
		case folio.Removed:
			note(folio.Remove, e.Folio, "")
		}
	})
	if err == nil && len(changes) == 0 {
		err = notThen(documents.what) // its import is not over
	}
	return changes, err
}

// DiffFrom compares a block with an earlier self.
func (f Folio) DiffFrom(earlier Folio) []DiffPart {
	if f.Kind == folio.Data {
		return diffFields(earlier.Fields, f.Fields)
	}
	return diffWords(earlier.Text, f.Text)
}
