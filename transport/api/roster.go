package api

import (
	"net/http"
	"strconv"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/projections"
)

// NewBot asks for a coworker.
type NewBot struct {
	roster.Profile
	InWorkspace
}

// Duplicate asks for a copy of a coworker.
type Duplicate struct {
	Name string `json:"name,omitempty" example:"Notice Checker"`
	InWorkspace
}

// NewSkill is a skill as JSON.
type NewSkill struct {
	roster.SkillText
	InWorkspace
	Replace bool `json:"replace,omitzero" doc:"Lets a workspace's owner replace a colleague's skill of the same name."`
}

// asOf asks for something as it once stood.
type asOf struct {
	Moment projections.Moment `query:"as_of" doc:"A position or a time."`
}

type inWorkspace struct {
	Workspace access.WorkspaceID `query:"workspace_id"`
}

const maxSkillFile = 1 << 20

func (s *server) rosterRoutes() {
	id := func(r *request) roster.BotID { return path[roster.BotID](r, "id") }

	query(s, "listBots", "/bots", "List the roster", byQuery(s.Views.Bots))
	query(s, "getBot", "/bots/{id}", "Get a coworker's profile", func(r *request, q asOf) (projections.Bot, error) {
		if q.Moment != "" {
			return s.Views.BotAsOf(r.ctx, r.by, id(r), q.Moment)
		}
		return s.Views.Bot(r.ctx, r.by, id(r))
	})
	command(s, creating("createBot", "/bots", "Create a coworker, granted nothing"), func(r *request, b NewBot) (commands.Answer, error) {
		return s.Commands.CreateBot(r.ctx, r.call, b.of(r), b.Profile)
	})
	command(s, changing("editBot", http.MethodPatch, "/bots/{id}", "Change a coworker's profile"), withIDAndBody(s.Commands.EditBot))
	command(s, changing("retireBot", http.MethodDelete, "/bots/{id}", "Retire a coworker"), withID(s.Commands.RetireBot))
	command(s, creating("duplicateBot", "/bots/{id}/duplicate", "Make a private copy of a coworker, granted nothing"),
		func(r *request, b Duplicate) (commands.Answer, error) {
			return s.Commands.DuplicateBot(r.ctx, r.call, id(r), b.of(r), b.Name)
		})
	command(s, creating("issueBotToken", "/bots/{id}/tokens", "Give a coworker a token"), withIDAndBody(s.Commands.IssueBotToken))

	command(s, changing("grant", http.MethodPost, "/bots/{id}/grants", "Grant a skill, a tool or a folio"), withIDAndBody(s.Commands.Grant))
	revoke := changing("revoke", http.MethodDelete, "/bots/{id}/grants", "Revoke a grant")
	revoke.params = []string{"kind", "ref"}
	revoke.required, revoke.examples = revoke.params, map[string]string{"kind": "skill", "ref": "clause-review"}
	command(s, revoke, func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.Revoke(r.ctx, r.call, id(r), roster.Grant{Kind: roster.GrantKind(r.query.Get("kind")), Ref: r.query.Get("ref")})
	})

	query(s, "listSkills", "/skills", "List skills", byQuery(s.Views.Skills))
	query(s, "getSkill", "/skills/{id}", "Get a skill", func(r *request, q inWorkspace) (projections.Skill, error) {
		return s.Views.Skill(r.ctx, r.by, q.Workspace, path[roster.Slug](r, "id"))
	})
	command(s, creating("saveSkill", "/skills", "Add a skill, or replace the one of the same name").taking(markdownTypes, maxSkillFile, "workspace_id", "replace"),
		func(r *request, b NewSkill) (_ commands.Answer, err error) {
			if r.file != nil {
				if b.SkillText, err = roster.ParseSkill(r.file); err != nil {
					return commands.Answer{}, err
				}
			}
			if asked := r.query.Get("replace"); asked != "" {
				if b.Replace, err = strconv.ParseBool(asked); err != nil {
					return commands.Answer{}, fault.InField("replace", "must be true or false")
				}
			}
			return s.Commands.SaveSkill(r.ctx, r.call, roster.SkillUpload{Workspace: b.of(r), Text: b.SkillText, Replace: b.Replace})
		})
}
