package projections

import (
	"docket/domain/access"
	"docket/domain/roster"
	"docket/projections/projector"
)

// A ViewChange says whose view an event changed: things came into their lists, or left them, with no event of their own.
type ViewChange struct {
	person    access.PersonID    // who joined or left a workspace or, with a workspace, whose coworker it was
	bot       string             // that was granted a folio, or lost one
	workspace access.WorkspaceID // in which a coworker became public or private
}

// Affects reports whether it is a principal's view that changed.
func (c ViewChange) Affects(by access.Principal) bool {
	switch {
	case c.bot != "":
		return c.bot == by.ID
	case by.Admin:
		return false
	case c.workspace != "":
		return !by.Confined() && by.Person != c.person && by.Holds(access.Viewer, c.workspace)
	}
	return c.person != "" && c.person == by.Person
}

// applyViewChange comes before the event changes its stream's audience.
func applyViewChange(w *projector.Writer, e projector.Event) {
	switch body := e.Body.(type) {
	case access.MemberSet: // a change of role shows nothing new
		member := personalKey(access.WorkspaceID(e.Resource), body.Person)
		w.Exec(`INSERT INTO {changes} SELECT ?, ?, '', '' WHERE NOT EXISTS (SELECT 1 FROM {members} WHERE audience = ?)`, e.Position, body.Person, member)
		w.Exec(`INSERT INTO {members} VALUES (?) ON CONFLICT DO NOTHING`, member)
	case access.MemberRemoved:
		w.Exec(`INSERT INTO {changes} VALUES (?, ?, '', '')`, e.Position, body.Person)
		w.Exec(`DELETE FROM {members} WHERE audience = ?`, personalKey(access.WorkspaceID(e.Resource), body.Person))
	case roster.ConfigurationChanged:
		if body.Change == roster.Edited {
			w.Exec(`INSERT INTO {changes} SELECT ?, owner, '', workspace FROM {audiences} WHERE stream = ? AND reach NOT IN (?, ?)`,
				e.Position, e.Stream, access.ReachEveryone, body.Profile.Visibility.Reach())
		} else if body.Grant.Kind == roster.GrantFolio {
			w.Exec(`INSERT INTO {changes} VALUES (?, '', ?, '')`, e.Position, e.Resource)
		}
	}
}
