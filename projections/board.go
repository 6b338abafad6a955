package projections

import (
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/projections/projector"
)

var boardProjection = projector.Definition{
	Name:    "board",
	Version: 5,
	Follows: []event.Category{buildout.Buildouts},
	Tables: []projector.Table{
		{Name: "buildouts", Columns: resourceColumns + `, PRIMARY KEY (resource)`},
		{
			// transitions is the items of a JSON array, each after a comma, so that one can be added without reading.
			Name: "cards",
			Columns: audienceColumns + archivedColumn + `,
				buildout TEXT NOT NULL, number BIGINT NOT NULL, position TEXT NOT NULL, name TEXT NOT NULL, author TEXT NOT NULL, digest TEXT NOT NULL,
				stage TEXT NOT NULL DEFAULT '', transitions TEXT NOT NULL DEFAULT '', updated_at BIGINT NOT NULL DEFAULT 0, release TEXT NOT NULL DEFAULT '',
				total BIGINT NOT NULL DEFAULT 0, graded BIGINT NOT NULL DEFAULT 0, passed BIGINT NOT NULL DEFAULT 0, failure TEXT NOT NULL DEFAULT '',
				PRIMARY KEY (buildout, number)`,
			Indexes: listed("stage, position"),
		},
		{Name: "bundles", Columns: `buildout TEXT NOT NULL, number BIGINT NOT NULL, manifest TEXT NOT NULL, bundle TEXT NOT NULL, PRIMARY KEY (buildout, number)`},
		{Name: "results", Columns: `buildout TEXT NOT NULL, number BIGINT NOT NULL, result TEXT NOT NULL`, Indexes: []string{"buildout, number"}},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		switch body := e.Body.(type) {
		case buildout.Created:
			w.Insert("{buildouts}", withResource(e, body.Audience(), projector.Row{}))
		case interface{ VersionNumber() int }:
			applyToCard(w, e, body.VersionNumber())
		}
		if archived, does := event.Archiving(e.Body); does {
			w.Exec(`UPDATE {cards} SET archived = ? WHERE buildout = ?`, map[bool]int{true: 1}[archived], e.Resource)
		}
		setVersion(w, e, "{buildouts}")
		return nil
	},
}

func applyToCard(w *projector.Writer, e projector.Event, number int) {
	change := func(statement string, args ...any) {
		w.Exec(statement+` WHERE buildout = ? AND number = ?`, append(args, e.Resource, number)...)
	}
	startOver := func(total int, failure string) {
		change(`UPDATE {cards} SET total = ?, graded = 0, passed = 0, failure = ?`, total, failure)
		change(`DELETE FROM {results}`)
	}
	switch body := e.Body.(type) {
	case buildout.VersionCreated:
		w.InsertFrom("{cards}", withSameAudience(projector.Row{
			"buildout": e.Resource, "number": number, "position": e.Position, "name": body.Bundle.Name, "author": body.Owner, "digest": body.Digest,
		}), `FROM {buildouts} WHERE resource = ?`, e.Resource)
		w.Insert("{bundles}", projector.Row{"buildout": e.Resource, "number": number, "manifest": asJSON(body.Bundle.Manifest), "bundle": asJSON(body.Bundle)})
	case buildout.VersionRevised:
		change(`UPDATE {cards} SET name = ?, digest = ?, failure = ''`, body.Bundle.Name, body.Digest)
		change(`UPDATE {bundles} SET manifest = ?, bundle = ?`, asJSON(body.Bundle.Manifest), asJSON(body.Bundle))
	case buildout.BuildStarted:
		startOver(len(body.Attempts), "")
	case buildout.CaseGraded:
		change(`UPDATE {cards} SET graded = graded + 1, passed = passed + ?`, map[bool]int{true: 1}[body.Result.Pass])
		w.Insert("{results}", projector.Row{"buildout": e.Resource, "number": number, "result": asJSON(body.Result)})
	case buildout.BuildFailed:
		startOver(0, body.Reason)
	case buildout.BuildCancelled:
		startOver(0, buildout.Cancelled)
	case buildout.VersionDiscarded:
		change(`UPDATE {cards} SET release = ?`, Discarded)
	case buildout.VersionHandedOver:
		change(`UPDATE {cards} SET author = ?`, body.Owner)
	case buildout.ListingSet:
		change(`UPDATE {cards} SET release = ?`, releaseOf(buildout.Version{Listed: body.Listed}))
	case buildout.VersionDeprecated:
		change(`UPDATE {cards} SET release = ?`, Deprecated)
	}
	if stage, moved := buildout.Arrival(e.Body); moved {
		change(`UPDATE {cards} SET stage = ?, transitions = transitions || ',' || ?`, stage, asJSON(Transition{stage, e.Time}))
	}
	change(`UPDATE {cards} SET updated_at = ?`, e.Time.UnixMicro())
}

// A Release is what has been said of a published version, or that an unpublished one never will be.
type Release string

// What can be said.
const (
	Listed     Release = "listed"
	Deprecated Release = "deprecated"
	Discarded  Release = "discarded"
)

func releaseOf(v buildout.Version) Release {
	switch {
	case v.Discarded:
		return Discarded
	case v.Deprecated:
		return Deprecated
	case v.Listed:
		return Listed
	}
	return ""
}
