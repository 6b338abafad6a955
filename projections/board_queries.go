package projections

import (
	"cmp"
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/eventstore"
	"docket/projections/projector"
)

// A Card is one version of a buildout on the board.
type Card struct {
	Buildout    buildout.ID        `json:"buildout_id"`
	Name        string             `json:"name"`
	Number      int                `json:"number"`
	Stage       buildout.Stage     `json:"stage" enum:"planning,building,qa,publishing"`
	Owner       access.PersonID    `json:"owner"`
	Transitions []Transition       `json:"transitions"`
	Digest      buildout.Digest    `json:"digest"`
	Workspace   access.WorkspaceID `json:"workspace_id"`
	UpdatedAt   time.Time          `json:"updated_at"`
	Progress    BuildProgress      `json:"progress,omitzero"`
	Failure     string             `json:"failure,omitempty" doc:"Why its last build did not finish."`
	Release     Release            `json:"release,omitempty" enum:"listed,deprecated,discarded"`
	Archival
}

// BuildProgress counts a build's cases.
type BuildProgress struct {
	Total  int `json:"total"`
	Graded int `json:"graded"`
	Passed int `json:"passed"`
}

// A Transition is a card's arrival in a stage.
type Transition struct {
	Stage buildout.Stage `json:"stage" enum:"planning,building,qa,publishing"`
	Time  time.Time      `json:"time"`
}

// A Version is a card with its bundle.
type Version struct {
	Card
	Version int64           `json:"version" doc:"The buildout's."`
	Bundle  buildout.Bundle `json:"bundle"`
	Results buildout.Tally  `json:"results"`
}

var cards = source[Card]{
	what: "version",
	columns: `t.buildout, t.name, t.number, t.stage, t.author, '[' || substr(t.transitions, 2) || ']', t.digest, t.workspace, t.updated_at,
		t.total, t.graded, t.passed, t.failure, t.release, t.archived = 1`,
	from: `{cards} t`,
	fields: func(c *Card) ([]any, func() int) {
		return []any{
			&c.Buildout, &c.Name, &c.Number, &c.Stage, &c.Owner, asJSON(&c.Transitions), &c.Digest, &c.Workspace, (*micros)(&c.UpdatedAt),
			&c.Progress.Total, &c.Progress.Graded, &c.Progress.Passed, &c.Failure, &c.Release, &c.Archived,
		}, nil
	},
}

var versions = source[Version]{
	what: cards.what,
	columns: cards.columns + `, b.version, u.bundle,
		(SELECT '[' || string_agg(result, ',') || ']' FROM {results} WHERE buildout = t.buildout AND number = t.number)`,
	from: cards.from + ` JOIN {buildouts} b ON b.resource = t.buildout JOIN {bundles} u ON u.buildout = t.buildout AND u.number = t.number`,
	fields: func(v *Version) ([]any, func() int) {
		into, _ := cards.fields(&v.Card)
		return append(into, &v.Version, asJSON(&v.Bundle), asJSON(&v.Results.Cases)), func() int {
			v.Results = buildout.NewTally(v.Results.Cases, v.Progress.Total)
			return 0
		}
	},
}

// A BoardQuery asks for a page of cards.
type BoardQuery struct {
	Stage    buildout.Stage `query:"stage" enum:"planning,building,qa,publishing"`
	Buildout buildout.ID    `query:"buildout_id" doc:"Only this buildout's cards, even if it is archived."`
	Scope
}

// Board lists cards.
func (v *Views) Board(ctx context.Context, by access.Principal, q BoardQuery) (List[Card], error) {
	if err := optionalEnum("stage", q.Stage, buildout.Planning, buildout.Building, buildout.QA, buildout.Publishing); err != nil {
		return List[Card]{}, err
	}
	if q.Buildout != "" {
		q.Archived = cmp.Or(q.Archived, ArchivedToo)
	}
	return cards.list(ctx, v, v.board, q.filter(by, byItself("t")).and("t.release <> ?", Discarded).andIf("t.stage", string(q.Stage)).andIf("t.buildout", string(q.Buildout)), q.Page)
}

// Version returns one version of a buildout.
func (v *Views) Version(ctx context.Context, by access.Principal, id buildout.ID, number int) (Version, error) {
	return versions.get(ctx, v, v.board, visibleTo(by, "t").and("t.buildout = ? AND t.number = ?", id, number))
}

// CardAt returns a card as of a position or later, for a caller that applies visibility itself.
func (v *Views) CardAt(ctx context.Context, upTo eventstore.Position, id buildout.ID, number int) (card Card, err error) {
	err = v.board.Read(ctx, upTo, func(r projector.Reader) (err error) {
		card, err = cards.one(r, filter{}.and("t.buildout = ? AND t.number = ?", id, number))
		return err
	})
	return card, err
}

// Building returns the cards whose builds are under way, whoever asks.
func (v *Views) Building(ctx context.Context) (List[Card], error) {
	return cards.list(ctx, v, v.board, filter{}.and("t.stage = ?", buildout.Building), Page{Limit: new(maxLimit)})
}

// A Listing is a version that its workspace offers to the others.
type Listing struct {
	Buildout buildout.ID       `json:"buildout_id"`
	Number   int               `json:"number"`
	Name     string            `json:"name"`
	Digest   buildout.Digest   `json:"digest"`
	Manifest buildout.Manifest `json:"manifest"`
	Progress BuildProgress     `json:"results"`
}

var listings = source[Listing]{
	what:    "published version",
	columns: `t.buildout, t.number, t.name, t.digest, u.manifest, t.total, t.graded, t.passed`,
	from:    `{cards} t JOIN {bundles} u ON u.buildout = t.buildout AND u.number = t.number`,
	fields: func(l *Listing) ([]any, func() int) {
		manifest := weighed{jsonColumn: asJSON(&l.Manifest)}
		return []any{&l.Buildout, &l.Number, &l.Name, &l.Digest, &manifest, &l.Progress.Total, &l.Progress.Graded, &l.Progress.Passed},
			func() int { return manifest.size }
	},
}

// Marketplace lists those, for any person.
func (v *Views) Marketplace(ctx context.Context, by access.Principal, page Page) (List[Listing], error) {
	if by.Kind != access.KindPerson {
		return List[Listing]{}, access.ErrPeopleOnly
	}
	return listings.list(ctx, v, v.board, notArchived.filter(by, "t", byItself("t")).and("t.stage = ? AND t.release = ?", buildout.Publishing, Listed), page)
}

// Listing returns one version that is in the marketplace, for any person.
func (v *Views) Listing(ctx context.Context, by access.Principal, id buildout.ID, number int) (Listing, error) {
	if by.Kind != access.KindPerson {
		return Listing{}, access.ErrPeopleOnly
	}
	return listings.get(ctx, v, v.board, notArchived.filter(by, "t", byItself("t")).and("t.buildout = ? AND t.number = ? AND t.stage = ? AND t.release = ?", id, number, buildout.Publishing, Listed))
}
