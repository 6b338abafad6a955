package jobs

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"docket/domain/access"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

func laneName(id lane.TaskID) string {
	if id == lane.LeadTask {
		return "The lead"
	}
	return string(id)
}

func hostName(ctx context.Context, id lane.HostID) string {
	if id == lane.RuntimeID {
		return access.System.Name
	}
	return ui.From(ctx).Name(string(id))
}

// specialistName names a coworker. Any other specialist is a role, which is its own name.
func specialistName(ctx context.Context, s lane.Specialist) string {
	v := ui.From(ctx)
	bot, _ := v.Views.Bot(ctx, v.By, roster.BotID(s))
	return cmp.Or(bot.Name, string(s))
}

func reviewerName(ctx context.Context, r lane.Reviewer) string {
	if r.Host != "" {
		return "the agent of " + hostName(ctx, r.Host)
	}
	return ui.From(ctx).Name(cmp.Or(string(r.Person), string(r.Bot)))
}

var doing = map[lane.Role]string{lane.Work: "working", lane.Review: "in review", lane.Merge: "merging", lane.Plan: "planning", lane.Summary: "reporting"}

// status says in a word or two what a lane is doing.
func status(l projections.Lane) string {
	switch {
	case l.State == run.Running && l.Approval != "":
		return "asking"
	case l.State == run.Running:
		return doing[l.Role]
	case l.State == run.Queued && l.Role == lane.Merge:
		return "queued to merge"
	case l.State == run.Queued && l.Role == lane.Review:
		return "queued for review"
	case l.State == run.Queued && l.Role == "":
		return "not begun"
	}
	return string(l.State)
}

func tilesOf(ctx context.Context, j projections.Job) (tiles []tile) {
	for _, l := range j.Lanes {
		tiles = append(tiles, tile{Task: l.Task, url: ui.LanePage(j.ID, l.ID), who: specialistName(ctx, l.Specialist), status: status(l), state: l.State})
	}
	return tiles
}

// retryQuestion says what a retry would run.
func retryQuestion(j projections.Job) string {
	var again []string
	for _, l := range withLead(j) {
		if l.State == run.Failed || l.State == run.Cancelled {
			again = append(again, laneName(l.ID))
		}
	}
	return fmt.Sprintf("Run again what failed or was cancelled (%s)? What succeeded is kept.", ui.Excerpt(ui.Listed(again)))
}

func seconds(count float64) string {
	if count < 60 {
		return fmt.Sprintf("%.1f s", count)
	}
	whole := int(count)
	var parts []string
	for i, n := range []int{whole / 3600, whole / 60 % 60, whole % 60} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, []string{" h", " min", " s"}[i]))
		}
	}
	return strings.Join(parts, " ")
}

func size(bytes int64) string {
	if bytes < 1<<10 {
		return ui.Count(bytes, "byte")
	}
	return ui.Figure((bytes+1<<9)>>10) + " KiB"
}

// apiPath returns the address of something that the API serves.
func apiPath(segments ...any) string { return strings.TrimSpace(ui.API("", segments...)) }

var permissions = map[lane.Permission]string{lane.Allow: "may change files", lane.Ask: "asks before each change", lane.Deny: "only reads"}
