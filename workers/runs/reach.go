package runs

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
)

//go:embed reach.md
var reachFile string

var reachTemplate = template.Must(template.New("reach").Funcs(template.FuncMap{"join": joinSome}).Parse(reachFile))

// maxNamed bounds the tools, and the documents, that a coworker is told of by name.
const maxNamed = 30

func joinSome(names []string) string {
	if len(names) > maxNamed {
		return strings.Join(names[:maxNamed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// reach tells a coworker what it can get at, so that it does not claim to have looked where it cannot.
// It is made from what the run is really offered, and not from the grants, which may name what is forbidden or gone.
func (w *worker) reach(ctx context.Context, s snapshot, set run.Toolset) (string, error) {
	reach := struct {
		Tools, Documents []string
		Anchored, Remote bool
	}{Anchored: s.Kind() == run.DocumentTurn, Remote: s.facts.Coworker.Kind() == roster.Remote}
	tools, err := w.offer(ctx, s, set)
	if err != nil {
		return "", err
	}
	for _, t := range tools {
		reach.Tools = append(reach.Tools, t.Name)
	}
	if actor := s.actor(); !reach.Anchored && len(actor.Folios) > 0 {
		covers, err := w.Views.Documents(ctx, actor, projections.Shelf{Scope: projections.Scope{Page: projections.Page{Limit: new(maxNamed + 1)}}})
		if err != nil {
			return "", err
		}
		for _, cover := range covers.Items {
			reach.Documents = append(reach.Documents, fmt.Sprintf("%.80q (folio %s)", cover.Title, cover.ID.Folio(0)))
		}
	}
	var text strings.Builder
	err = reachTemplate.Execute(&text, reach)
	return strings.TrimSpace(text.String()), err
}
