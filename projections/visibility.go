package projections

import (
	"slices"
	"strings"

	"docket/domain/access"
	"docket/projections/projector"
)

// This file is access.Principal.Sees in SQL. An audience is reduced to one string, its key, and a
// person holds a few keys. So who may see a row can be looked up in an index.

// audienceColumns are what a table needs for visibleTo.
const audienceColumns = `resource TEXT NOT NULL, reach TEXT NOT NULL, workspace TEXT NOT NULL, owner TEXT NOT NULL`

// withAudience fills in a row's audienceColumns.
func withAudience(a access.Audience, row projector.Row) projector.Row {
	row["resource"], row["reach"], row["workspace"], row["owner"] = a.Resource, a.Reach, a.Workspace, a.Owner
	return row
}

// withSameAudience takes a row's audienceColumns from the row that it is selected from.
func withSameAudience(row projector.Row) projector.Row {
	for _, column := range []string{"resource", "reach", "workspace", "owner"} {
		row[column] = projector.SQL(column)
	}
	return row
}

// audienceKeyOf returns the expression for the audience key of a table's row.
func audienceKeyOf(table string) string {
	return strings.ReplaceAll(`(CASE _.reach WHEN 'everyone' THEN '*' WHEN 'workspace' THEN _.workspace ELSE _.workspace || '/' || _.owner END)`, "_", table)
}

// listed adds, to a table's own indexes, those by which a page of it is found: for anyone, for an audience and in a workspace.
func listed(own ...string) []string {
	return append(own, "position", strings.ReplaceAll(audienceKeyOf("t"), "t.", "")+", position", "workspace, position")
}

// audienceKeys lists those of someone who is no admin.
func audienceKeys(p access.Principal) []string {
	in := append(personalKeys(p), "*")
	for workspace := range p.Roles {
		in = append(in, string(workspace))
	}
	slices.Sort(in)
	return in
}

// personalKeys lists those that hold nobody else.
func personalKeys(p access.Principal) []string {
	own := []string{personalKey("", p.Person)}
	for workspace := range p.Roles {
		own = append(own, personalKey(workspace, p.Person))
	}
	return own
}

func personalKey(in access.WorkspaceID, person access.PersonID) string {
	return string(in) + "/" + string(person)
}

func visibleTo(p access.Principal, table string) (f filter) {
	f.archives = p.Archives
	if p.Confined() {
		f = f.and(table+".resource IN list(?)", asJSON(p.Readable))
	}
	if !p.Admin {
		f = f.among(table, audienceKeyOf(table), audienceKeys(p))
	}
	return f
}
