package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/input"
	"docket/domain/run"
	"docket/projections"
	"docket/workers/briefing"
)

// maxSearched bounds the documents that one search reads.
const maxSearched = 20

// folioTools are lent by a turn on a document, for that document. In a conversation, a coworker has them for the folios that it was granted.
func (w *worker) folioTools(now moment) []usable {
	actor, anchor := w.actor(now), w.order.Anchor
	propose := builtInTool("file_proposal", w.fileProposal(now))
	switch {
	case anchor != "":
		actor.Readable = []string{string(anchor.Document())}
		propose.Description += " Your briefing says what your anchor lets you change."
	case len(actor.Folios) > 0:
		propose.Description += " You may change only these folios and what is beneath them: " + strings.Join(actor.Folios[:min(len(actor.Folios), maxListed)], ", ")
	default:
		return nil
	}
	type (
		reference struct {
			Folio folio.ID `json:"folio_id"`
		}
		search struct {
			Query string `json:"query"`
		}
	)
	reading := []usable{
		builtInTool("read_folio", func(ctx context.Context, args reference, _ string) (any, error) {
			if !slices.Contains(actor.Readable, string(args.Folio.Document())) {
				return nil, refusal(run.NotGranted, "That is not a folio of a document that you may read.")
			}
			d, err := w.Views.Document(ctx, actor, args.Folio.Document())
			if err != nil {
				return nil, err
			}
			return briefing.Open(d, args.Folio, run.MaxResultSize/2)
		}),
		builtInTool("search_document", func(ctx context.Context, args search, _ string) (any, error) {
			covers, err := w.Views.Documents(ctx, actor, projections.Shelf{Scope: projections.Scope{Page: projections.Page{Limit: new(maxSearched)}}})
			var folios []projections.Folio
			for i := 0; err == nil && i < len(covers.Items); i++ {
				var d projections.Document
				d, err = w.Views.Document(ctx, actor, covers.Items[i].ID)
				folios = append(folios, d.Folios...)
			}
			return briefing.Search(folios, args.Query), err
		}),
	}
	if w.order.ReadOnly() {
		return reading
	}
	return append(reading, propose)
}

// A filing has no anchor: that comes from the turn or the grant, whatever the model sends.
type filing struct {
	Change jsontext.Value `json:"change"`
	Memo   string         `json:"memo"`
}

type filed struct {
	ID    string      `json:"proposal_id"`
	State folio.State `json:"state"`
	Note  string      `json:"note"`
}

func (w *worker) fileProposal(now moment) func(context.Context, filing, string) (any, error) {
	return func(ctx context.Context, args filing, cause string) (any, error) {
		var change folio.Change
		if err := input.JSON(args.Change, &change); err != nil {
			return nil, fault.InField("change", "is wrong: %v", err)
		}
		var (
			call   = w.call(w.actor(now), "file/"+now.Call().ID, cause)
			answer commands.Answer
			err    error
		)
		if w.order.Anchor != "" {
			answer, err = w.Commands.AnswerTurn(ctx, call, w.order.Ticket, change, args.Memo)
		} else {
			anchor := cmp.Or(change.Target(), change.ParentID)
			answer, err = w.Commands.Propose(ctx, call, anchor.Document(), folio.Filing{Anchor: anchor, Change: change, Memo: args.Memo})
		}
		return filed{answer.ID, folio.Pending, "It is filed. Nothing changes until a person accepts it."}, err
	}
}
