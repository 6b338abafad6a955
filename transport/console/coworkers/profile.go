package coworkers

import (
	"slices"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/console/ui"
)

type profile struct {
	coworker
	pauses    access.Pauses // known only to admins
	interview string        // the address of the conversation that made it, if the visitor may read that
	pin       pin
}

// A pin is where an installed coworker stands among its buildout's versions.
type pin struct {
	name       string // the buildout's
	readable   bool   // the visitor can open the version's page
	deprecated bool
	others     []int // the versions that it could be moved to, latest first
	earlier    int   // the one that a rollback would restore, or 0
}

func profilePage(v *ui.Visit, c coworker) (_ ui.Page, err error) {
	p := profile{coworker: c}
	if c.Approval != "" && (v.By.Admin || v.By.Person == c.Owner) { // to look the interview up would count as reading it
		p.interview = ui.Conversations.At(run.ID(approval.ID(c.Approval).Asker()).Thread()) + "#approval-" + c.Approval
	}
	if p.pauses, err = pausesFor(v); err == nil && c.Installation != nil {
		p.pin, err = pinOf(v, c)
	}
	return page(c.Name, profileOf(p), "all"), err // a pause is on no narrower topic
}

// pausesFor tells admins alone, as the API does.
func pausesFor(v *ui.Visit) (access.Pauses, error) {
	if !v.By.Admin {
		return access.Pauses{}, nil
	}
	return v.Commands.Pauses(v.Ctx)
}

func pinOf(v *ui.Visit, c coworker) (p pin, _ error) {
	id, now := buildout.ID(c.Installation.Buildout), c.Installation.Number
	published, err := v.Views.Board(v.Ctx, v.By, projections.BoardQuery{Buildout: id, Stage: buildout.Publishing, Scope: projections.Scope{Page: ui.Everything()}})
	if err != nil {
		return p, err
	}
	for _, card := range published.Items {
		if card.Number == now {
			p.name, p.readable, p.deprecated = card.Name, true, card.Release == projections.Deprecated
		} else if card.Release == projections.Listed || card.Release != projections.Deprecated && card.Workspace == c.Workspace {
			p.others = append(p.others, card.Number)
		}
	}
	if !p.readable { // it came from another workspace
		offered, err := v.Views.Marketplace(v.Ctx, v.By, ui.Everything())
		if err != nil {
			return p, err
		}
		for _, listing := range offered.Items {
			if listing.Buildout != id {
				continue
			}
			if p.name = listing.Name; listing.Number != now {
				p.others = append(p.others, listing.Number)
			}
		}
	}
	slices.Sort(p.others)
	slices.Reverse(p.others)
	if c.manageable {
		p.earlier, err = earlierVersion(v, c.ID)
	}
	return p, err
}

// earlierVersion asks the coworker's own rules what a rollback would do, since no view keeps that.
func earlierVersion(v *ui.Visit, id roster.BotID) (int, error) {
	var bot roster.Bot
	err := v.Views.EachEvent(v.Ctx, v.By, projections.EventFilter{Stream: roster.Bots.Stream(string(id))}, func(events []eventstore.Event) error {
		for _, e := range events {
			bot.Evolve(decoded(e), e.Version)
		}
		return nil
	})
	if would, refusal := bot.RollBack(v.By); refusal == nil {
		return would[0].(roster.ConfigurationChanged).Installation.Number, err
	}
	return 0, err
}

// unmet returns what an installed coworker's buildout asks for, and it has not been granted.
func (c coworker) unmet() []roster.Grant {
	if c.Installation == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Installation.Asks), c.holds)
}

// boundName names what a source or a human step was bound to: a document, or a person.
func boundName(v *ui.Visit, id string) string {
	if document, err := v.Views.DocumentCover(v.Ctx, v.By, folio.DocumentID(id)); err == nil {
		return document.Title
	}
	return v.Name(id)
}
