// Package jobs is the console's area for jobs, their lanes, and the hosts that run them.
package jobs

import (
	"slices"

	"github.com/a-h/templ"

	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

var tabs = []ui.Link{{Text: "Jobs", URL: ui.Jobs.At()}, {Text: "Hosts", URL: ui.Jobs.At("hosts")}}

// Pages adds the area's pages.
func Pages(site *ui.Site) {
	page := func(title string, body templ.Component) ui.Page {
		return ui.Page{Title: title, Section: ui.Jobs, Body: body, Topics: []string{"jobs"}, Styles: []string{"jobs.css"}}
	}
	site.Page(ui.Jobs.At(), func(v *ui.Visit) (ui.Page, error) {
		list, err := v.Views.Jobs(v.Ctx, v.By, projections.JobQuery{Scope: projections.Scope{Page: v.Newest()}})
		return page("Jobs", board(list)), err
	})
	site.Page(ui.Jobs.At("new"), func(v *ui.Visit) (ui.Page, error) {
		hosts, err := v.Views.Hosts(v.Ctx, v.By, projections.Scope{Page: ui.Everything()})
		return page("New job", newJob(hosts.Items)), err
	})
	site.Page(ui.Jobs.At("hosts"), func(v *ui.Visit) (ui.Page, error) {
		hosts, err := v.Views.Hosts(v.Ctx, v.By, projections.Scope{Page: v.Oldest()})
		p := page("Hosts", matrix(hosts))
		p.Poll = slices.ContainsFunc(hosts.Items, func(h projections.Host) bool { return h.Live }) // falling silent is no event
		return p, err
	})
	site.Page(ui.Jobs.At(ui.Slot("id")), func(v *ui.Visit) (ui.Page, error) {
		job, err := v.Views.Job(v.Ctx, v.By, ui.Path[lane.JobID](v, "id"))
		if err != nil {
			return ui.Page{}, err
		}
		waits, err := waitsOf(v, job)
		return page(ui.Excerpt(job.Objective), jobPage(job, waits)), err
	})
}

// waitsOf returns what the job's lanes wait for, less what is in other people's inboxes only.
func waitsOf(v *ui.Visit, job projections.Job) (waits []projections.Approval, _ error) {
	for _, l := range job.Lanes {
		if l.Approval == "" {
			continue
		}
		if a, err := v.Views.Approval(v.Ctx, v.By, l.Approval); err == nil {
			waits = append(waits, a)
		} else if !ui.Absent(err) {
			return nil, err
		}
	}
	return waits, nil
}

// stagesOf puts each lane one stage after the last of those that it depends on.
func stagesOf(lanes []projections.Lane) (stages [][]projections.Lane) {
	placed := map[lane.TaskID]bool{}
	for len(placed) < len(lanes) { // a job has no cycle, so each round places some
		stage := slices.DeleteFunc(slices.Clone(lanes), func(l projections.Lane) bool {
			return placed[l.ID] || slices.ContainsFunc(l.DependsOn, func(id lane.TaskID) bool { return !placed[id] })
		})
		for _, l := range stage {
			placed[l.ID] = true
		}
		stages = append(stages, stage)
	}
	return stages
}

func succeeded(job projections.Job) (count int) {
	for _, l := range job.Lanes {
		if l.State == run.Succeeded {
			count++
		}
	}
	return count
}
