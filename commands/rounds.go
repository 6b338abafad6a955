package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/file"
	"docket/domain/folio"
	"docket/domain/folio/word"
)

// wordFilesAtOnce bounds the memory that a node gives to Word files.
const wordFilesAtOnce = 2

// withWord waits for room to work on Word files. It is never called with a stream held.
func withWord[R any](ctx context.Context, svc *Service, work func() (R, error)) (none R, _ error) {
	if err := svc.wordWork.Acquire(ctx, 1); err != nil {
		return none, err
	}
	defer svc.wordWork.Release(1)
	return work()
}

// ImportWord makes a document of a Word file, which is its first round. The title is for a file that gives none.
func (svc *Service) ImportWord(ctx context.Context, call Call, shelf Shelf, title string, data []byte) (Answer, error) {
	return withWord(ctx, svc, func() (Answer, error) {
		return svc.importWord(ctx, call, shelf, data, func(root *folio.Outline) error { return word.Entitle(root, title) })
	})
}

func (svc *Service) importWord(ctx context.Context, call Call, shelf Shelf, data []byte, finish func(*folio.Outline) error) (Answer, error) {
	t := call.creating(folio.Documents)
	call.IfMatch = nil // there is no version yet to match, and the import itself moves it
	var (
		m        folio.Manuscript
		delivery folio.Delivery
	)
	prepare := func() (err error) {
		if shelf, err = svc.shelve(ctx, call.By, shelf); err != nil {
			return err
		}
		f, err := word.Read(data)
		if err == nil {
			m, delivery, err = word.Import(f, folio.DocumentID(t.id), finish)
		}
		if err == nil {
			err = svc.screenAhead(ctx, []any{m.Folios(), delivery.Proposals, delivery.Comments})
		}
		if err == nil {
			err = svc.storeRound(ctx, call, file.Owner{Stream: folio.Documents.Stream(t.id), Workspace: shelf.Workspace}, &delivery.Round, data)
		}
		return err
	}
	answer, err := executeInParts(ctx, svc, call, t, func(d *folio.Document) ([][]event.Event, error) {
		if m.Folios() == nil {
			if err := prepare(); err != nil {
				return nil, err
			}
		}
		return d.CreateFrom(m, delivery, shelf.Workspace, shelf.Project, fresh)
	})
	answer.Number, answer.Unsupported = 0, delivery.Kept
	return answer, err
}

// executeInParts is execute for a decision that takes several appends. It decides again only if another command has come
// between them, or if it has left a part empty. It answers with the number of the round that it adds.
func executeInParts(ctx context.Context, svc *Service, call Call, t target, decide func(*folio.Document) ([][]event.Event, error)) (Answer, error) {
	var (
		parts    [][]event.Event
		expected int64
	)
	if call.IfMatch != nil {
		call.IfMatch = new(*call.IfMatch)
	}
	return executeOn(ctx, svc, call, t, func(s *stream, d *folio.Document) (out outcome, err error) {
		if parts != nil && s.version == expected && call.IfMatch != nil {
			*call.IfMatch = expected // it matched the version that the first part was appended to
		}
		if len(parts) == 0 || parts[0] == nil || s.version != expected {
			if parts, err = decide(d); err != nil {
				return out, err
			}
		}
		out.events, parts = parts[0], parts[1:]
		out.more, out.number, expected = len(parts) > 0, d.NextRound(), s.version+int64(len(out.events))
		return out, nil
	})
}

// storeRound keeps a round's file, and says in the round who brought it and when.
func (svc *Service) storeRound(ctx context.Context, call Call, owner file.Owner, r *folio.Round, data []byte) error {
	f := &receivedFile{Ref: file.RefTo(data), content: bytes.NewReader(data)}
	r.File, r.Person, r.Time = f.Ref, call.By.Person, svc.now().UTC().Truncate(time.Microsecond)
	return svc.storeFile(ctx, call, owner, f)
}

func ownerOf(d *folio.Document) file.Owner {
	return file.Owner{Stream: folio.Documents.Stream(string(d.ID)), Workspace: d.Audience().Workspace}
}

// readRound returns nil for no round.
func (svc *Service) readRound(ctx context.Context, id folio.DocumentID, r folio.Round) (*word.File, error) {
	if r.Number == 0 {
		return nil, nil
	}
	data, err := svc.readFile(ctx, folio.Documents.Stream(string(id)), r.File, int(r.File.Size))
	if err != nil {
		return nil, err
	}
	return word.Read(data)
}

// An export is all that writing a Word file takes from a document.
type export struct {
	word.Draft
	base folio.Round
}

// exportOf leaves the other side's pending changes as they came, unless it is to be clean.
func (svc *Service) exportOf(d *folio.Document, by access.Principal, clean bool) export {
	s := d.Standing()
	if !clean {
		s.Folios = d.Outward()
	}
	return export{word.Draft{Folios: s.Folios, Comments: s.External, Author: cmp.Or(by.Name, access.System.Name), Time: svc.now()}, s.Base}
}

func (svc *Service) write(ctx context.Context, x export) ([]byte, folio.Round, error) {
	base, err := svc.readRound(ctx, x.Folios[0].ID.Document(), x.base)
	if err != nil {
		return nil, folio.Round{}, err
	}
	data, paragraphs, err := word.Export(base, x.base, x.Draft)
	return data, folio.Round{Author: x.Author, Paragraphs: paragraphs}, err
}

// ExportWord returns a document's title, and the document as a Word file: with our changes tracked, or else clean.
func (svc *Service) ExportWord(ctx context.Context, by access.Principal, id folio.DocumentID, clean bool) (title string, _ []byte, _ error) {
	data, err := withWord(ctx, svc, func() ([]byte, error) {
		x, err := inspect(ctx, svc, on(folio.Documents, id), func(d *folio.Document) (export, error) {
			if _, err := d.Rounds(by); err != nil {
				return export{}, err
			}
			return svc.exportOf(d, by, clean), nil
		})
		if err != nil {
			return nil, err
		}
		title = x.Folios[0].Name
		data, _, err := svc.write(ctx, x)
		if err != nil || !clean {
			return data, err
		}
		return word.Accepted(data)
	})
	return title, data, err
}

// SendRound records the present export as sent, so that what comes back is read against it.
func (svc *Service) SendRound(ctx context.Context, call Call, id folio.DocumentID) (Answer, error) {
	return svc.negotiate(ctx, call, id, func(d *folio.Document) ([][]event.Event, error) {
		data, round, err := svc.write(ctx, svc.exportOf(d, call.By, false))
		if err == nil {
			err = svc.storeRound(ctx, call, ownerOf(d), &round, data)
		}
		return [][]event.Event{d.Send(round)}, err
	})
}

// ReceiveRound reads a file that has come back: against the last that was sent or, if none has been since the last came, the present export.
func (svc *Service) ReceiveRound(ctx context.Context, call Call, id folio.DocumentID, data []byte) (Answer, error) {
	return svc.negotiate(ctx, call, id, func(d *folio.Document) ([][]event.Event, error) {
		returned, err := word.Read(data)
		if err != nil {
			return nil, err
		}
		standing := d.Standing()
		sent, as, err := svc.lastSent(ctx, call.By, d, standing.Last)
		if err != nil {
			return nil, err
		}
		delivery, err := word.Receive(returned, sent, as, standing)
		if err == nil {
			err = svc.screenAhead(ctx, []any{delivery.Proposals, delivery.Comments})
		}
		if err == nil {
			err = svc.storeRound(ctx, call, ownerOf(d), &delivery.Round, data)
		}
		if err != nil {
			return nil, err
		}
		return d.Receive(delivery, fresh)
	})
}

func (svc *Service) lastSent(ctx context.Context, by access.Principal, d *folio.Document, last folio.Round) (*word.File, folio.Round, error) {
	if last.Direction == folio.Sent {
		f, err := svc.readRound(ctx, d.ID, last)
		return f, last, err
	}
	data, as, err := svc.write(ctx, svc.exportOf(d, by, false))
	if err != nil {
		return nil, as, err
	}
	f, err := word.Read(data)
	return f, as, err
}

func (svc *Service) negotiate(ctx context.Context, call Call, id folio.DocumentID, decide func(*folio.Document) ([][]event.Event, error)) (Answer, error) {
	return withWord(ctx, svc, func() (Answer, error) {
		return executeInParts(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) ([][]event.Event, error) {
			if err := d.MayNegotiate(call.By); err != nil {
				return nil, err
			}
			return decide(d)
		})
	})
}

func (svc *Service) rounds(ctx context.Context, by access.Principal, id folio.DocumentID, numbers ...int) ([]folio.Round, error) {
	rounds, err := inspect(ctx, svc, on(folio.Documents, id), func(d *folio.Document) ([]folio.Round, error) { return d.Rounds(by) })
	if err == nil && slices.ContainsFunc(numbers, func(n int) bool { return n < 1 || n > len(rounds) }) {
		err = fault.NotFound("round")
	}
	return rounds, err
}

// Rounds lists a document's, oldest first.
func (svc *Service) Rounds(ctx context.Context, by access.Principal, id folio.DocumentID) (reports []folio.RoundReport, _ error) {
	rounds, err := svc.rounds(ctx, by, id)
	if err != nil {
		return nil, err
	}
	for _, r := range rounds {
		reports = append(reports, r.RoundReport)
	}
	return reports, nil
}

// RoundFile returns the file that was sent or received.
func (svc *Service) RoundFile(ctx context.Context, by access.Principal, id folio.DocumentID, number int) (File, error) {
	rounds, err := svc.rounds(ctx, by, id, number)
	if err != nil {
		return File{}, err
	}
	return svc.openFile(ctx, folio.Documents.Stream(string(id)), rounds[number-1].File.Digest)
}

// CompareRounds returns the paragraphs that differ between two.
func (svc *Service) CompareRounds(ctx context.Context, by access.Principal, id folio.DocumentID, from, to int) ([]word.Difference, error) {
	rounds, err := svc.rounds(ctx, by, id, from, to)
	if err != nil {
		return nil, err
	}
	return withWord(ctx, svc, func() ([]word.Difference, error) {
		earlier, err1 := svc.readRound(ctx, id, rounds[from-1])
		later, err2 := svc.readRound(ctx, id, rounds[to-1])
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		return word.Compare(earlier, later), nil
	})
}
