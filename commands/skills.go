package commands

import (
	"context"

	"docket/domain/access"
	"docket/domain/roster"
)

// SaveSkill adds a skill to a workspace, or replaces the one with the same name.
func (svc *Service) SaveSkill(ctx context.Context, call Call, upload roster.SkillUpload) (_ Answer, err error) {
	if answer, retried, err := replayNamed[roster.Skill](ctx, svc, call, roster.Skills); retried {
		return answer, err
	}
	if upload.Workspace, err = svc.buildIn(ctx, call.By, upload.Workspace); err != nil {
		return Answer{}, err
	}
	upload.Replace = upload.Replace || call.IfMatch != nil // whoever names its version knows that it is there
	for slug := range upload.Text.Slugs() {
		switch present, err := svc.Skill(ctx, upload.Workspace, slug); {
		case err != nil:
			return Answer{}, err
		case !present.Fits(upload.Text):
			continue
		}
		if shipped, err := svc.Skill(ctx, "", slug); err != nil {
			return Answer{}, err
		} else if shipped.Active {
			return Answer{}, roster.ErrProtected
		}
		return execute(ctx, svc, call, on(roster.Skills, roster.SkillID(upload.Workspace, slug)), func(s *roster.Skill) (outcome, error) {
			events, err := s.Save(call.By, slug, upload)
			return outcome{events: events, id: string(slug)}, err
		})
	}
	return Answer{}, roster.ErrSlugTaken
}

// Skill returns a workspace's skill, or else the package's. If there is neither, it is not active.
func (svc *Service) Skill(ctx context.Context, in access.WorkspaceID, slug roster.Slug) (roster.Skill, error) {
	skill, err := inspect(ctx, svc, on(roster.Skills, roster.SkillID(in, slug)), func(s *roster.Skill) (roster.Skill, error) { return *s, nil })
	if err != nil || skill.Active || in == "" {
		return skill, err
	}
	return svc.Skill(ctx, "", slug)
}
