package projections

import (
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// This file says who may see one event, which is the audience of its stream but for three things:
//
//   - A profile that a coworker had while it was private stays its owner's.
//   - Someone who is named as an approver is a party to that approval's events, and sees them.
//   - A coworker is a party to the events of its own proposals, and sees no other event of a document.
//     The others hold what people said, and text that may since have been removed.
//
// Admins and auditors see every event. keysOf has the rule in SQL, for the history, and Readers has it in Go, for the live feed.

// keysOf returns what confines a caller to the events that they may see.
func keysOf(by access.Principal) (ks keys) {
	if !by.Confined() {
		if by.Audits() {
			return nil
		}
		return keys{{{"t.audience", audienceKeys(by)}, {"t.party", personalKeys(by)}}}
	}
	var documents []string
	for _, id := range by.Readable {
		documents = append(documents, folio.Documents.Stream(id))
	}
	own := key{"t.stream", []string{roster.Bots.Stream(by.ID), lane.Hosts.Stream(by.ID)}}
	ks = keys{{own, {"t.party", []string{by.ID}}}, {{"t.stream", append(documents, own.values...)}}}
	if !by.Admin {
		ks = append(ks, anyKey{{"t.audience", audienceKeys(by)}})
	}
	return ks
}

// Readers says who may see one event now.
type Readers struct {
	access.Audience
	// Party is a coworker's id, or the audience key of one person in a workspace.
	Party string
}

// Include reports whether a principal is among them.
func (r Readers) Include(by access.Principal) bool {
	if by.Confined() {
		return by.Sees(r.Audience) && (r.Resource == by.ID || r.Party == by.ID)
	}
	return by.Audits() || by.Sees(r.Audience) || r.Party != "" && slices.Contains(personalKeys(by), r.Party)
}

// A Disclosure is what the live feed must know of an event.
type Disclosure struct {
	Readers Readers
	// Change is zero unless the event changed what someone may see.
	Change ViewChange
}

// Disclosures returns those of a stretch of the log, both ends included, as of a position or later.
func (v *Views) Disclosures(ctx context.Context, upTo, first, last eventstore.Position) (map[eventstore.Position]Disclosure, error) {
	const query = `SELECT t.position, t.private = 1, t.party,
			coalesce(a.resource, ''), coalesce(a.reach, ''), coalesce(a.workspace, ''), coalesce(a.owner, ''),
			coalesce(c.person, ''), coalesce(c.bot, ''), coalesce(c.workspace, '')
		FROM {events} t LEFT JOIN {audiences} a ON a.stream = t.stream LEFT JOIN {changes} c ON c.position = t.position
		WHERE t.position >= ? AND t.position <= ?`
	found := map[eventstore.Position]Disclosure{}
	return found, v.history.Read(ctx, upTo, func(r projector.Reader) error {
		return r.Each(query, []any{first, last}, func(row sqldb.Row) error {
			var (
				position eventstore.Position
				private  bool
				d        Disclosure
			)
			who := &d.Readers
			err := row.Scan(&position, &private, &who.Party, &who.Resource, &who.Reach, &who.Workspace, &who.Owner, &d.Change.person, &d.Change.bot, &d.Change.workspace)
			if private && who.Reach == access.ReachWorkspace {
				who.Reach = access.ReachOwner
			}
			found[position] = d
			return err
		})
	})
}

// holdsPrivateProfile reports whether an event holds what a coworker was while it was private.
func holdsPrivateProfile(body event.Event) bool {
	switch body := body.(type) {
	case roster.BotCreated:
		return body.Visibility != roster.Public
	case roster.ConfigurationChanged:
		return body.Change == roster.Edited && body.Profile.Visibility != roster.Public
	}
	return false
}

// applyParty notes the party to a proposal or an approval, and gives it to each of their events, which has its row by now.
func applyParty(w *projector.Writer, e projector.Event) {
	begin := func(matter, party string) {
		w.Upsert("{parties}", projector.Row{"stream": e.Stream, "matter": matter, "party": party}, `DO NOTHING`)
		w.Exec(`UPDATE {events} SET party = ? WHERE position = ?`, party, e.Position)
	}
	// An event about several proposals has a party only if all of them have the same one.
	follow := func(matters any, count int) {
		w.Exec(`UPDATE {events} SET party = coalesce((SELECT party FROM {parties} WHERE stream = ? AND matter IN list(?)
			GROUP BY party HAVING count(*) = ?), '') WHERE position = ?`, e.Stream, asJSON(matters), count, e.Position)
	}
	byCoworker := e.Actor.Kind == string(access.KindBot)
	switch body := e.Body.(type) {
	case folio.ProposalFiled:
		if byCoworker {
			begin(string(body.ID), e.Actor.ID)
		}
	case folio.ProposalRefused:
		if byCoworker {
			begin(e.ID, e.Actor.ID)
		}
	case folio.ProposalAccepted:
		follow([]folio.ProposalID{body.ID}, 1)
	case folio.ProposalRejected:
		follow([]folio.ProposalID{body.ID}, 1)
	case folio.ProposalsOutdated:
		follow(body.IDs, len(body.IDs))
	case approval.Requested:
		if body.Approver != "" {
			begin(string(body.ID), personalKey(access.WorkspaceID(e.WorkspaceID), body.Approver))
		}
	case approval.Reassigned: // a run waits for one approval at a time, so its events are those since the last request
		party := personalKey(access.WorkspaceID(e.WorkspaceID), body.To)
		w.Exec(`UPDATE {parties} SET party = ? WHERE stream = ? AND matter = ?`, party, e.Stream, body.ID)
		w.Exec(`UPDATE {events} SET party = ? WHERE stream = ? AND party <> ''
			AND position >= (SELECT max(position) FROM {events} WHERE stream = ? AND type = ?)`, party, e.Stream, e.Stream, approval.Requested{}.EventType())
		follow([]approval.ID{body.ID}, 1)
	case approval.Given:
		follow([]approval.ID{body.ID}, 1)
	case approval.Closed:
		follow([]approval.ID{body.ID}, 1)
	}
}

// A ViewChange says whose view an event changed: things came into their lists, or left them, with no event of their own.
type ViewChange struct {
	person    access.PersonID    // who joined or left a workspace or, with a workspace, whose coworker it was
	bot       string             // that was granted a folio, or lost one; or a person who was given a role or a coworker
	workspace access.WorkspaceID // in which a coworker became public or private or, with no person, that was archived or unarchived in whole or part
}

// Affects reports whether it is a principal's view that changed.
func (c ViewChange) Affects(by access.Principal) bool {
	switch {
	case c.bot != "" && c.bot == by.ID:
		return true
	case c.workspace != "" && c.person == "":
		return !by.Confined() && by.Holds(access.Viewer, c.workspace)
	case by.Admin, by.Audits():
		return false
	case c.workspace != "":
		return !by.Confined() && by.Person != c.person && by.Holds(access.Viewer, c.workspace)
	}
	return c.person != "" && c.person == by.Person
}

// applyViewChange comes before the event changes its stream's audience.
func applyViewChange(w *projector.Writer, e projector.Event) {
	change := func(person, bot, workspace any) projector.Row {
		return projector.Row{"position": e.Position, "person": person, "bot": bot, "workspace": workspace}
	}
	switch body := e.Body.(type) {
	case access.MemberSet: // a change of role shows nothing new
		member := personalKey(access.WorkspaceID(e.Resource), body.Person)
		w.InsertFrom("{changes}", change(body.Person, "", ""), `WHERE NOT EXISTS (SELECT 1 FROM {members} WHERE audience = ?)`, member)
		w.Upsert("{members}", projector.Row{"audience": member}, `DO NOTHING`)
	case access.RoleChanged:
		w.Insert("{changes}", change(e.Resource, e.Resource, ""))
	case roster.BotHandedOver:
		w.Insert("{changes}", change(body.From, body.To, ""))
	case approval.Reassigned:
		w.Insert("{changes}", change(body.From, "", ""))
	case event.Archived, event.Unarchived:
		if category, _ := e.Subject(); category == access.Workspaces.Name || category == access.Projects.Name {
			w.Insert("{changes}", change("", "", e.WorkspaceID))
		}
	case access.MemberRemoved:
		w.Insert("{changes}", change(body.Person, "", ""))
		w.Exec(`DELETE FROM {members} WHERE audience = ?`, personalKey(access.WorkspaceID(e.Resource), body.Person))
	case roster.ConfigurationChanged:
		if body.Change == roster.Edited {
			w.InsertFrom("{changes}", change(projector.SQL("owner"), "", projector.SQL("workspace")),
				`FROM {audiences} WHERE stream = ? AND reach NOT IN (?, ?)`, e.Stream, access.ReachEveryone, body.Profile.Visibility.Reach())
		} else if body.Grant.Kind == roster.GrantFolio {
			w.Insert("{changes}", change("", e.Resource, ""))
		}
	}
}
