package projections

import (
	"slices"
	"strings"

	"docket/domain/access"
)

// This file is access.Principal.Sees in SQL. An audience is reduced to one string, its circle, and a
// person is in a few circles. So who may see a row can be looked up in an index.

// audienceColumns are what a table needs for visibleTo.
const audienceColumns = `resource TEXT NOT NULL, reach TEXT NOT NULL, workspace TEXT NOT NULL, owner TEXT NOT NULL`

// circleOf returns the expression for the circle of a table's row.
func circleOf(table string) string {
	return strings.ReplaceAll(`(CASE _.reach WHEN 'everyone' THEN '*' WHEN 'workspace' THEN _.workspace ELSE _.workspace || '/' || _.owner END)`, "_", table)
}

// listed adds, to a table's own indexes, those by which a page of it is found: for anyone, in a circle and in a workspace.
func listed(own ...string) []string {
	return append(own, "position", strings.ReplaceAll(circleOf("t"), "t.", "")+", position", "workspace, position")
}

// circles lists those of someone who is no admin.
func circles(p access.Principal) []string {
	in := append(ownCircles(p), "*")
	for workspace := range p.Roles {
		in = append(in, string(workspace))
	}
	slices.Sort(in)
	return in
}

// ownCircles lists those that hold nobody else.
func ownCircles(p access.Principal) []string {
	own := []string{ownCircle("", p.Person)}
	for workspace := range p.Roles {
		own = append(own, ownCircle(workspace, p.Person))
	}
	return own
}

func ownCircle(in access.WorkspaceID, person access.PersonID) string {
	return string(in) + "/" + string(person)
}

func visibleTo(p access.Principal, table string) (f filter) {
	if p.Confined() {
		f = f.and(table+".resource IN list(?)", asJSON(p.Readable))
	}
	if !p.Admin {
		f = f.among(table, circleOf(table), circles(p))
	}
	return f
}
