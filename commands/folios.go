package commands

import (
	"context"
	"sync"

	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/domain/run"
)

// CreateDocument starts a blank document.
func (svc *Service) CreateDocument(ctx context.Context, call Call, shelf Shelf, title, guide string) (Answer, error) {
	return svc.createDocument(ctx, call, shelf, func() (folio.Outline, error) { return folio.Blank(title, guide) })
}

// ImportDocument makes a document of a Markdown file. The title is for a file that gives none.
func (svc *Service) ImportDocument(ctx context.Context, call Call, shelf Shelf, title string, file []byte) (Answer, error) {
	return svc.createDocument(ctx, call, shelf, func() (folio.Outline, error) { return markdown.Import(file, title) })
}

// createDocument may take several appends. A keyed retry finds the same stream and goes on from where it stopped.
func (svc *Service) createDocument(ctx context.Context, call Call, shelf Shelf, read func() (folio.Outline, error)) (Answer, error) {
	t := call.creating(folio.Documents)
	call.IfMatch = nil // there is no version yet to match, and the import itself moves it
	manuscript := sync.OnceValues(func() (m folio.Manuscript, err error) {
		if shelf, err = svc.shelve(ctx, call.By, shelf); err != nil {
			return m, err
		}
		outline, err := read()
		if err != nil {
			return m, err
		}
		return folio.NewManuscript(folio.DocumentID(t.id), outline)
	})
	screened := false
	return execute(ctx, svc, call, t, func(d *folio.Document) (outcome, error) {
		m, err := manuscript()
		if err != nil {
			return outcome{}, err
		}
		part, more, err := d.Create(m, shelf.Workspace, shelf.Project)
		if err == nil && more && !screened {
			err = svc.screenAhead(ctx, m.Folios())
			screened = err == nil
		}
		if err != nil {
			return outcome{}, err
		}
		return outcome{events: []event.Event{part}, more: more}, nil
	})
}

// ChangeDocument makes a builder's own change. It answers with the folio that it made or changed.
func (svc *Service) ChangeDocument(ctx context.Context, call Call, id folio.DocumentID, change folio.Change, seen int64) (Answer, error) {
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		changed, events, err := d.Edit(call.By, change, seen)
		return outcome{events: events, id: string(changed)}, err
	})
}

// Focus says that a builder has selected a folio.
func (svc *Service) Focus(ctx context.Context, call Call, id folio.DocumentID, selected folio.ID, seen int64) (Answer, error) {
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		return decided(d.Focus(call.By, selected, seen))
	})
}

// Comment adds a remark to a document's thread.
func (svc *Service) Comment(ctx context.Context, call Call, id folio.DocumentID, anchor folio.ID, text string, external bool) (Answer, error) {
	comment := fresh()
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		events, err := d.Comment(call.By, folio.CommentID(comment), anchor, text, external)
		return outcome{events: events, id: comment}, err
	})
}

// Propose takes a change to the filing gate.
func (svc *Service) Propose(ctx context.Context, call Call, id folio.DocumentID, filing folio.Filing, basis folio.Basis) (Answer, error) {
	proposal := fresh()
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		events, err := d.Propose(call.By, folio.ProposalID(proposal), filing, basis)
		return outcome{events: events, id: proposal}, err
	})
}

// Accept applies a proposal.
func (svc *Service) Accept(ctx context.Context, call Call, id folio.DocumentID, proposal folio.ProposalID, reason string) (Answer, error) {
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		events, err := d.Accept(call.By, proposal, reason)
		return outcome{events: events, id: string(proposal)}, err
	})
}

// Reject turns a proposal down.
func (svc *Service) Reject(ctx context.Context, call Call, id folio.DocumentID, proposal folio.ProposalID, reason string) (Answer, error) {
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		events, err := d.Reject(call.By, proposal, reason)
		return outcome{events: events, id: string(proposal)}, err
	})
}

// SendTurn asks Goldie for something at an anchor. It answers with the run that will do it.
func (svc *Service) SendTurn(ctx context.Context, call Call, id folio.DocumentID, anchor folio.ID, text string, seen int64) (Answer, error) {
	turn := newRunID(string(id))
	// Found before the document is held, as a grant holds its coworker and then looks at the document.
	unready := svc.readyForTurn(ctx, run.Goldie, turn)
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		events, err := d.SendTurn(call.By, folio.TurnID(turn), anchor, text, seen)
		return outcome{events: events, id: string(turn), run: turn}.unless(err, unready)
	})
}

// AnswerTurn takes a run's change to the filing gate, on the authority of its turn's anchor.
func (svc *Service) AnswerTurn(ctx context.Context, call Call, t run.Ticket, change folio.Change, memo string, basis folio.Basis) (Answer, error) {
	proposal := fresh()
	return execute(ctx, svc, call, on(folio.Documents, t.Anchor.Document()), func(d *folio.Document) (outcome, error) {
		events, err := d.Answer(folio.TurnID(t.ID), folio.ProposalID(proposal), change, memo, basis)
		return outcome{events: events, id: proposal}, err
	})
}

// ReplyToTurn puts a run's answer in the document's thread.
func (svc *Service) ReplyToTurn(ctx context.Context, call Call, t run.Ticket, text string) (Answer, error) {
	return execute(ctx, svc, call, on(folio.Documents, t.Anchor.Document()), func(d *folio.Document) (outcome, error) {
		return decided(d.Reply(folio.TurnID(t.ID), text))
	})
}
