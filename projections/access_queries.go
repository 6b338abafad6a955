package projections

import (
	"cmp"
	"context"
	"maps"
	"time"

	"docket/domain/access"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// Stamp is what every resource's view ends with.
type Stamp struct {
	Version   int64     `json:"version"`
	CreatedAt time.Time `json:"created_at"`
}

const stampColumns = `t.version, t.created_at`

func (s *Stamp) before(fields ...any) []any {
	return append([]any{&s.Version, (*micros)(&s.CreatedAt)}, fields...)
}

// A Person is someone in the deployment.
type Person struct {
	ID       access.PersonID       `json:"id"`
	Name     string                `json:"name"`
	Role     access.DeploymentRole `json:"role" enum:"admin,member,auditor"`
	Email    access.Email          `json:"email,omitempty" doc:"By which single sign-on may find them."`
	Disabled bool                  `json:"disabled,omitzero"`
	Stamp
}

var people = source[Person]{
	what: "person", columns: stampColumns + `, t.resource, t.name, t.role, t.email, t.disabled = 1`, from: `{people} t`,
	fields: func(p *Person) ([]any, func() int) {
		return p.before(&p.ID, &p.Name, &p.Role, &p.Email, &p.Disabled), nil
	},
}

// People lists everyone for an admin or an auditor, and for anyone else themselves.
func (v *Views) People(ctx context.Context, by access.Principal, page Page) (List[Person], error) {
	if by.Audits() {
		return people.list(ctx, v, v.access, filter{}, page)
	}
	return people.list(ctx, v, v.access, visibleTo(by, "t"), page)
}

// PeopleAt implements the commands' directory.
func (v *Views) PeopleAt(ctx context.Context, email access.Email) ([]access.PersonID, error) {
	return column[access.PersonID](ctx, v, v.access, `SELECT resource FROM {people} WHERE email = ? AND email <> ''`, email)
}

// PeopleLinkedTo implements the commands' directory.
func (v *Views) PeopleLinkedTo(ctx context.Context, identity access.Identity) ([]access.PersonID, error) {
	return column[access.PersonID](ctx, v, v.access, `SELECT resource FROM {people} WHERE identity = ?`, asJSON(identity))
}

// Colleague returns the name of someone who shares a workspace with the caller, or "".
func (v *Views) Colleague(ctx context.Context, by access.Principal, id access.PersonID) (string, error) {
	f := filter{}.and("p.resource = ?", id)
	if !by.Admin && !by.Audits() && id != by.Person {
		f = f.and("EXISTS (SELECT 1 FROM {members} m WHERE m.person = p.resource AND m.workspace IN list(?))", asJSON(audienceKeys(by)))
	}
	names, err := column[string](ctx, v, v.access, `SELECT p.name FROM {people} p`+f.String(), f.args...)
	return cmp.Or(names...), err
}

// A Token is a credential that has not been revoked. Its secret is not kept.
type Token struct {
	ID       access.TokenID `json:"id"`
	Name     string         `json:"name"`
	Holder   access.Holder  `json:"holder"`
	Purpose  access.Purpose `json:"purpose,omitempty" enum:"link,session" doc:"For a sign-in link, and for the browser's session that it becomes."`
	Expires  time.Time      `json:"expires_at,omitzero"`
	ReadOnly bool           `json:"read_only,omitzero"`
	Stamp
}

var tokens = source[Token]{
	what: "token", columns: stampColumns + `, t.resource, t.name, t.holder, t.kind, t.owner, t.purpose, t.expires_at, t.read_only = 1`, from: `{tokens} t`,
	fields: func(t *Token) ([]any, func() int) {
		return t.before(&t.ID, &t.Name, &t.Holder.ID, &t.Holder.Kind, &t.Holder.Person, &t.Purpose, (*micros)(&t.Expires), &t.ReadOnly), nil
	},
}

// Tokens lists a person's tokens and their coworkers'.
func (v *Views) Tokens(ctx context.Context, by access.Principal, page Page) (List[Token], error) {
	return tokens.list(ctx, v, v.access, visibleTo(by, "t"), page)
}

// A Workspace is a team's share of the deployment.
type Workspace struct {
	ID access.WorkspaceID `json:"id"`
	access.Cover
	Rules     access.Rules `json:"rules"`
	Playbooks []string     `json:"playbooks" doc:"The skills that Goldie has in all its documents." example:"[\"clause-review\"]"`
	Archival
	Stamp
}

var workspaces = source[Workspace]{
	what: "workspace", columns: stampColumns + `, t.resource, t.name, t.guide, t.playbooks, r.rules`, from: `{workspaces} t LEFT JOIN (SELECT workspace AS id, rules FROM {rules}) r ON r.id = t.resource`,
	fields: func(w *Workspace) ([]any, func() int) {
		return w.before(&w.ID, &w.Name, &w.Guide, asJSON(&w.Playbooks), asJSON(&w.Rules)), func() int { return len(w.Guide) }
	},
}

// Workspaces lists those that are not archived.
func (v *Views) Workspaces(ctx context.Context, by access.Principal, page Page) (List[Workspace], error) {
	return v.ChosenWorkspaces(ctx, by, ArchivePage{Page: page})
}

// ChosenWorkspaces lists workspaces, archived or not.
func (v *Views) ChosenWorkspaces(ctx context.Context, by access.Principal, q ArchivePage) (List[Workspace], error) {
	return workspaces.list(ctx, v, v.access, visibleTo(by, "t").with(q.Archived.filter(by, "t")), q.Page)
}

// Workspace returns one workspace.
func (v *Views) Workspace(ctx context.Context, by access.Principal, id access.WorkspaceID) (Workspace, error) {
	return workspaces.get(ctx, v, v.access, visibleTo(by, "t").and("t.resource = ?", id))
}

// A Member is a person in a workspace.
type Member struct {
	ID   access.PersonID `json:"id"`
	Name string          `json:"name"`
	Role access.Role     `json:"role" enum:"owner,builder,viewer"`
}

var members = source[Member]{
	what: "member", columns: `t.person, p.name, t.role`, from: `{members} t JOIN {people} p ON p.resource = t.person`,
	fields: func(m *Member) ([]any, func() int) { return []any{&m.ID, &m.Name, &m.Role}, nil },
}

// Members lists a workspace's members.
func (v *Views) Members(ctx context.Context, by access.Principal, id access.WorkspaceID, page Page) (List[Member], error) {
	if _, err := v.Workspace(ctx, by, id); err != nil {
		return List[Member]{}, err
	}
	return members.list(ctx, v, v.access, filter{}.and("t.workspace = ?", id), page)
}

// A Project is where documents are filed.
type Project struct {
	ID        access.ProjectID   `json:"id"`
	Workspace access.WorkspaceID `json:"workspace_id"`
	access.Cover
	Playbooks []string `json:"playbooks" doc:"The skills that Goldie has in its documents, beside the workspace's." example:"[\"clause-review\"]"`
	Archival
	Stamp
}

var projects = source[Project]{
	what: "project", columns: stampColumns + `, t.resource, t.workspace, t.name, t.guide, t.playbooks`, from: `{projects} t`,
	fields: func(p *Project) ([]any, func() int) {
		return p.before(&p.ID, &p.Workspace, &p.Name, &p.Guide, asJSON(&p.Playbooks)), func() int { return len(p.Guide) }
	},
}

// A Scope asks for a page of a list, perhaps of one workspace only.
type Scope struct {
	Workspace access.WorkspaceID `query:"workspace_id"`
	Archived  ArchiveChoice      `query:"archived" enum:"false,true,all" doc:"true lists only what is archived, and all lists both. By default, false."`
	Page
}

// filter is given the ways in which a row can be archived, other than with its workspace.
func (s Scope) filter(by access.Principal, archived ...filter) filter {
	return s.visible(by).with(s.Archived.filter(by, "t", archived...))
}

// visible keeps what belongs to the whole deployment, which is in every workspace.
func (s Scope) visible(by access.Principal) filter {
	if s.Workspace == "" {
		return visibleTo(by, "t")
	}
	return visibleTo(s.narrow(by), "t").among("t", "t.workspace", []string{string(s.Workspace), ""})
}

// narrow leaves out a person's other workspaces, so that their rows are not walked.
func (s Scope) narrow(by access.Principal) access.Principal {
	if s.Workspace != "" {
		by.Roles = maps.Clone(by.Roles)
		maps.DeleteFunc(by.Roles, func(w access.WorkspaceID, _ access.Role) bool { return w != s.Workspace })
	}
	return by
}

// Projects lists projects.
func (v *Views) Projects(ctx context.Context, by access.Principal, scope Scope) (List[Project], error) {
	return projects.list(ctx, v, v.access, scope.filter(by, withItsProject(by, "t.resource")), scope.Page)
}

// Project returns one project.
func (v *Views) Project(ctx context.Context, by access.Principal, id access.ProjectID) (Project, error) {
	return projects.get(ctx, v, v.access, visibleTo(by, "t").and("t.resource = ?", id))
}

// ProjectsIn implements the commands' directory.
func (v *Views) ProjectsIn(ctx context.Context, id access.WorkspaceID) ([]access.ProjectID, error) {
	return firstOfColumn[access.ProjectID](ctx, v, v.access, 2, `SELECT resource FROM {projects} WHERE workspace = ?
		AND resource NOT IN (SELECT resource FROM {archives} WHERE archived = 1) ORDER BY position`, id)
}

const cachedPrincipals = 10_000

// A cachedPrincipal is good for as long as the access tables have not changed.
type cachedPrincipal struct {
	access.Principal
	changed projector.Mark
}

// Principal implements the commands' directory.
func (v *Views) Principal(ctx context.Context, token access.TokenHash) (p access.Principal, found bool, err error) {
	head, err := v.headOnArrival(ctx)
	if err != nil {
		return p, false, err
	}
	changed, err := v.access.Changed(ctx, head)
	if err != nil {
		return p, false, err
	}
	if cached, ok := v.principals.Get(token); ok && cached.changed == changed {
		return cached.Principal, true, nil
	}
	err = v.access.Read(ctx, head, func(r projector.Reader) (err error) {
		p, err = v.readPrincipal(r, `t.resource, t.purpose, t.expires_at, t.read_only = 1, t.holder, t.kind`, `{tokens} t JOIN {people} p ON p.resource = t.owner`, `t.hash`, token)
		return err
	})
	if found = err == nil && p.ID != ""; found {
		v.principals.Add(token, cachedPrincipal{p, changed})
	}
	return p, found, err
}

// Person implements the commands' directory.
func (v *Views) Person(ctx context.Context, id access.PersonID) (access.Principal, error) {
	return fetch(ctx, v, v.access.Lookup, func(r projector.Reader) (access.Principal, error) {
		return v.readPrincipal(r, `'', '', CAST(0 AS BIGINT), FALSE, p.resource, 'person'`, `{people} p`, `p.resource`, id)
	})
}

// readPrincipal reads a token's id and terms, a holder's id and kind, and the rights of the person p.
func (v *Views) readPrincipal(r projector.Reader, columns, from, key string, value any) (access.Principal, error) {
	p := access.Principal{Roles: map[access.WorkspaceID]access.Role{}}
	var archivesChanged string
	err := r.Each(`SELECT `+columns+`, p.resource, p.name, p.role, coalesce(m.workspace, ''), coalesce(m.role, ''), `+lastArchiving+`
		FROM `+from+` LEFT JOIN {members} m ON m.person = p.resource WHERE p.disabled = 0 AND `+key+` = ?`, []any{value}, func(row sqldb.Row) error {
		var (
			deploymentRole access.DeploymentRole
			workspace      access.WorkspaceID
			role           access.Role
		)
		err := row.Scan(&p.Token, &p.Purpose, (*micros)(&p.Expires), &p.ReadOnly, &p.ID, &p.Kind, &p.Person, &p.Name, &deploymentRole, &workspace, &role, &archivesChanged)
		if p.Admin, p.Auditor = deploymentRole == access.Admin, deploymentRole == access.Auditor; p.Auditor {
			role = access.Viewer
		}
		if workspace != "" {
			p.Roles[workspace] = role
		}
		return err
	})
	if err == nil {
		p.Archives, err = v.archivesAt(r, archivesChanged)
	}
	return p, err
}
