package commands

import (
	"cmp"
	"context"
	"errors"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// CreatePerson adds a person to the deployment.
func (svc *Service) CreatePerson(ctx context.Context, call Call, p access.PersonCreated) (Answer, error) {
	t := call.creating(access.People)
	p.ID = access.PersonID(t.id)
	return execute(ctx, svc, call, t, func(*access.Person) (outcome, error) {
		events, err := access.CreatePerson(call.By, p)
		return outcome{events: events}.unless(err, svc.requireFree(ctx, p.Email, p.ID))
	})
}

// requireFree is a courtesy. If two people do come to share an address, it signs in neither.
func (svc *Service) requireFree(ctx context.Context, email access.Email, to access.PersonID) error {
	holders, err := svc.directory.PeopleAt(ctx, email.Normal())
	if len(holders) > 0 && holders[0] != to {
		return fault.New(fault.Conflict, "name_taken", "The person %s has that email address.", holders[0])
	}
	return err
}

// SetEmail says by which address single sign-on may find a person.
func (svc *Service) SetEmail(ctx context.Context, call Call, id access.PersonID, email access.Email) (Answer, error) {
	return execute(ctx, svc, call, on(access.People, id), func(p *access.Person) (outcome, error) {
		events, err := p.SetEmail(call.By, email)
		return outcome{events: events}.unless(err, svc.requireFree(ctx, email, id))
	})
}

// EnablePerson lets a person back in.
func (svc *Service) EnablePerson(ctx context.Context, call Call, id access.PersonID) (Answer, error) {
	return execute(ctx, svc, call, on(access.People, id), func(p *access.Person) (outcome, error) { return decided(p.Disable(call.By, false)) })
}

// DisablePerson shuts a person out, and cancels their jobs and runs. If it is cut short, sending it again finishes it;
// meanwhile no run of theirs takes another step.
func (svc *Service) DisablePerson(ctx context.Context, call Call, id access.PersonID) (Answer, error) {
	answer, err := svc.changeStanding(ctx, call, id, func(p *access.Person) ([]event.Event, error) { return p.Disable(call.By, true) })
	if err != nil {
		return answer, err
	}
	jobs, runs, err := svc.directory.Unfinished(ctx, id)
	sequel := Call{By: call.By, Correlation: call.Correlation}
	for _, job := range jobs {
		err = cmp.Or(err, unlessOver(svc.CancelJob(ctx, sequel, job)))
	}
	for _, run := range runs {
		err = cmp.Or(err, unlessOver(svc.CancelRun(ctx, sequel, run)))
	}
	return answer, err
}

// unlessOver passes on why some work could not be cancelled, unless it had ended by itself.
func unlessOver(_ Answer, failure error) error {
	if f, refused := errors.AsType[*fault.Error](failure); refused && f.Kind == fault.Conflict {
		return nil
	}
	return failure
}

// EditPerson renames a person, or changes their role. It ends the jobs and the runs that the new role does not allow.
func (svc *Service) EditPerson(ctx context.Context, call Call, id access.PersonID, edit access.PersonEdit) (Answer, error) {
	answer, err := svc.changeStanding(ctx, call, id, func(p *access.Person) ([]event.Event, error) { return p.Edit(call.By, edit) })
	if err != nil || edit.Role == nil {
		return answer, err
	}
	return answer, cmp.Or(svc.endOrphanedJobs(ctx, call, id), svc.EndUnentitledRuns(ctx, call, "", id))
}

// changeStanding runs a decision that may take an admin away, and sees to it that the caller remains one.
func (svc *Service) changeStanding(ctx context.Context, call Call, id access.PersonID, decide func(*access.Person) ([]event.Event, error)) (Answer, error) {
	caller, err := svc.personAsStored(ctx, call.By.Person) // before the other is held, who may be doing the same
	if err != nil {
		return Answer{}, err
	}
	return executeOn(ctx, svc, call, on(access.People, id), func(s *stream, p *access.Person) (outcome, error) {
		events, err := decide(p)
		outdated := call.IfMatch != nil && *call.IfMatch != s.version // the loop will refuse it, so nothing is to be cleared
		if err == nil && !outdated && p.CeasesToAdminister(events) {
			err = svc.clearAdminRemoval(ctx, call, caller, *p)
		}
		return outcome{events: events}.unless(err)
	})
}

func (svc *Service) clearAdminRemoval(ctx context.Context, call Call, remaining, removed access.Person) error {
	_, err := execute(ctx, svc, Call{By: call.By, Correlation: call.Correlation}, theDeployment, func(d *access.Deployment) (outcome, error) {
		return decided(d.ClearAdminRemoval(remaining, removed))
	})
	return err
}

func (svc *Service) personAsStored(ctx context.Context, id access.PersonID) (access.Person, error) {
	return inspect(ctx, svc, on(access.People, id), func(p *access.Person) (access.Person, error) { return *p, nil })
}

// Arrive lets in someone for whom the identity provider vouches, and returns the secret of their session.
func (svc *Service) Arrive(ctx context.Context, a access.Arrival, openDomains []string) (string, error) {
	known, err := svc.directory.PeopleLinkedTo(ctx, a.Identity)
	if err == nil && len(known) == 0 {
		known, err = svc.directory.PeopleAt(ctx, a.Email)
	}
	if err != nil {
		return "", err
	} else if len(known) > 1 {
		return "", access.ErrNotLetIn
	}
	id := cmp.Or(append(known, access.PersonID(derive(a.Issuer+" "+a.Subject)))...)
	call := Call{By: access.Principal{ID: string(id), Kind: access.KindPerson, Person: id, Via: "oidc:" + a.Issuer}}
	if _, err := execute(ctx, svc, call, on(access.People, id), func(p *access.Person) (outcome, error) { return decided(p.Arrive(a, id, openDomains)) }); errors.Is(err, fault.ErrErased) {
		return "", access.ErrNotLetIn
	} else if err != nil {
		return "", err
	}
	terms := access.TokenTerms{Name: "single sign-on", Expires: svc.now().Add(access.SessionLife)}
	session, err := issueToken[access.Person](ctx, svc, call, on(access.People, id), access.Session, terms)
	return session.Token, err
}
