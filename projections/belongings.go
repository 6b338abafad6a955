package projections

import (
	"cmp"
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/delivery"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// This file says, for the commands' directory, what belongs to what, and what holds a copy of it.

// Targets implements the commands' directory. A stream that nothing is known of is for admins.
func (v *Views) Targets(ctx context.Context, streams []string) ([]erasure.Target, error) {
	head, err := v.Head(ctx)
	if err != nil {
		return nil, err
	}
	audiences, err := v.Audiences(ctx, head, streams)
	if err != nil {
		return nil, err
	}
	// A run that no worker has opened has no stream yet.
	const query = `SELECT 'run-' || resource, reach, workspace, owner, '' FROM {runs} WHERE resource IN list(?)
		UNION ALL SELECT 'conversation-' || resource, reach, workspace, owner, 'bot-' || bot FROM {conversations} WHERE resource IN list(?)`
	ids, known := idsByCategory(streams), map[string]erasure.Target{}
	err = v.eachRow(ctx, v.runs, query, []any{asJSON(ids[run.Runs.Name]), asJSON(ids[run.Conversations.Name])}, func(row sqldb.Row) error {
		var t erasure.Target
		err := row.Scan(&t.Stream, &t.Reach, &t.Workspace, &t.Owner, &t.With)
		known[t.Stream] = t
		return err
	})
	targets := make([]erasure.Target, len(streams))
	for i, stream := range streams {
		a := audiences[stream]
		targets[i] = cmp.Or(known[stream], erasure.Target{Stream: stream, Reach: a.Reach, Workspace: a.Workspace, Owner: a.Owner})
	}
	return targets, err
}

// Parts implements the commands' directory.
func (v *Views) Parts(ctx context.Context, streams []string) ([]erasure.Target, error) {
	var all []string
	seen := map[string]bool{}
	for _, stream := range streams {
		seen[stream] = true
	}
	for len(streams) > 0 {
		parts, err := v.directParts(ctx, streams)
		if err != nil {
			return nil, err
		}
		slices.Sort(parts)
		streams = slices.DeleteFunc(slices.Compact(parts), func(stream string) bool { return seen[stream] })
		for _, stream := range streams {
			all, seen[stream] = append(all, stream), true
		}
	}
	return v.Targets(ctx, all)
}

func (v *Views) directParts(ctx context.Context, streams []string) (parts []string, _ error) {
	ids := idsByCategory(streams)
	of := func(categories ...event.Category) (some []string) {
		for _, c := range categories {
			some = append(some, ids[c.Name]...)
		}
		return some
	}
	for _, q := range []struct {
		projection *projector.Projector
		wholes     []string
		query      string
	}{
		{v.erasures, streams, `SELECT stream FROM {parts} WHERE whole IN list(?)`},
		{v.runs, of(run.Conversations, folio.Documents), `SELECT 'run-' || resource FROM {runs} WHERE thread IN list(?)`},
		{v.runs, of(buildout.Buildouts), `SELECT 'run-' || resource FROM {runs} WHERE bot IN list(?)`},
		{v.runs, of(roster.Bots), `SELECT 'conversation-' || resource FROM {conversations} WHERE bot IN list(?)`},
		// A coworker that is public is its workspace's. So is what a person wrote in a document.
		{v.history, of(access.People), `SELECT stream FROM {audiences} WHERE owner IN list(?)
			AND (stream LIKE 'conversation-%' OR stream LIKE 'host-%' OR stream LIKE 'bot-%' AND reach = 'owner')`},
	} {
		if len(q.wholes) == 0 {
			continue
		}
		found, err := column[string](ctx, v, q.projection, q.query, asJSON(q.wholes))
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
	}
	for _, job := range of(lane.Jobs) { // each lane's run has a thread of its own: the job's id, a hyphen and a lease
		found, err := column[string](ctx, v, v.runs, `SELECT 'run-' || resource FROM {runs} WHERE thread > ? AND thread < ?`, job+"-", job+".")
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
	}
	return parts, nil
}

// Copies implements the commands' directory. Where a run holds the text, so does its whole: later turns are told the earlier ones.
func (v *Views) Copies(ctx context.Context, streams []string) ([]erasure.Copy, error) {
	var found []erasure.Copy
	err := v.eachRow(ctx, v.erasures, `SELECT holder, how FROM {copies} WHERE source IN list(?) ORDER BY position`, []any{asJSON(streams)}, func(row sqldb.Row) error {
		found = append(found, erasure.Copy{Erasable: true})
		return row.Scan(&found[len(found)-1].Stream, &found[len(found)-1].How)
	})
	for i, c := range found {
		if category, id := erasure.Subject(c.Stream); category == run.Runs.Name && err == nil {
			var order run.Order
			order, err = v.Order(ctx, run.ID(id))
			found[i].Stream, found[i].Run = wholeOf(order.Ticket), run.ID(id)
		}
	}
	return slices.DeleteFunc(found, func(c erasure.Copy) bool { return c.Stream == "" }), err
}

// wholeOf returns the stream that a run is part of, or "" for no run.
func wholeOf(t run.Ticket) string {
	switch {
	case t.ID == "":
		return ""
	case t.InConversation():
		return run.Conversations.Stream(t.ID.Thread())
	case t.Kind() == run.TrialRun:
		return buildout.Buildouts.Stream(string(t.Trial.Buildout))
	case t.Kind() == run.LaneRun:
		return lane.Jobs.Stream(t.Lane.Job)
	}
	return folio.Documents.Stream(t.ID.Thread())
}

// Receivers implements the commands' directory.
func (v *Views) Receivers(ctx context.Context, streams []string) (copies []erasure.Copy, _ error) {
	type stretch struct {
		eventType   string
		first, last eventstore.Position
	}
	var stretches []stretch
	err := v.eachRow(ctx, v.history, `SELECT type, min(position), max(position) FROM {events} WHERE stream IN list(?) GROUP BY stream, type`, []any{asJSON(streams)},
		func(row sqldb.Row) error {
			var s stretch
			err := row.Scan(&s.eventType, &s.first, &s.last)
			stretches = append(stretches, s)
			return err
		})
	if err != nil {
		return nil, err
	}
	err = v.eachRow(ctx, v.erasures, `SELECT id, terms, since, ended FROM {receivers} ORDER BY since`, nil, func(row sqldb.Row) error {
		var (
			id           string
			terms        delivery.Terms
			since, ended eventstore.Position
		)
		err := row.Scan(&id, asJSON(&terms), &since, &ended)
		if slices.ContainsFunc(stretches, func(s stretch) bool {
			return terms.Wants(s.eventType) && s.last > since && (ended == "" || s.first < ended)
		}) {
			copies = append(copies, erasure.Copy{Stream: delivery.Subscriptions.Stream(id), How: erasure.Sent, URL: terms.URL})
		}
		return err
	})
	return copies, err
}
