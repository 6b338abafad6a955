package projections

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/file"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/eventstore"
	"docket/projections/projector"
)

var historyProjection = projector.Definition{
	Name:    "history",
	Version: 7,
	Tables: []projector.Table{
		{
			// audience is the key of who may see the event now, and is empty for what only admins see. Readers explains party and private.
			// event lacks what an erasure takes, which is correlation, request and data. Data is empty only then.
			Name: "events",
			Columns: `position TEXT PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, stream TEXT NOT NULL, workspace TEXT NOT NULL, actor TEXT NOT NULL,
				correlation TEXT NOT NULL, time BIGINT NOT NULL, private BIGINT NOT NULL, party TEXT NOT NULL, audience TEXT NOT NULL, event TEXT NOT NULL,
				request TEXT NOT NULL, data TEXT NOT NULL`,
			Indexes: []string{
				"id", "type, position", "stream, position", "workspace, position", "actor, position, type", "correlation, position", "audience, position", "party, position",
			},
		},
		// The party to each proposal and approval that has one.
		{Name: "parties", Columns: `stream TEXT NOT NULL, matter TEXT NOT NULL, party TEXT NOT NULL, PRIMARY KEY (stream, matter)`},
		// The events that are a ViewChange, and the memberships by which a joining is told from a change of role.
		{Name: "changes", Columns: `position TEXT PRIMARY KEY, person TEXT NOT NULL, bot TEXT NOT NULL, workspace TEXT NOT NULL`},
		{Name: "members", Columns: `audience TEXT PRIMARY KEY`},
		// Who may see each stream now. A stream with no row is for admins.
		{Name: "audiences", Columns: `stream TEXT PRIMARY KEY, ` + audienceColumns},
		// Clocks differ, so time is not in log order. Each second's and each hour's events lie in (low, high].
		{Name: "spans", Columns: `width BIGINT NOT NULL, start BIGINT NOT NULL, low TEXT NOT NULL, high TEXT NOT NULL, PRIMARY KEY (width, start)`},
	},
	Apply: applyHistory,
}

func applyHistory(w *projector.Writer, e projector.Event) (err error) {
	if category, read := bearingOnReaders[e.Type]; read && !e.Erased {
		if e.Body, err = category.Decode(e.Type, e.Schema, e.Data); err != nil {
			return err
		}
	}
	applyViewChange(w, e)
	applyAudience(w, e)
	private, audience := 0, streamAudience
	if holdsPrivateProfile(e.Body) {
		private, audience = 1, ownerAudience
	}
	envelope := Outward(e.Event)
	correlation, request, data := envelope.CorrelationID, "", string(envelope.Data)
	if envelope.Request != nil {
		encoded, err := json.Marshal(envelope.Request)
		if request = string(encoded); err != nil {
			return err
		}
	}
	envelope.CorrelationID, envelope.Request, envelope.Data, envelope.Erased = "", nil, nil, false
	w.Insert("{events}", projector.Row{
		"position": e.Position, "id": e.ID, "type": e.Type, "stream": e.Stream, "workspace": e.WorkspaceID, "actor": e.Actor.ID,
		"correlation": correlation, "time": e.Time.UnixMicro(), "event": asJSON(&envelope), "request": request, "data": data,
		"private": private, "party": "", "audience": projector.SQL(audience, e.Stream),
	})
	applyParty(w, e)
	if e.Type == eventstore.Tombstone {
		w.Exec(`UPDATE {events} SET correlation = '', request = '', data = '', private = 0, party = '', audience = `+streamAudience+` WHERE stream = ?`, e.Stream, e.Stream)
		w.Exec(`DELETE FROM {parties} WHERE stream = ?`, e.Stream)
	}
	if e.Event == w.Batch.Events[0] {
		insertSpans(w)
	}
	return nil
}

// Outward returns an event as it is shown outside the log: without a file's content, and without what only its leaf needs.
func Outward(e *eventstore.Event) eventstore.Event {
	shown := *e
	if shown.Salt, shown.Digest, shown.KeptLeaf = "", "", (tlog.Hash{}); e.Gone() {
		shown.Erased, shown.CorrelationID, shown.Request, shown.Data = true, "", nil, nil
	} else {
		shown.Data = file.WithoutContent(e.Type, e.Data)
	}
	return shown
}

// insertSpans stretches each second and hour in which the batch has an event over the whole batch.
func insertSpans(w *projector.Writer) {
	spans := map[[2]int64]bool{}
	for _, e := range w.Batch.Events {
		for _, width := range []int64{second, hour} {
			spans[[2]int64{width, e.Time.Unix() / width * width}] = true
		}
	}
	w.InsertFrom("{spans}", projector.Row{
		"width": projector.SQL(`CAST(value->>0 AS BIGINT)`), "start": projector.SQL(`CAST(value->>1 AS BIGINT)`), "low": w.Batch.After, "high": w.Batch.End(),
	}, `FROM rows(?) WHERE true ON CONFLICT (width, start) DO UPDATE SET high = excluded.high`, asJSON(slices.Collect(maps.Keys(spans))))
}

// The widths of spans.
const second, hour = 1, 3600

var (
	streamAudience = `coalesce((SELECT ` + audienceKeyOf("a") + ` FROM {audiences} a WHERE a.stream = ?), '')`
	// The package's coworkers have no owner, and are everyone's whatever their profile says.
	ownerAudience = `coalesce((SELECT CASE a.reach WHEN 'everyone' THEN '*' ELSE a.workspace || '/' || a.owner END FROM {audiences} a WHERE a.stream = ?), '')`
	// The events are touched only if the edit at hand changed who sees their stream.
	changeAudience = `UPDATE {events} SET audience = ` + streamAudience + ` WHERE private = 0 AND stream = (
		SELECT a.stream FROM {audiences} a, {changes} c WHERE a.stream = ? AND c.position = ?)`
)

// bearingOnReaders are the only events whose payloads history reads, so that no other can stop it.
var bearingOnReaders = func() map[string]event.Category {
	types := map[string]event.Category{}
	for _, category := range Categories {
		for e := range category.Events() {
			switch e.(type) {
			case access.Founding, erasure.Widened, access.MemberSet, access.MemberRemoved, roster.ConfigurationChanged,
				access.RoleChanged, event.Archived, event.Unarchived, roster.BotHandedOver, lane.HostHandedOver, approval.Reassigned,
				folio.ProposalFiled, folio.ProposalRefused, folio.ProposalAccepted, folio.ProposalRejected, folio.ProposalsOutdated,
				approval.Requested, approval.Given, approval.Closed:
				types[e.EventType()] = category
			}
		}
	}
	return types
}()

func applyAudience(w *projector.Writer, e projector.Event) {
	// An erased stream no longer says who may see it, so its order does.
	cover := func(targets []erasure.Target) {
		for _, t := range targets {
			w.Upsert("{audiences}", withAudience(t.Audience(), projector.Row{"stream": t.Stream}),
				`(stream) DO UPDATE SET reach = excluded.reach, workspace = excluded.workspace, owner = excluded.owner`)
		}
	}
	switch body := e.Body.(type) {
	case erasure.Ordered:
		w.Upsert("{audiences}", withAudience(body.Audience(), projector.Row{"stream": e.Stream}), `DO NOTHING`)
		cover(body.Streams)
	case erasure.Widened:
		cover(body.Streams)
	case access.Founding:
		w.Upsert("{audiences}", withAudience(body.Audience(), projector.Row{"stream": e.Stream}), `DO NOTHING`)
	case lane.HostHandedOver:
		w.Exec(`UPDATE {audiences} SET owner = ? WHERE stream = ?`, body.To, e.Stream)
	case roster.BotHandedOver:
		w.Exec(`UPDATE {audiences} SET owner = ? WHERE stream = ?`, body.To, e.Stream)
		w.Exec(`UPDATE {events} SET audience = CASE private WHEN 1 THEN `+ownerAudience+` ELSE `+streamAudience+` END WHERE stream = ?`, e.Stream, e.Stream, e.Stream)
	case roster.ConfigurationChanged:
		if body.Change == roster.Edited {
			w.Exec(`UPDATE {audiences} SET `+setReach+` WHERE stream = ?`, body.Profile.Visibility.Reach(), e.Stream)
			w.Exec(changeAudience, e.Stream, e.Stream, e.Position)
		}
	}
}
