package coworkers

import (
	"net/url"
	"slices"

	"docket/domain/access"
	"docket/domain/roster"
	"docket/projections"
	"docket/transport/console/ui"
)

// skillAddress names the workspace too, as a slug is unique only within one.
func skillAddress(s projections.Skill) string {
	if s.Protected {
		return skillsAt.At(s.ID)
	}
	return skillsAt.At(s.ID) + "?" + url.Values{"workspace_id": {string(s.Workspace)}}.Encode()
}

func skillsPage(v *ui.Visit) (ui.Page, error) {
	skills, err := v.Views.Skills(v.Ctx, v.By, v.InScope(v.Newest()))
	return page("Skills", skillList(skills)), err
}

func skillPage(v *ui.Visit) (ui.Page, error) {
	s, err := v.Views.Skill(v.Ctx, v.By, access.WorkspaceID(v.Query.Get("workspace_id")), ui.Path[roster.Slug](v, "id"))
	if err != nil {
		return ui.Page{}, err
	}
	bots, err := v.Views.Bots(v.Ctx, v.By, projections.Scope{Workspace: s.Workspace, Archived: projections.ArchivedToo, Page: ui.Everything()})
	holders := slices.DeleteFunc(bots.Items, func(b projections.Bot) bool {
		return !slices.Contains(b.Grants, roster.Grant{Kind: roster.GrantSkill, Ref: string(s.ID)})
	})
	replaceable := !s.Protected && v.Builds(s.Workspace) && (s.Author == v.By.Person || v.By.Holds(access.Owner, s.Workspace))
	return page(s.Name, skill(s, holders, replaceable)), err
}
