package settings

import (
	"cmp"

	"github.com/a-h/templ"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/erasure"
	"docket/domain/file"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/prose"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

func erasuresOf(v *ui.Visit) (templ.Component, error) {
	list, err := v.Views.Erasures(v.Ctx, v.By, projections.ErasureQuery{Page: v.Newest()})
	var holds erasure.Holds
	if err == nil && v.By.Audits() {
		holds, err = v.Commands.Holds(v.Ctx, v.By)
	}
	return erasures(list, holds), err
}

func newErasure(v *ui.Visit) (ui.Page, error) {
	stream := v.Query.Get("stream")
	preview, err := v.Commands.PreviewErasure(v.Ctx, v.By, stream)
	return ui.Page{Title: "Erase", Section: ui.Settings, Body: previewPage(stream, preview)}, err
}

func restoredOf(v *ui.Visit) (templ.Component, error) {
	ids, err := v.Commands.Unconfirmed(v.Ctx, v.By)
	if err != nil {
		return nil, err
	}
	restored, err := v.Views.Restored(v.Ctx, ids)
	return unconfirmed(restored), err
}

// kindOf names a stream's category for people.
func kindOf(stream string) string {
	category, _ := erasure.Subject(stream)
	return cmp.Or(map[string]string{roster.Bots.Name: "coworker", file.Catalogs.Name: "list of files"}[category], category)
}

// describe names something that has not been erased, and leads to it.
func describe(v *ui.Visit, stream string) ui.Link {
	category, id := erasure.Subject(stream)
	var name, page string
	switch category {
	case access.People.Name:
		name = v.Name(id)
	case access.Workspaces.Name:
		name = v.WorkspaceName(access.WorkspaceID(id))
	case roster.Bots.Name:
		name, page = v.Name(id), ui.Roster.At(id)
	case run.Conversations.Name:
		page = ui.Conversations.At(id)
	case folio.Documents.Name:
		cover, _ := v.Views.DocumentCover(v.Ctx, v.By, folio.DocumentID(id)) // a name is no reason to lose the page
		name, page = cover.Title, ui.Documents.At(id)
	case buildout.Buildouts.Name:
		first, _ := v.Views.Version(v.Ctx, v.By, buildout.ID(id), 1)
		name, page = first.Name, ui.Buildouts.At(id)
	case lane.Jobs.Name:
		job, _ := v.Views.Job(v.Ctx, v.By, lane.JobID(id))
		name, page = job.Objective, ui.Jobs.At(id)
	}
	return ui.Link{Text: cmp.Or(ui.Excerpt(name), ui.Short(id)), URL: page}
}

// tally counts streams by their kinds, as in "1 conversation, 3 runs".
func tally(streams []string) string {
	var kinds []string
	counts := map[string]int{}
	for _, stream := range streams {
		if kind := kindOf(stream); kind != "list of files" {
			if counts[kind]++; counts[kind] == 1 {
				kinds = append(kinds, kind)
			}
		}
	}
	for i, kind := range kinds {
		kinds[i] = prose.Count(counts[kind], kind)
	}
	return ui.Listed(kinds)
}

var copyings = map[erasure.Copying]string{
	erasure.Read:       "One of its runs was shown this.",
	erasure.Saved:      "A run was saved as one of its eval cases.",
	erasure.Drafted:    "A coworker's card passed between them, in an interview.",
	erasure.Duplicated: "It was made from this.",
	erasure.Proposed:   "A run filed a proposal in it.",
	erasure.Learnt:     "It was given a learning from this.",
	erasure.Sent:       "It is sent events of these types. Docket cannot erase what it was sent.",
}
