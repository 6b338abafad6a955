package jobs

import (
	"errors"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/fault"
	"docket/domain/file"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

func overview(v *ui.Visit, j projections.Job) (ui.Page, error) {
	waits, err1 := waitsOf(v, withLead(j)...)
	learnings, err2 := v.Views.Learnings(v.Ctx, v.By, projections.LearningQuery{Job: j.ID, Scope: projections.Scope{Page: ui.Everything()}})
	return page(ui.Excerpt(j.Objective), jobPage(j, waits, learnings.Items)), errors.Join(err1, err2)
}

func branchChanges(v *ui.Visit, j projections.Job) (ui.Page, error) {
	d, err := diffOf(v, j.ID, j.Diff)
	return page("Changes · "+ui.Excerpt(j.Objective), branchPage(j, d)), err
}

func laneWork(v *ui.Visit, j projections.Job) (ui.Page, error) {
	all := withLead(j)
	i := slices.IndexFunc(all, func(l projections.Lane) bool { return l.ID == ui.Path[lane.TaskID](v, "task") })
	if i < 0 {
		return ui.Page{}, fault.NotFound("lane")
	}
	waits, err1 := waitsOf(v, all[i])
	d, err2 := diffOf(v, j.ID, all[i].Diff)
	p := page(laneName(all[i].ID)+" · "+ui.Excerpt(j.Objective), lanePage(j, all[i], d, waits))
	p.Scripts = []string{"jobs-output.js"}
	return p, errors.Join(err1, err2)
}

func withLead(j projections.Job) []projections.Lane {
	if j.Lead == nil {
		return j.Lanes
	}
	return append([]projections.Lane{*j.Lead}, j.Lanes...)
}

// waitsOf returns what some lanes wait for, less what is in other people's inboxes only.
func waitsOf(v *ui.Visit, lanes ...projections.Lane) (waits []projections.Approval, _ error) {
	for _, l := range lanes {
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

// diffs saves reading one again for each live update of its page.
var diffs, _ = lru.New[string, diff](16)

// diffOf reads one that belongs to a job which the visitor sees.
func diffOf(v *ui.Visit, job lane.JobID, ref file.Ref) (diff, error) {
	only := v.Query.Get("file")
	key := fmt.Sprint(job, " ", ref.Digest, " ", only)
	if d, known := diffs.Get(key); known || ref.Size == 0 {
		return d, nil
	}
	stored, err := v.Commands.JobBlob(v.Ctx, v.By, job, ref.Digest)
	if err != nil {
		return diff{}, err
	}
	text, err := stored.Head(v.Ctx, maxDiffBytes)
	if err != nil {
		return diff{}, err
	}
	d := readDiff(text, only)
	diffs.Add(key, d)
	return d, nil
}

func succeeded(job projections.Job) (count int) {
	for _, l := range job.Lanes {
		if l.State == run.Succeeded {
			count++
		}
	}
	return count
}

// editPlan is not live, as an update would mix another version's lanes with those being edited. Saving quotes the plan's hash.
func editPlan(v *ui.Visit, j projections.Job) (ui.Page, error) {
	if j.Plan == nil || j.Plan.State != approval.Pending {
		return ui.Page{}, fault.New(fault.Conflict, "no_plan", "This job has no plan that waits for a decision.")
	}
	members, err := v.Views.Members(v.Ctx, v.By, j.Workspace, ui.Everything())
	reviewers := []lane.Reviewer{{Host: j.Host}}
	for _, m := range members.Items {
		if m.Role != access.Viewer {
			reviewers = append(reviewers, lane.Reviewer{Person: m.ID})
		}
	}
	p := page("Edit the plan", planEditor(j, reviewers))
	p.Topics = nil
	return p, err
}
