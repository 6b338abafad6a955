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
	change := func(person, bot, workspace any) projector.Row {
		return projector.Row{"position": e.Position, "person": person, "bot": bot, "workspace": workspace}
	}
	switch body := e.Body.(type) {
	case access.MemberSet: // a change of role shows nothing new
		member := personalKey(access.WorkspaceID(e.Resource), body.Person)
		w.InsertFrom("{changes}", change(body.Person, "", ""), `WHERE NOT EXISTS (SELECT 1 FROM {members} WHERE audience = ?)`, member)
		w.Upsert("{members}", projector.Row{"audience": member}, `DO NOTHING`)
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
