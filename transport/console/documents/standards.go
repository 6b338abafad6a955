package documents

import (
	"errors"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/projections"
	"docket/transport/console/ui"
)

// StandardsPages adds the pages for playbooks, reviews and locks, and the search for precedents.
func StandardsPages(site *ui.Site) {
	site.Page(ui.Documents.At("playbooks"), showPlaybooks)
	site.Page(ui.Documents.At("search"), showSearch)
	site.Page(ui.Documents.At()+"/{id}/review", showStandards)
}

// standards is what holds a document to a team's standards: its playbooks and its locks.
type standards struct {
	projections.DocumentCover
	playbooks        []string
	locked, lockable []ui.Option
	word, builds     bool
}

func showStandards(v *ui.Visit) (ui.Page, error) {
	d, err := v.Views.Document(v.Ctx, v.By, documentID(v))
	if err != nil {
		return ui.Page{}, err
	}
	s := standards{DocumentCover: d.DocumentCover, word: d.Folios[0].BeganInWord(), builds: v.Builds(d.Workspace) && !d.Archived}
	s.locked, s.lockable = locksOf(d.Folios)
	workspace, err := v.Views.Workspace(v.Ctx, v.By, d.Workspace)
	if s.playbooks = workspace.Playbooks; d.Project != "" {
		project, failure := v.Views.Project(v.Ctx, v.By, d.Project)
		s.playbooks, err = slices.Concat(s.playbooks, project.Playbooks), errors.Join(err, failure)
	}
	s.playbooks = slices.Compact(slices.Sorted(slices.Values(s.playbooks)))
	page := pageOf(d.DocumentCover, standardsPage(s))
	page.Topics = append(page.Topics, "settings")
	return page, err
}

// locksOf returns the folios that have a lock of their own, and those that are under none, indented by their depth.
func locksOf(folios []projections.Folio) (locked, lockable []ui.Option) {
	closed := map[folio.ID]bool{}
	for _, c := range cardsOf(folios) {
		closed[c.ID] = c.Locked || closed[c.ParentID]
		if c.Locked {
			locked = append(locked, ui.Option{Value: string(c.ID), Text: c.label()})
		} else if !closed[c.ID] {
			lockable = append(lockable, ui.Option{Value: string(c.ID), Text: strings.Repeat("\u2003", c.depth) + c.label()})
		}
	}
	return locked, lockable
}
