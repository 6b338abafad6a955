package projections

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/eventstore"
	"docket/projections/projector"
)

var boardProjection = projector.Definition{
	Name:    "board",
	Version: 1,
	Follows: []event.Category{buildout.Buildouts},
	Tables: []projector.Table{
		{Name: "buildouts", Columns: resourceColumns + `, PRIMARY KEY (resource)`},
		{
			Name: "cards",
			Columns: `buildout TEXT NOT NULL, number BIGINT NOT NULL, position TEXT NOT NULL, name TEXT NOT NULL, stage TEXT NOT NULL,
				owner TEXT NOT NULL, digest TEXT NOT NULL, transitions TEXT NOT NULL, updated_at BIGINT NOT NULL, PRIMARY KEY (buildout, number)`,
			Indexes: []string{"position"},
		},
		{Name: "bundles", Columns: `buildout TEXT NOT NULL, number BIGINT NOT NULL, bundle TEXT NOT NULL, PRIMARY KEY (buildout, number)`},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		switch body := e.Body.(type) {
		case buildout.Created:
			insertResource(w, e, body.Audience(), `INSERT INTO {buildouts} VALUES (?, ?, ?, ?, ?, ?, ?)`)
		case buildout.VersionCreated:
			w.Exec(`INSERT INTO {cards} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, e.Resource, body.Number, e.Position, body.Bundle.Name,
				buildout.Planning, body.Owner, body.Digest, asJSON([]Transition{{buildout.Planning, e.Time}}), e.Time.UnixMicro())
			w.Exec(`INSERT INTO {bundles} VALUES (?, ?, ?)`, e.Resource, body.Number, asJSON(body.Bundle))
		case buildout.VersionRevised:
			w.Exec(`UPDATE {cards} SET name = ?, digest = ?, updated_at = ? WHERE buildout = ? AND number = ?`,
				body.Bundle.Name, body.Digest, e.Time.UnixMicro(), e.Resource, body.Number)
			w.Exec(`UPDATE {bundles} SET bundle = ? WHERE buildout = ? AND number = ?`, asJSON(body.Bundle), e.Resource, body.Number)
		}
		setVersion(w, e, "{buildouts}")
		return nil
	},
}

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
}

var cards = source[Card]{
	what:    "version",
	columns: `t.buildout, t.name, t.number, t.stage, t.owner, t.transitions, t.digest, b.workspace, t.updated_at`,
	from:    `{cards} t JOIN {buildouts} b ON b.resource = t.buildout`,
	fields: func(c *Card) ([]any, func() int) {
		return []any{&c.Buildout, &c.Name, &c.Number, &c.Stage, &c.Owner, asJSON(&c.Transitions), &c.Digest, &c.Workspace, (*micros)(&c.UpdatedAt)}, nil
	},
}

var versions = source[Version]{
	what:    cards.what,
	columns: cards.columns + `, b.version, u.bundle`,
	from:    cards.from + ` JOIN {bundles} u ON u.buildout = t.buildout AND u.number = t.number`,
	fields: func(v *Version) ([]any, func() int) {
		into, _ := cards.fields(&v.Card)
		return append(into, &v.Version, asJSON(&v.Bundle)), nil
	},
}

// A BoardQuery asks for a page of cards.
type BoardQuery struct {
	Stage    buildout.Stage `query:"stage" enum:"planning,building,qa,publishing"`
	Buildout buildout.ID    `query:"buildout_id"`
	Scope
}

// Board lists cards.
func (v *Views) Board(ctx context.Context, by access.Principal, q BoardQuery) (List[Card], error) {
	if err := optionalEnum("stage", q.Stage, buildout.Planning, buildout.Building, buildout.QA, buildout.Publishing); err != nil {
		return List[Card]{}, err
	}
	return cards.list(ctx, v, v.board, q.filter(by, "b").andIf("t.stage", string(q.Stage)).andIf("t.buildout", string(q.Buildout)), q.Page)
}

// Version returns one version of a buildout.
func (v *Views) Version(ctx context.Context, by access.Principal, id buildout.ID, number int) (Version, error) {
	return versions.get(ctx, v, v.board, visibleTo(by, "b").and("t.buildout = ? AND t.number = ?", id, number))
}

// CardAt returns a card as of a position or later, for a caller that applies visibility itself.
func (v *Views) CardAt(ctx context.Context, upTo eventstore.Position, id buildout.ID, number int) (card Card, err error) {
	err = v.board.Read(ctx, upTo, func(r projector.Reader) (err error) {
		card, err = cards.one(r, filter{}.and("t.buildout = ? AND t.number = ?", id, number))
		return err
	})
	return card, err
}
