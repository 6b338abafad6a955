package runs

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
	"docket/workers/briefing"
)

// maxPassage bounds what one call reads of a document, in bytes. The rest of a result is for JSON's escapes.
const maxPassage = run.MaxResultSize / 2

// folioTools are lent by a turn on a document, for that document. In a conversation, a coworker has them for the folios that it was granted.
func (w *worker) folioTools(now moment) []usable {
	actor, anchor := w.actor(now), w.order.Anchor
	if anchor != "" {
		actor.Readable = []string{string(anchor.Document())}
	}
	propose := proposingTool(w.Views, actor, func(ctx context.Context, f filing, cause string) (commands.Answer, error) {
		basis, err := w.basis(ctx, now, f.Change.Target())
		if err != nil {
			return commands.Answer{}, err
		}
		call := w.call(w.actor(now), "file/"+now.Call().ID, cause)
		if anchor != "" {
			return w.Commands.AnswerTurn(ctx, call, w.order.Ticket, f.Change, f.Memo, basis)
		}
		return f.atItsTarget(ctx, w.Commands, call, basis)
	})
	switch {
	case anchor != "":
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
		resultTool("read_folio", func(ctx context.Context, args reference, _ string) (run.Result, error) {
			if !slices.Contains(actor.Readable, string(args.Folio.Document())) {
				return run.Result{}, refusal(run.NotGranted, "That is not a folio of a document that you may read.")
			}
			d, err := views.Document(ctx, actor, args.Folio.Document())
			if err != nil {
				return run.Result{}, err
			}
			passage, shown, err := briefing.Open(d, args.Folio, maxPassage)
			if err != nil {
				return run.Result{}, err
			}
			return showing(passage, shown)
		}),
		resultTool("search_document", func(ctx context.Context, args search, _ string) (run.Result, error) {
			hits, err := views.Search(ctx, actor, args.Query, briefing.Candidates)
			if err != nil {
				return run.Result{}, err
			}
			return showing(briefing.Quote(hits, args.Query))
		}),
	}
}

// showing returns an answer that gives some folios.
func showing(answer any, shown briefing.Versions) (run.Result, error) {
	content, err := json.Marshal(answer, json.Deterministic(true))
	result := run.Answered(string(content))
	result.Shown = shown
	return result, err
}
