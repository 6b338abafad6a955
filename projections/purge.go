package projections

import (
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/file"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/eventstore"
	"docket/platform/sqldb"
)

// deleting takes pairs of a table, and its column that has a stream's id.
func deleting(tablesAndColumns ...string) (statements []string) {
	for pair := range slices.Chunk(tablesAndColumns, 2) {
		statements = append(statements, `DELETE FROM {`+pair[0]+`} WHERE `+pair[1]+` = ?`)
	}
	return statements
}

// foliosOfDocument is a range of ids, as a slash sorts next after a dot.
const foliosOfDocument = ` WHERE id > ? || '.' AND id < ? || '/'`

// purges is each projection's projector.Definition.Purge. The history keeps its rows, and blanks them itself.
var purges = map[string]map[string][]string{
	"access": {
		access.People.Name: deleting("people", "resource", "members", "person", "tokens", "owner"),
		access.Tokens.Name: deleting("tokens", "resource"),
	},
	"roster":  {roster.Bots.Name: deleting("bots", "resource", "grants", "bot", "lapsed", "bot")},
	"threads": {folio.Documents.Name: append(deleting("documents", "resource", "revisions", "document", "entries", "document"), `DELETE FROM {folios}`+foliosOfDocument)},
	"search":  {folio.Documents.Name: {`DELETE FROM {nodes}` + foliosOfDocument}},
	"board":   {buildout.Buildouts.Name: deleting("buildouts", "resource", "cards", "buildout", "bundles", "buildout", "results", "buildout")},
	"runs": {
		run.Conversations.Name: deleting("conversations", "resource"),
		run.Runs.Name:          deleting("runs", "resource", "steps", "run", "due", "run"),
	},
	"inbox": {
		run.Runs.Name:  deleting("runs", "resource", "approvals", "run"),
		lane.Jobs.Name: deleting("runs", "resource", "approvals", "run"),
	},
	"hosts": {lane.Hosts.Name: deleting("hosts", "resource")},
	"jobs": {
		lane.Jobs.Name:  deleting("jobs", "resource", "lanes", "job", "pending", "job", "drops", "job", "reviews", "job"),
		lane.Hosts.Name: {`INSERT INTO {retired} (host) VALUES (?) ON CONFLICT DO NOTHING`},
	},
	"memory": {lane.Jobs.Name: deleting("jobs", "resource", "learnings", "resource", "given", "job", "turns", "job", "attempts", "job", "usages", "job")},
	"erasures": func() map[string][]string {
		byCategory := map[string][]string{}
		for _, c := range []event.Category{run.Conversations, run.Runs, folio.Documents, lane.Jobs, roster.Bots, buildout.Buildouts, access.Tokens, file.Files} {
			byCategory[c.Name] = []string{`DELETE FROM {parts} WHERE stream = '` + c.Stream("") + `' || ?`, `DELETE FROM {copies} WHERE holder = '` + c.Stream("") + `' || ?`}
		}
		byCategory[run.Conversations.Name] = append(byCategory[run.Conversations.Name], deleting("activity", "conversation")...)
		return byCategory
	}(),
}

// Purge implements the commands' directory.
func (v *Views) Purge(ctx context.Context, streams []string) error {
	head, err := v.log.Head(ctx)
	if err != nil {
		return err
	}
	var indexes []string
	for _, p := range v.all {
		searchable, err := p.Purged(ctx, head)
		if err != nil {
			return err
		}
		indexes = append(indexes, searchable...)
	}
	ids := idsByCategory(streams)
	if len(ids[folio.Documents.Name]) == 0 {
		indexes = nil // only documents are in them, and rewriting one takes as long as it is large
	}
	db := v.db
	if jobs := ids[lane.Jobs.Name]; jobs != nil {
		err = db.Write(ctx, func(tx sqldb.Tx) error {
			return tx.Exec(ctx, sqldb.Statement{SQL: db.Translate(`DELETE FROM docket_outputs WHERE job IN list(?)`), Args: []any{asJSON(jobs)}})
		})
	}
	if err == nil {
		err = db.Scrub(ctx, indexes)
	}
	return eventstore.Unavailable(err)
}

func idsByCategory(streams []string) map[string][]string {
	ids := map[string][]string{}
	for _, stream := range streams {
		category, id := erasure.Subject(stream)
		ids[category] = append(ids[category], id)
	}
	return ids
}
