package buildouts

import (
	"cmp"
	"slices"

	"docket/domain/buildout"
	"docket/domain/fault"
	"docket/projections"
	"docket/transport/console/ui"
)

var stageWords = map[buildout.Stage]struct{ name, whenEmpty string }{
	buildout.Planning:   {"Planning", "A new buildout or version starts here."},
	buildout.Building:   {"Building", "Build a version to run its cases."},
	buildout.QA:         {"QA", "A built version waits here for its gate."},
	buildout.Publishing: {"Publishing", "Promote a version to install it."},
}

type column struct {
	stage buildout.Stage
	projections.List[projections.Card]
}

// A board is of every buildout or, if it has a name, of one. Asked for one stage, it has that column alone, and pages through it.
type board struct {
	name       string
	archivable ui.Archivable
	columns    []column
}

func (b board) count() (cards int) {
	for _, c := range b.columns {
		cards += len(c.Items)
	}
	return cards
}

func showBoard(v *ui.Visit) (ui.Page, error) {
	var b board
	query := projections.BoardQuery{Buildout: ui.Path[buildout.ID](v, "id"), Scope: v.InScope(v.Newest())}
	title, shown := "Buildouts", buildout.Stages
	if query.Buildout != "" {
		latest, err := latestVersion(v, query.Buildout)
		if err != nil {
			return ui.Page{}, err
		}
		title, b.name, b.archivable = latest.Name, latest.Name, archivable(v, latest)
	}
	if only := v.Query.Get("stage"); only != "" {
		shown = []buildout.Stage{buildout.Stage(only)}
	}
	for _, query.Stage = range shown {
		cards, err := v.Views.Board(v.Ctx, v.By, query)
		if err != nil {
			return ui.Page{}, err
		}
		b.columns = append(b.columns, column{query.Stage, cards})
	}
	p := page(title, boardPage(b))
	p.Wide = true
	return p, nil
}

func archivable(v *ui.Visit, c projections.Card) ui.Archivable {
	return ui.Archivable{What: "buildout", ID: string(c.Buildout), Archived: c.Archived, Workspace: c.Workspace, May: v.Builds(c.Workspace)}
}

func latestVersion(v *ui.Visit, id buildout.ID) (projections.Card, error) {
	cards, err := v.Views.Board(v.Ctx, v.By, projections.BoardQuery{Buildout: id, Scope: projections.Scope{Page: projections.Page{Limit: new(1), Backward: true}}})
	if len(cards.Items) == 0 {
		return projections.Card{}, cmp.Or[error](err, fault.NotFound("buildout"))
	}
	return cards.Items[0], nil
}

// lately returns a card's last few transitions, the newest first.
func lately(c projections.Card) []projections.Transition {
	last := slices.Clone(c.Transitions[max(0, len(c.Transitions)-len(buildout.Stages)):])
	slices.Reverse(last)
	return last
}
