package commands

import (
	"context"
	"errors"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/eventstore"
)

var (
	theDeployment = on(access.Deployments, "docket")
	asSystem      = Call{By: access.System}
)

// Founded reports whether the log has had its first start.
func (svc *Service) Founded(ctx context.Context) (bool, error) {
	return inspect(ctx, svc, theDeployment, func(d *access.Deployment) (bool, error) { return d.Founded(), nil })
}

// Found gives a new log its first admin, who holds the given token, and a workspace with a project.
// Every node calls it at every start: each step is skipped if it is done, so a start that was cut short
// is finished by the next. It returns the founding, which may be another node's.
func (svc *Service) Found(ctx context.Context, token access.TokenHash) (access.DeploymentFounded, error) {
	var f access.DeploymentFounded
	_, err := execute(ctx, svc, asSystem, theDeployment, func(d *access.Deployment) (outcome, error) {
		if f = d.Founding; d.Founded() {
			return outcome{}, nil
		}
		f = access.DeploymentFounded{
			Admin: access.PersonID(fresh()), Workspace: access.WorkspaceID(fresh()), Project: access.ProjectID(fresh()), TokenHash: token,
		}
		return outcome{events: []event.Event{f}}, nil
	})
	if err != nil {
		return f, err
	}
	return f, errors.Join(
		svc.ensure(ctx, on(access.People, f.Admin), access.PersonCreated{ID: f.Admin, Name: "Admin", Role: access.Admin}),
		svc.ensure(ctx, on(access.Workspaces, f.Workspace),
			access.WorkspaceCreated{ID: f.Workspace, Cover: access.Cover{Name: "Main"}}, access.MemberSet{Person: f.Admin, Role: access.Owner}),
		svc.ensure(ctx, on(access.Projects, f.Project),
			access.ProjectCreated{ID: f.Project, Workspace: f.Workspace, Cover: access.Cover{Name: "General"}}),
		svc.EnsureAdminToken(ctx, f.Admin, f.TokenHash),
	)
}

// EnsureAdminToken gives the first admin a token of the operator's choosing, unless it has been
// issued before: one that was revoked stays revoked. A new one is the operator's way back in, and so also
// enables that person, and makes them an admin again.
func (svc *Service) EnsureAdminToken(ctx context.Context, admin access.PersonID, token access.TokenHash) error {
	id := access.TokenID(derive(string(token)))
	if issued, err := svc.log.ReadStream(ctx, access.Tokens.Stream(string(id)), 0, 1); err != nil || len(issued) > 0 {
		return err
	}
	_, err := execute(ctx, svc, asSystem, on(access.People, admin), func(p *access.Person) (outcome, error) { return decided(p.Reinstate(), nil) })
	if errors.Is(err, fault.ErrErased) {
		admin, err = svc.newOperator(ctx, id)
	}
	if err != nil {
		return err
	}
	return svc.issueToOperator(ctx, id, admin, token)
}

// newOperator adds an admin to hold an operator's token, where the first admin cannot.
func (svc *Service) newOperator(ctx context.Context, token access.TokenID) (access.PersonID, error) {
	id := access.PersonID(derive("holder of " + string(token)))
	return id, svc.ensure(ctx, on(access.People, id), access.PersonCreated{ID: id, Name: "Operator", Role: access.Admin})
}

func (svc *Service) issueToOperator(ctx context.Context, id access.TokenID, admin access.PersonID, token access.TokenHash) error {
	holder := access.Holder{ID: string(admin), Kind: access.KindPerson, Person: admin}
	return svc.ensure(ctx, on(access.Tokens, id), access.TokenIssued{ID: id, TokenTerms: access.TokenTerms{Name: "operator"}, Holder: holder, Hash: token})
}

// TokenAfterRestore returns the token with which the operator gets back in after a restore, or "" if none has been issued.
func (svc *Service) TokenAfterRestore(ctx context.Context) (access.TokenHash, error) {
	return inspect(ctx, svc, on(access.Tokens, svc.Backup.tokenID()), func(t *access.Token) (access.TokenHash, error) { return t.Hash, nil })
}

// IssueTokenAfterRestore issues it, unless another node has. It goes to the first admin only if they still are one.
func (svc *Service) IssueTokenAfterRestore(ctx context.Context, admin access.PersonID, token access.TokenHash) error {
	first, err := svc.personAsStored(ctx, admin)
	if err == nil && (first.ID == "" || first.Reinstate() != nil) {
		admin, err = svc.newOperator(ctx, svc.Backup.tokenID())
	}
	if err != nil {
		return err
	}
	return svc.issueToOperator(ctx, svc.Backup.tokenID(), admin, token)
}

// ensure starts a stream with the given events, unless it has been started.
func (svc *Service) ensure(ctx context.Context, t target, events ...event.Event) error {
	stored, err := (&stream{category: t.category}).envelop(asSystem, outcome{events: events}, svc.now())
	if err != nil {
		return err
	}
	if _, err := svc.log.Append(ctx, t.category.Stream(t.id), 0, stored); !errors.Is(err, eventstore.ErrConflict) {
		return err
	}
	return nil
}

// Ship brings the log into line with the deployment's package. What has left the package goes
// before the list changes, and what is new comes after, so no interruption can orphan anything.
func (svc *Service) Ship(ctx context.Context, p roster.Package) error {
	var listed access.PackageListed
	for _, agent := range p.Agents {
		listed.Bots = append(listed.Bots, string(agent.ID))
	}
	for _, skill := range p.Skills {
		listed.Skills = append(listed.Skills, string(skill.Slug()))
	}
	_, err := execute(ctx, svc, asSystem, theDeployment, func(d *access.Deployment) (outcome, error) {
		if err := svc.withdraw(ctx, d.Package, listed); err != nil {
			return outcome{}, err
		}
		return outcome{events: d.List(listed)}, nil
	})
	if err != nil {
		return err
	}
	for _, skill := range p.Skills {
		_, err := execute(ctx, svc, asSystem, on(roster.Skills, roster.SkillID("", skill.Slug())), func(s *roster.Skill) (outcome, error) {
			return decided(s.Ship(skill), nil)
		})
		if err != nil {
			return err
		}
	}
	for _, agent := range p.Agents {
		_, err := execute(ctx, svc, asSystem, on(roster.Bots, agent.ID), func(b *roster.Bot) (outcome, error) { return decided(b.Ship(agent), nil) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (svc *Service) withdraw(ctx context.Context, before, after access.PackageListed) (errs error) {
	for _, id := range before.Bots {
		if !slices.Contains(after.Bots, id) {
			_, err := execute(ctx, svc, asSystem, on(roster.Bots, id), func(b *roster.Bot) (outcome, error) { return decided(b.Withdraw(), nil) })
			errs = errors.Join(errs, err)
		}
	}
	for _, slug := range before.Skills {
		if !slices.Contains(after.Skills, slug) {
			_, err := execute(ctx, svc, asSystem, on(roster.Skills, roster.SkillID("", roster.Slug(slug))), func(s *roster.Skill) (outcome, error) {
				return decided(s.Withdraw(), nil)
			})
			errs = errors.Join(errs, err)
		}
	}
	return errs
}
