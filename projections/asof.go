package projections

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/eventstore"
)

// replay folds a stream up to a moment, for a caller who may see it now. The past is in no table.
func (v *Views) replay(ctx context.Context, by access.Principal, category event.Category, id, what string, until Moment,
	apply func(event.Event, *eventstore.Event),
) error {
	position, _, last, err := until.parse("as_of")
	if err != nil {
		return err
	}
	head, err := v.Head(ctx)
	if err != nil {
		return err
	}
	stream := category.Stream(id)
	audiences, err := v.Audiences(ctx, head, []string{stream})
	if err != nil {
		return err
	}
	if audience, exists := audiences[stream]; !exists || !by.Sees(audience) {
		return fault.NotFound(what)
	}
	if erased, err := v.Erased(ctx, stream); err != nil || erased { // or is about to be
		return cmp.Or(err, error(fault.ErrErased))
	}
	for stored, err := range eventstore.Stream(ctx, v.log, stream, 0) {
		if err != nil {
			return err
		}
		if stored.Gone() {
			return fault.ErrErased
		}
		if position != "" && stored.Position > position || position == "" && stored.Time.After(last) {
			break
		}
		e, err := category.Decode(stored.Type, stored.Schema, stored.Data)
		if err != nil {
			return fmt.Errorf("read event %s: %w", stored.ID, err)
		}
		apply(e, &stored)
	}
	return nil
}

func notThen(what string) error {
	return fault.New(fault.Missing, "not_found", "The %s did not exist at that moment. Try another as_of.", what)
}

// follow keeps a stamp in step with a replay.
func (s *Stamp) follow(e event.Event, stored *eventstore.Event) {
	s.Version = stored.Version
	if _, founding := e.(access.Founding); founding {
		s.CreatedAt = stored.Time
	}
}

// BotAsOf returns a coworker as it stood at some moment.
func (v *Views) BotAsOf(ctx context.Context, by access.Principal, id roster.BotID, until Moment) (Bot, error) {
	var (
		b     roster.Bot
		stamp Stamp
	)
	err := v.replay(ctx, by, roster.Bots, string(id), bots.what, until, func(e event.Event, stored *eventstore.Event) {
		b.Evolve(e, stored.Version)
		stamp.follow(e, stored)
	})
	then := b.Audience()
	if err == nil && !by.Sees(then) { // what it was while private stays its owner's, whoever that is now
		var now Bot
		if now, err = v.Bot(ctx, by, id); err == nil {
			then.Owner = now.Owner
		}
	}
	if err == nil && (!b.Active || !by.Sees(then)) {
		err = notThen(bots.what)
	}
	view := Bot{
		ID: id, Profile: b.Profile, Grants: b.Grants, Origin: b.Origin, DuplicateOf: b.DuplicateOf, Draft: b.Draft, Installation: b.Installation,
		Workspace: b.Workspace, Owner: b.Owner, Stamp: stamp,
	}
	view.derive(b.SystemPrompt)
	return view, err
}

// mayReadPast refuses a coworker a document's past, which holds what was removed and who wrote what.
func (v *Views) mayReadPast(ctx context.Context, by access.Principal, id folio.DocumentID) error {
	if !by.Confined() {
		return nil
	}
	if _, err := v.DocumentCover(ctx, by, id); err != nil {
		return err
	}
	return fault.Denied("A coworker reads a document as it is now, and its own proposals. Only a person may read its past.")
}

// DocumentAsOf returns a document as it stood at some moment.
func (v *Views) DocumentAsOf(ctx context.Context, by access.Principal, id folio.DocumentID, until Moment) (view Document, err error) {
	if err := v.mayReadPast(ctx, by, id); err != nil {
		return view, err
	}
	var d past
	err = v.replay(ctx, by, folio.Documents, string(id), documents.what, until, func(e event.Event, stored *eventstore.Event) {
		d.evolve(e, stored.Version)
		view.follow(e, stored)
	})
	if err != nil {
		return view, err
	}
	if d.ID == "" {
		return view, notThen(documents.what)
	}
	view.Folios = d.folios()
	view.ID, view.Title, view.Workspace, view.Project = id, view.Folios[0].Name, d.Audience().Workspace, d.Project
	return view, nil
}

// A past is a document folded from its stream, with what else the tables would know of it.
type past struct {
	folio.Document
	renamed map[folio.ID]int64
}

func (d *past) evolve(e event.Event, version int64) {
	d.Evolve(e, version)
	switch e := e.(type) {
	case folio.DocumentCreated:
		d.renamed = map[folio.ID]int64{}
	case folio.Renamed:
		d.renamed[e.Folio] = version
	}
}

func (d *past) folios() (all []Folio) {
	d.Walk(func(f folio.Folio, revision int64) {
		if f.Fields == nil {
			f.Fields = noFields
		}
		all = append(all, Folio{
			ID: f.ID, ParentID: f.ParentID, Kind: f.Kind, Name: f.Name, Text: f.Text, Fields: f.Fields, Guide: f.Guide,
			Revision: revision, Locked: f.Locked, layout: f.Layout, renamed: d.renamed[f.ID],
		})
	})
	return typeset(named(all))
}

// VersionAsOf returns a buildout's version as it stood at some moment.
func (v *Views) VersionAsOf(ctx context.Context, by access.Principal, id buildout.ID, number int, until Moment) (view Version, err error) {
	var b buildout.Buildout
	err = v.replay(ctx, by, buildout.Buildouts, string(id), cards.what, until, func(e event.Event, stored *eventstore.Event) {
		b.Evolve(e, stored.Version)
		view.Version = stored.Version
		if about, ok := e.(interface{ VersionNumber() int }); ok && about.VersionNumber() == number {
			view.UpdatedAt = stored.Time
			if stage, moved := buildout.Arrival(e); moved {
				view.Transitions = append(view.Transitions, Transition{stage, stored.Time})
			}
		}
	})
	if err != nil {
		return view, err
	}
	version, err := b.Version(number)
	if err != nil {
		return view, notThen(cards.what)
	}
	view.Bundle, view.Results, view.Failure, view.Release = version.Bundle, version.Tally(), version.Failure, releaseOf(version)
	view.Progress = BuildProgress{Total: view.Results.Total, Graded: len(view.Results.Cases), Passed: view.Results.Passed}
	view.Buildout, view.Name, view.Number, view.Workspace = id, view.Bundle.Name, number, b.Audience().Workspace
	view.Stage, view.Owner, view.Digest = version.Stage, version.Owner, version.Digest
	return view, nil
}

// A Moment is a position, or a time in RFC 3339, or a day in UTC.
type Moment string

// parse returns one or the other. A day runs from its first instant to its last.
func (m Moment) parse(field string) (position eventstore.Position, first, last time.Time, err error) {
	if positionShape.MatchString(string(m)) {
		return eventstore.Position(m), first, last, nil
	}
	if t, err := time.Parse(time.RFC3339Nano, string(m)); err == nil {
		return "", t, t, nil
	}
	if day, err := time.Parse(time.DateOnly, string(m)); err == nil {
		return "", day, day.Add(24*time.Hour - time.Microsecond), nil
	}
	return "", first, last, fault.InField(field, "must be a position, a day such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z (in a URL, write + as %%2B)")
}
