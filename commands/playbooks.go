package commands

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/domain/run"
)

// ErrNoPlaybook refuses a review that would have nothing to go by.
var ErrNoPlaybook = fault.New(fault.Conflict, "no_playbook",
	"Neither the document's project nor its workspace has a playbook to review it against. Save one as a skill, and name it "+
		"in the console under Documents and then Playbooks, or with docket project playbooks.")

// SetWorkspacePlaybooks replaces the skills that Goldie has throughout a workspace.
func (svc *Service) SetWorkspacePlaybooks(ctx context.Context, call Call, id access.WorkspaceID, playbooks access.Playbooks) (Answer, error) {
	return execute(ctx, svc, call, on(access.Workspaces, id), func(w *access.Workspace) (outcome, error) {
		events, err := w.SetPlaybooks(call.By, playbooks)
		if err == nil {
			err = svc.requireSkills(ctx, call.By, id, playbooks, w.Playbooks)
		}
		return outcome{events: events}.unless(err)
	})
}

// SetProjectPlaybooks replaces those that she has in one project.
func (svc *Service) SetProjectPlaybooks(ctx context.Context, call Call, id access.ProjectID, playbooks access.Playbooks) (Answer, error) {
	return execute(ctx, svc, call, on(access.Projects, id), func(p *access.Project) (outcome, error) {
		events, err := p.SetPlaybooks(call.By, playbooks)
		if err == nil {
			err = svc.requireSkills(ctx, call.By, p.Audience().Workspace, playbooks, p.Playbooks)
		}
		return outcome{events: events}.unless(err)
	})
}

// requireSkills refuses a new playbook that is not a skill of the workspace or the package, or is archived.
func (svc *Service) requireSkills(ctx context.Context, by access.Principal, in access.WorkspaceID, wanted, present access.Playbooks) error {
	for _, slug := range wanted.Skills {
		if slices.Contains(present.Skills, slug) {
			continue
		}
		skill, err := svc.playbook(ctx, in, slug)
		if err != nil || !skill.Active {
			return cmp.Or(err, fault.InField("skills", "names %.80q, which is not a skill of this workspace; GET /skills lists them", slug))
		}
		if err := requireOpen[roster.Skill](ctx, svc, by, on(roster.Skills, roster.SkillID(skill.Workspace, skill.Slug))); err != nil {
			return err
		}
	}
	return nil
}

// playbook is Skill, for which one that was erased is simply not active.
func (svc *Service) playbook(ctx context.Context, in access.WorkspaceID, slug string) (roster.Skill, error) {
	skill, err := svc.Skill(ctx, in, roster.Slug(slug))
	if errors.Is(err, fault.ErrErased) {
		return roster.Skill{}, nil
	}
	return skill, err
}

// Playbooks returns those of a document on a shelf, as they are now: the workspace's, and then the project's.
func (svc *Service) Playbooks(ctx context.Context, shelf Shelf) (texts []roster.SkillText, _ error) {
	slugs, err := inspect(ctx, svc, on(access.Workspaces, shelf.Workspace), func(w *access.Workspace) ([]string, error) { return w.Playbooks.Skills, nil })
	if err == nil && shelf.Project != "" {
		slugs, err = inspect(ctx, svc, on(access.Projects, shelf.Project), func(p *access.Project) ([]string, error) {
			return slices.Concat(slugs, p.Playbooks.Skills), nil
		})
	}
	for i, slug := range slugs {
		skill, err := svc.playbook(ctx, shelf.Workspace, slug)
		if err != nil {
			return nil, err
		}
		if skill.Active && !slices.Contains(slugs[i+1:], slug) {
			texts = append(texts, skill.Text)
		}
	}
	return texts, err
}

// Review asks Goldie to check a document, or one round of it, against its playbooks. It answers with the run that will do it.
func (svc *Service) Review(ctx context.Context, call Call, id folio.DocumentID, round *int) (Answer, error) {
	turn := newRunID(string(id))
	// Both are found before the document is held, as other commands take those streams first.
	unready := svc.readyForTurn(ctx, run.Goldie, turn)
	unguided := svc.requirePlaybook(ctx, id)
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		events, err := d.RequestReview(call.By, folio.TurnID(turn), round)
		return outcome{events: events, id: string(turn), run: turn}.unless(err, unguided, unready)
	})
}

func (svc *Service) requirePlaybook(ctx context.Context, id folio.DocumentID) error {
	shelf, err := inspect(ctx, svc, on(folio.Documents, id), func(d *folio.Document) (Shelf, error) { return shelfOf(d), nil })
	if err != nil || shelf.Workspace == "" {
		return cmp.Or(err, error(fault.NotFound("document")))
	}
	playbooks, err := svc.Playbooks(ctx, shelf)
	if err == nil && len(playbooks) == 0 {
		return ErrNoPlaybook
	}
	return err
}

func shelfOf(d *folio.Document) Shelf {
	return Shelf{Workspace: d.Audience().Workspace, Project: d.Project}
}
