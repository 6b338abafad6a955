package projections

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/delivery"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/file"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections/projector"
)

// The erasures projection has the erasures, and what they need to know that no other projection keeps: parts, and copies.
var erasuresProjection = projector.Definition{
	Name:    "erasures",
	Version: 2,
	Follows: []event.Category{erasure.Erasures, erasure.Retentions, delivery.Subscriptions},
	Also: typesOf(map[*event.Category][]event.Event{
		&access.Tokens:      {access.TokenIssued{}},
		&file.Catalogs:      {file.Begun{}},
		&run.Conversations:  {run.ConversationStarted{}, run.TurnAdded{}},
		&run.Runs:           {run.Opened{}, run.Briefed{}, run.ToolReturned{}, run.StepFinished{}},
		&roster.Bots:        {roster.BotCreated{}},
		&folio.Documents:    {folio.DocumentCreated{}, folio.ProposalFiled{}, folio.ProposalRefused{}},
		&buildout.Buildouts: {buildout.VersionCreated{}, buildout.VersionRevised{}},
		&lane.Jobs:          {lane.LearningsGiven{}},
	}),
	Tables: []projector.Table{
		{
			Name:    "erasures",
			Columns: resourceColumns + `, stream TEXT NOT NULL, reason TEXT NOT NULL, state TEXT NOT NULL, obstacle TEXT NOT NULL, done_at BIGINT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed("state, position"),
		},
		// Each stream that an erasure covers, with who could see it.
		{Name: "covered", Columns: audienceColumns + `, erasure TEXT NOT NULL, stream TEXT NOT NULL, place TEXT NOT NULL, PRIMARY KEY (erasure, stream)`, Indexes: []string{"resource"}},
		{Name: "parts", Columns: `whole TEXT NOT NULL, stream TEXT NOT NULL, PRIMARY KEY (whole, stream)`, Indexes: []string{"stream"}},
		// The holder has text from the source. Either may be a run.
		{Name: "copies", Columns: `source TEXT NOT NULL, holder TEXT NOT NULL, how TEXT NOT NULL, position TEXT NOT NULL, PRIMARY KEY (source, holder)`, Indexes: []string{"holder"}},
		// Every subscription that there has been. One that goes on has no end.
		{Name: "receivers", Columns: `id TEXT PRIMARY KEY, terms TEXT NOT NULL, since TEXT NOT NULL, ended TEXT NOT NULL`},
		{Name: "retentions", Columns: `workspace TEXT PRIMARY KEY, days BIGINT NOT NULL`},
		{Name: "activity", Columns: `conversation TEXT PRIMARY KEY, workspace TEXT NOT NULL, at BIGINT NOT NULL`, Indexes: []string{"workspace, at"}},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		applyErasure(w, e)
		applyRetention(w, e)
		applyCopying(w, e)
		return nil
	},
}

func typesOf(events map[*event.Category][]event.Event) map[string]event.Category {
	types := map[string]event.Category{}
	for category, some := range events {
		for _, e := range some {
			types[e.EventType()] = *category
		}
	}
	return types
}

func applyErasure(w *projector.Writer, e projector.Event) {
	cover := func(targets []erasure.Target) {
		for i, t := range targets {
			w.Upsert("{covered}", withAudience(t.Audience(), projector.Row{"erasure": e.Resource, "stream": t.Stream, "place": placeInQueue(e, i)}), `DO NOTHING`)
		}
	}
	switch body := e.Body.(type) {
	case erasure.Ordered:
		w.Insert("{erasures}", withResource(e, body.Audience(), projector.Row{"stream": body.Stream, "reason": body.Reason, "state": erasure.Pending, "obstacle": "", "done_at": 0}))
		cover(body.Streams)
	case erasure.Widened:
		cover(body.Streams)
	case erasure.Stalled:
		w.Exec(`UPDATE {erasures} SET obstacle = ? WHERE resource = ?`, body.Obstacle, e.Resource)
	case erasure.Finished:
		w.Exec(`UPDATE {erasures} SET state = ?, obstacle = '', done_at = ? WHERE resource = ?`, erasure.Done, e.Time.UnixMicro(), e.Resource)

	case access.TokenIssued:
		w.Insert("{parts}", projector.Row{"whole": string(body.Holder.Kind) + "-" + body.Holder.ID, "stream": e.Stream})
	case file.Begun:
		w.Insert("{parts}", projector.Row{"whole": body.Owner, "stream": file.Files.Stream(string(body.ID))})
		w.Upsert("{parts}", projector.Row{"whole": body.Owner, "stream": e.Stream}, `DO NOTHING`)
	}
	if category, _ := e.Subject(); category == erasure.Erasures.Name {
		setVersion(w, e, "{erasures}")
	}
}

func applyRetention(w *projector.Writer, e projector.Event) {
	switch body := e.Body.(type) {
	case erasure.RetentionSet:
		w.Upsert("{retentions}", projector.Row{"workspace": e.Resource, "days": body.ConversationDays}, `(workspace) DO UPDATE SET days = excluded.days`)
	case run.ConversationStarted:
		w.Insert("{activity}", projector.Row{"conversation": e.Resource, "workspace": body.Workspace, "at": e.Time.UnixMicro()})
	case run.TurnAdded:
		w.Set(`UPDATE {activity} SET at = ? WHERE conversation = ?`, e.Resource, e.Time.UnixMicro())
	}
}

// Whatever Docket shows a model of a document or a coworker, it names by its id. So a run's own events say what it was shown,
// in the logs of every release.
var (
	folioID = regexp.MustCompile(`([0-9a-f]{8}-[0-9a-f-]{27})\.\d`)
	anyID   = regexp.MustCompile(`"([0-9a-f]{8}-[0-9a-f-]{27})"`)
)

func applyCopying(w *projector.Writer, e projector.Event) {
	link := func(source, holder string, how erasure.Copying) {
		w.Upsert("{copies}", projector.Row{"source": source, "holder": holder, "how": how, "position": e.Position}, `DO NOTHING`)
	}
	from := func(category event.Category, id string, how erasure.Copying) {
		if id != "" {
			link(category.Stream(id), e.Stream, how)
		}
	}
	shown := func(category event.Category, ids *regexp.Regexp, text string) {
		linked := map[string]bool{}
		for _, match := range ids.FindAllStringSubmatch(text, -1) {
			if !linked[match[1]] {
				linked[match[1]] = true
				from(category, match[1], erasure.Read)
			}
		}
	}
	saved := func(b buildout.Bundle) {
		for _, c := range b.Evals {
			from(run.Runs, c.SavedFrom(), erasure.Saved)
		}
	}
	switch body := e.Body.(type) {
	case run.Opened:
		if body.Kind() == run.LaneRun { // any other run is part of its coworker's conversation, or has none of the roster's
			from(roster.Bots, string(body.Bot), erasure.Read)
		}
	case run.Briefed:
		if body.Program != nil {
			from(buildout.Buildouts, string(body.Program.Buildout), erasure.Read)
		} else if body.DocumentVersion == 0 {
			shown(folio.Documents, folioID, body.Briefing)
		}
	case run.StepFinished:
		var value run.Value
		if json.Unmarshal(body.Value, &value) == nil {
			shown(folio.Documents, folioID, string(value.Chunks))
		}
	case run.ToolReturned:
		switch body.Tool {
		case "read_folio", "search_document", "file_proposal":
			shown(folio.Documents, folioID, body.Content)
		case "list_bots", "read_bot":
			shown(roster.Bots, anyID, body.Content)
		}
	case roster.BotCreated:
		from(roster.Bots, string(body.DuplicateOf), erasure.Duplicated)
		if body.Installation != nil {
			from(buildout.Buildouts, body.Installation.Buildout, erasure.Duplicated)
		}
		if interview := approval.ID(body.Approval).Asker(); interview != "" {
			from(run.Runs, interview, erasure.Drafted)
			link(e.Stream, run.Runs.Stream(interview), erasure.Drafted)
		}
	case folio.DocumentCreated:
		from(folio.Documents, string(body.CopyOf), erasure.Duplicated)
	case folio.ProposalFiled, folio.ProposalRefused:
		if id, inRun := strings.CutPrefix(e.Actor.Via, "run:"); inRun {
			from(run.Runs, id, erasure.Proposed)
		}
	case buildout.VersionCreated:
		saved(body.Bundle)
	case buildout.VersionRevised:
		saved(body.Bundle)
	case lane.LearningsGiven:
		for _, id := range body.IDs {
			from(lane.Jobs, string(id.Job()), erasure.Learnt)
		}

	case delivery.Subscribed:
		w.Insert("{receivers}", projector.Row{"id": e.Resource, "terms": asJSON(body.Terms), "since": e.Position, "ended": ""})
	case delivery.Ended, delivery.Unsubscribed:
		w.Exec(`UPDATE {receivers} SET ended = ? WHERE id = ? AND ended = ''`, e.Position, e.Resource)
	}
}
