package documents

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/domain/prose"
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
	s := standards{DocumentCover: d.DocumentCover, word: d.IsWord(), builds: v.Builds(d.Workspace) && !d.Archived}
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

var inlineMarks = regexp.MustCompile(`\*|</?(?:b|i|span[^<>]*)>`)

// locksOf returns the folios that have a lock of their own, and those that are under none, indented by their depth.
func locksOf(folios []projections.Folio) (locked, lockable []ui.Option) {
	depths, closed := map[folio.ID]int{"": -1}, map[folio.ID]bool{}
	for i, f := range folios {
		depths[f.ID], closed[f.ID] = depths[f.ParentID]+1, f.Locked || closed[f.ParentID]
		opening := f
		if f.Kind == folio.Module && i+1 < len(folios) && folios[i+1].Leads(f) {
			opening = folios[i+1]
		}
		words := prose.Short(opening.Label + " " + cmp.Or(inlineMarks.ReplaceAllString(opening.Text, ""), f.Name, "Unnamed "+string(f.Kind)))
		if f.Locked {
			locked = append(locked, ui.Option{Value: string(f.ID), Text: words})
		} else if !closed[f.ID] {
			lockable = append(lockable, ui.Option{Value: string(f.ID), Text: strings.Repeat("\u2003", depths[f.ID]) + words})
		}
	}
	return locked, lockable
}
