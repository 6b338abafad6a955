package projections

import (
	"cmp"
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/roster"
)

// A Bot is a coworker's profile.
type Bot struct {
	ID roster.BotID `json:"id"`
	roster.Profile
	Kind        roster.Kind    `json:"kind" enum:"built_in,remote,buildout"`
	Instruction string         `json:"instruction,omitempty" doc:"What a model is told. Absent for a remote coworker, and for a buildout, whose steps have their own."`
	Grants      []roster.Grant `json:"grants"`
	Origin      roster.Origin  `json:"origin" enum:"form,duplicate,interview,buildout,package"`
	roster.Draft
	Installation *roster.Installation `json:"installation,omitzero"`
	DuplicateOf  roster.BotID         `json:"duplicate_of,omitempty"`
	Protected    bool                 `json:"protected" doc:"It belongs to the deployment's package, and changes only there."`
	Workspace    access.WorkspaceID   `json:"workspace_id,omitempty"`
	Owner        access.PersonID      `json:"owner_id,omitempty"`
	Stamp
}

func (b *Bot) derive(systemPrompt string) {
	b.Kind, b.Instruction, b.Protected = b.Profile.Kind(), b.Profile.Instruction(systemPrompt), b.Origin == roster.FromPackage
	if b.Installation != nil {
		b.Kind, b.Instruction = roster.Installed, ""
	}
}

var bots = source[Bot]{
	what: "coworker",
	columns: stampColumns + `, t.resource, t.name, t.title, t.role_description, t.visibility, t.endpoint, t.secret, t.system_prompt,
		t.origin, t.duplicate_of, t.tier, t.drafted_by, t.approval, t.installation, t.workspace, t.owner,
		(SELECT '[' || string_agg(item, ',' ORDER BY version) || ']' FROM {grants} WHERE bot = t.resource)`,
	from: `{bots} t`,
	fields: func(b *Bot) ([]any, func() int) {
		var systemPrompt string
		return b.before(&b.ID, &b.Name, &b.Title, &b.RoleDescription, &b.Visibility, &b.Endpoint, &b.Secret, &systemPrompt,
				&b.Origin, &b.DuplicateOf, &b.Tier, &b.By, &b.Approval, asJSON(&b.Installation), &b.Workspace, &b.Owner, asJSON(&b.Grants)),
			func() int {
				b.derive(systemPrompt)
				return len(b.RoleDescription) + len(b.Instruction) + 100*len(b.Grants)
			}
	},
}

// Bots lists the roster.
func (v *Views) Bots(ctx context.Context, by access.Principal, scope Scope) (List[Bot], error) {
	return bots.list(ctx, v, v.roster, scope.filter(by), scope.Page)
}

// Bot returns one coworker.
func (v *Views) Bot(ctx context.Context, by access.Principal, id roster.BotID) (Bot, error) {
	return bots.get(ctx, v, v.roster, visibleTo(by, "t").and("t.resource = ?", id))
}

// A Skill is know-how that a coworker can be granted.
type Skill struct {
	ID roster.Slug `json:"id"`
	roster.SkillText
	Protected bool               `json:"protected" doc:"It belongs to the deployment's package, and changes only there."`
	Workspace access.WorkspaceID `json:"workspace_id,omitempty"`
	Author    access.PersonID    `json:"author_id,omitempty"`
	Editor    access.PersonID    `json:"edited_by,omitempty" doc:"Who saved its present text, if not its author."`
	Archival
	Stamp
}

var skills = source[Skill]{
	what: "skill", columns: stampColumns + `, t.slug, t.name, t.description, t.instructions, t.workspace, t.owner, t.editor, t.archived = 1`, from: `{skills} t`,
	fields: func(s *Skill) ([]any, func() int) {
		return s.before(&s.ID, &s.Name, &s.Description, &s.Instructions, &s.Workspace, &s.Author, &s.Editor, &s.Archived), func() int {
			s.Protected = s.Workspace == ""
			return len(s.Description) + len(s.Instructions)
		}
	},
}

// Skills lists skills.
func (v *Views) Skills(ctx context.Context, by access.Principal, scope Scope) (List[Skill], error) {
	return skills.list(ctx, v, v.roster, scope.filter(by, byItself("t")), scope.Page)
}

// Skill returns one skill: a workspace's own, or else the package's.
func (v *Views) Skill(ctx context.Context, by access.Principal, in access.WorkspaceID, slug roster.Slug) (Skill, error) {
	list, err := skills.list(ctx, v, v.roster, Scope{Workspace: in}.visible(by).and("t.slug = ?", slug), Page{Limit: new(3)})
	if len(list.Items) > 1 {
		list.Items = slices.DeleteFunc(list.Items, func(s Skill) bool { return s.Protected })
	}
	switch {
	case err != nil:
		return Skill{}, err
	case len(list.Items) == 0:
		return Skill{}, fault.NotFound(skills.what)
	case len(list.Items) > 1:
		return Skill{}, fault.InField("workspace_id", "is required, as several of your workspaces have a skill of this name")
	}
	return list.Items[0], nil
}

// NamedBy implements the commands' directory.
func (v *Views) NamedBy(ctx context.Context, key string) (string, error) {
	ids, err := column[string](ctx, v, v.roster, `SELECT resource FROM {requests} WHERE key = ?`, key)
	return cmp.Or(ids...), err
}
