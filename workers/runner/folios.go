package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/access"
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
	propose := proposingTool(actor.Folios, func(ctx context.Context, f filing, cause string) (commands.Answer, error) {
		call := w.call(w.actor(now), "file/"+now.Call().ID, cause)
		if anchor != "" {
			return w.Commands.AnswerTurn(ctx, call, w.order.Ticket, f.Change, f.Memo)
		}
		return f.atItsTarget(ctx, w.Commands, call)
	})
	switch {
	case anchor != "":
		actor.Readable = []string{string(anchor.Document())}
		propose.Description = definitionOf(propose.Name).Description + " Your briefing says what your anchor lets you change."
	case len(actor.Folios) == 0:
		return nil
	case w.order.ReadOnly():
		return readingTools(w.Views, actor)
	}
	return append(readingTools(w.Views, actor), propose)
}

func readingTools(views *projections.Views, actor access.Principal) []usable {
	type (
		reference struct {
			Folio folio.ID `json:"folio_id"`
		}
		search struct {
			Query string `json:"query"`
		}
	)
	return []usable{
		builtInTool("read_folio", func(ctx context.Context, args reference, _ string) (any, error) {
			if !slices.Contains(actor.Readable, string(args.Folio.Document())) {
				return nil, refusal(run.NotGranted, "That is not a folio of a document that you may read.")
			}
			d, err := views.Document(ctx, actor, args.Folio.Document())
			if err != nil {
				return nil, err
			}
			return briefing.Open(d, args.Folio, run.MaxResultSize/2)
		}),
		builtInTool("search_document", func(ctx context.Context, args search, _ string) (any, error) {
			covers, err := views.Documents(ctx, actor, projections.Shelf{Scope: projections.Scope{Page: projections.Page{Limit: new(maxSearched)}}})
			var folios []projections.Folio
			for i := 0; err == nil && i < len(covers.Items); i++ {
				var d projections.Document
				d, err = views.Document(ctx, actor, covers.Items[i].ID)
				folios = append(folios, d.Folios...)
			}
			return briefing.Search(folios, args.Query), err
		}),
	}
}

// A filing has no anchor: that comes from the turn or the grant, whatever the model sends.
type filing struct {
	Change folio.Change
	Memo   string
}

type filed struct {
	ID    string      `json:"proposal_id"`
	State folio.State `json:"state"`
	Note  string      `json:"note"`
}

func (f filing) atItsTarget(ctx context.Context, svc *commands.Service, call commands.Call) (commands.Answer, error) {
	anchor := cmp.Or(f.Change.Target(), f.Change.ParentID)
	return svc.Propose(ctx, call, anchor.Document(), folio.Filing{Anchor: anchor, Change: f.Change, Memo: f.Memo})
}

func proposingTool(granted []string, file func(ctx context.Context, f filing, cause string) (commands.Answer, error)) usable {
	type arguments struct {
		Change jsontext.Value `json:"change"`
		Memo   string         `json:"memo"`
	}
	t := builtInTool("file_proposal", func(ctx context.Context, args arguments, cause string) (any, error) {
		f := filing{Memo: args.Memo}
		if err := input.JSON(args.Change, &f.Change); err != nil {
			return nil, fault.InField("change", "is wrong: %v", err)
		}
		answer, err := file(ctx, f, cause)
		return filed{answer.ID, folio.Pending, "It is filed. Nothing changes until a person accepts it."}, err
	})
	t.Description += " You may change only these folios and what is beneath them: " + cmp.Or(strings.Join(granted[:min(len(granted), maxListed)], ", "), "none")
	return t
}
