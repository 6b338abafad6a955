package tools

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
	"docket/workers/briefing"
)

// maxPassage bounds what one call reads of a document, in bytes. The rest of a result is for JSON's escapes.
const maxPassage = run.MaxResultSize / 2

// Reading returns the tools that read the documents which an actor may.
func Reading(views *projections.Views, actor access.Principal) []Tool {
	type (
		reference struct {
			Folio folio.ID `json:"folio_id"`
		}
		search struct {
			Query string `json:"query"`
		}
	)
	return []Tool{
		builtIn("read_folio", func(ctx context.Context, args reference, _ string) (run.Result, error) {
			if !slices.Contains(actor.Readable, string(args.Folio.Document())) {
				return run.Result{}, run.Refusal(run.NotGranted, "That is not a folio of a document that you may read.")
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
		builtIn("search_document", func(ctx context.Context, args search, _ string) (run.Result, error) {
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
