// Package jobs is the console's area for jobs, their lanes, and the hosts that run them.
package jobs

import (
	"slices"

	"github.com/a-h/templ"

	"docket/domain/lane"
	"docket/projections"
	"docket/transport/console/ui"
)

var tabs = []ui.Link{{Text: "Jobs", URL: ui.Jobs.At()}, {Text: "Hosts", URL: ui.Jobs.At("hosts")}, {Text: "Learnings", URL: ui.Jobs.At("learnings")}}

// Styles are what the area's pages need, and any other that shows a Question.
var Styles = []string{"jobs.css", "jobs-diff.css"}

func page(title string, body templ.Component) ui.Page {
	return ui.Page{Title: title, Section: ui.Jobs, Body: body, Topics: []string{"jobs"}, Styles: Styles}
}

// Pages adds the area's pages.
func Pages(site *ui.Site) {
	site.Page(ui.Jobs.At(), func(v *ui.Visit) (ui.Page, error) {
		list, err := v.Views.Jobs(v.Ctx, v.By, projections.JobQuery{Scope: projections.Scope{Page: v.Newest()}})
		return page("Jobs", board(list)), err
	})
	site.Page(ui.Jobs.At("new"), newJob(fromObjective))
	site.Page(ui.Jobs.At("new", "file"), newJob(fromFile))
	site.Page(ui.Jobs.At("hosts"), func(v *ui.Visit) (ui.Page, error) {
		hosts, err := v.Views.Hosts(v.Ctx, v.By, projections.Scope{Page: v.Oldest()})
		p := page("Hosts", hostsPage(hosts))
		p.Poll = slices.ContainsFunc(hosts.Items, func(h projections.Host) bool { return h.Live }) // falling silent is no event
		return p, err
	})
	site.Page(ui.Jobs.At("learnings"), learningsByRepository)

	ofJob := func(render func(*ui.Visit, projections.Job) (ui.Page, error), rest ...any) {
		site.Page(ui.Jobs.At(append([]any{ui.Slot("id")}, rest...)...), func(v *ui.Visit) (ui.Page, error) {
			job, err := v.Views.Job(v.Ctx, v.By, ui.Path[lane.JobID](v, "id"))
			if err != nil {
				return ui.Page{}, err
			}
			return render(v, job)
		})
	}
	ofJob(overview)
	ofJob(branchChanges, "changes")
	ofJob(editPlan, "plan")
	ofJob(laneWork, "lanes", ui.Slot("task"))
}

// newJob gives a form the hosts that could take a job of the visitor's.
func newJob(form func([]projections.Host) templ.Component) func(*ui.Visit) (ui.Page, error) {
	return func(v *ui.Visit) (ui.Page, error) {
		hosts, err := v.Views.Hosts(v.Ctx, v.By, projections.Scope{Page: ui.Everything()})
		return page("New job", form(slices.DeleteFunc(hosts.Items, func(h projections.Host) bool {
			return !h.Live || h.Label == lane.Unsupported || !v.Builds(h.Workspace) || !h.Shared && h.Owner != v.By.Person
		}))), err
	}
}
