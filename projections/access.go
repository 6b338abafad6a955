package projections

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/projections/projector"
)

// resourceColumns begin the table of anything that has a stream of its own.
const resourceColumns = audienceColumns + `, position TEXT NOT NULL, version BIGINT NOT NULL, created_at BIGINT NOT NULL`

// withResource fills in a row's resourceColumns.
func withResource(e projector.Event, a access.Audience, row projector.Row) projector.Row {
	row["position"], row["version"], row["created_at"] = e.Position, e.Version, e.Time.UnixMicro()
	return withAudience(a, row)
}

const coverColumns = resourceColumns + `, name TEXT NOT NULL, guide TEXT NOT NULL, playbooks TEXT NOT NULL DEFAULT '[]', PRIMARY KEY (resource)`

var accessProjection = projector.Definition{
	Name:    "access",
	Version: 7,
	Follows: []event.Category{access.People, access.Tokens, access.Workspaces, access.Projects},
	Tables: []projector.Table{
		{
			Name: "people",
			Columns: resourceColumns + `, name TEXT NOT NULL, role TEXT NOT NULL, email TEXT NOT NULL, identity TEXT NOT NULL,
				disabled BIGINT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed("email", "identity"),
		},
		{
			Name: "tokens",
			Columns: resourceColumns + `, name TEXT NOT NULL, holder TEXT NOT NULL, kind TEXT NOT NULL, hash TEXT NOT NULL,
				purpose TEXT NOT NULL, expires_at BIGINT NOT NULL, read_only BIGINT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed("hash"),
		},
		{Name: "workspaces", Columns: coverColumns, Indexes: listed()},
		archivesTable,
		{Name: "rules", Columns: `workspace TEXT PRIMARY KEY, rules TEXT NOT NULL`},
		{Name: "projects", Columns: coverColumns, Indexes: listed()},
		{
			Name:    "members",
			Columns: `workspace TEXT NOT NULL, person TEXT NOT NULL, role TEXT NOT NULL, position TEXT NOT NULL, PRIMARY KEY (person, workspace)`,
			Indexes: []string{"workspace, position"},
		},
	},
	Apply: applyAccess,
}

func applyAccess(w *projector.Writer, e projector.Event) error {
	switch body := e.Body.(type) {
	case access.PersonCreated:
		w.Insert("{people}", withResource(e, body.Audience(), projector.Row{"name": body.Name, "role": body.Role, "email": body.Email, "identity": "", "disabled": 0}))
	case access.PersonRenamed:
		w.Exec(`UPDATE {people} SET name = ? WHERE resource = ?`, body.Name, e.Resource)
	case access.RoleChanged:
		w.Exec(`UPDATE {people} SET role = ? WHERE resource = ?`, body.Role, e.Resource)
	case access.EmailSet:
		w.Exec(`UPDATE {people} SET email = ? WHERE resource = ?`, body.Email, e.Resource)
	case access.IdentityUnlinked:
		w.Exec(`UPDATE {people} SET identity = '' WHERE resource = ?`, e.Resource)
		w.Exec(`DELETE FROM {tokens} WHERE owner = ? AND purpose = ?`, e.Resource, access.Session)
	case access.IdentityLinked:
		w.Exec(`UPDATE {people} SET identity = ? WHERE resource = ?`, asJSON(body.Identity), e.Resource)
	case access.PersonDisabled:
		w.Exec(`UPDATE {people} SET disabled = 1 WHERE resource = ?`, e.Resource)
		w.Exec(`DELETE FROM {tokens} WHERE owner = ?`, e.Resource)
	case access.PersonEnabled:
		w.Exec(`UPDATE {people} SET disabled = 0 WHERE resource = ?`, e.Resource)
	case access.TokenIssued:
		w.Insert("{tokens}", withResource(e, body.Audience(), projector.Row{
			"name": body.Name, "holder": body.Holder.ID, "kind": body.Holder.Kind, "hash": body.Hash, "purpose": body.Purpose,
			"expires_at": max(body.Expires.UnixMicro(), 0), "read_only": map[bool]int{true: 1}[body.ReadOnly],
		}))
	case access.LinkRedeemed:
		w.Exec(`UPDATE {tokens} SET hash = ?, purpose = ?, expires_at = ?, version = ? WHERE resource = ?`, body.Hash, access.Session, body.Expires.UnixMicro(), e.Version, e.Resource)
	case access.TokenRevoked:
		w.Exec(`DELETE FROM {tokens} WHERE resource = ?`, e.Resource)
	case access.WorkspaceCreated:
		w.Insert("{workspaces}", withResource(e, body.Audience(), projector.Row{"name": body.Name, "guide": body.Guide}))
	case access.WorkspaceEdited:
		w.Exec(`UPDATE {workspaces} SET name = ?, guide = ? WHERE resource = ?`, body.Name, body.Guide, e.Resource)
	case access.RulesSet:
		w.Upsert("{rules}", projector.Row{"workspace": e.Resource, "rules": asJSON(body.Rules)}, `(workspace) DO UPDATE SET rules = excluded.rules`)
	case access.WorkspacePlaybooksSet:
		w.Exec(`UPDATE {workspaces} SET playbooks = ? WHERE resource = ?`, asJSON(body.Skills), e.Resource)
	case access.ProjectPlaybooksSet:
		w.Exec(`UPDATE {projects} SET playbooks = ? WHERE resource = ?`, asJSON(body.Skills), e.Resource)
	case access.MemberSet:
		w.Upsert("{members}", projector.Row{"workspace": e.Resource, "person": body.Person, "role": body.Role, "position": e.Position},
			`(person, workspace) DO UPDATE SET role = excluded.role`)
	case access.MemberRemoved:
		w.Exec(`DELETE FROM {members} WHERE person = ? AND workspace = ?`, body.Person, e.Resource)
	case access.ProjectCreated:
		w.Insert("{projects}", withResource(e, body.Audience(), projector.Row{"name": body.Name, "guide": body.Guide}))
	case access.ProjectEdited:
		w.Exec(`UPDATE {projects} SET name = ?, guide = ? WHERE resource = ?`, body.Name, body.Guide, e.Resource)
	}
	applyArchives(w, e)
	switch category, _ := e.Subject(); category {
	case access.People.Name:
		setVersion(w, e, "{people}")
	case access.Workspaces.Name:
		setVersion(w, e, "{workspaces}")
	case access.Projects.Name:
		setVersion(w, e, "{projects}")
	}
	return nil
}

// setVersion keeps a resource's version in step with its stream, whatever the event.
func setVersion(w *projector.Writer, e projector.Event, table string) {
	if e.Version > 1 {
		w.Set(`UPDATE `+table+` SET version = ? WHERE resource = ?`, e.Resource, e.Version)
	}
}
