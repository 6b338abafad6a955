package commands

import (
	"cmp"
	"context"
	"errors"

	"docket/domain/access"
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
	answer, err := execute(ctx, svc, call, on(access.People, id), func(p *access.Person) (outcome, error) { return decided(p.Disable(call.By, true)) })
	if err != nil {
		return answer, err
	}
	jobs, runs, err := svc.directory.Unfinished(ctx, id)
	unlessOver := func(_ Answer, failure error) {
		if f, refused := errors.AsType[*fault.Error](failure); !refused || f.Kind != fault.Conflict {
			err = cmp.Or(err, failure)
		}
	}
	sequel := Call{By: call.By, Correlation: call.Correlation}
	for _, job := range jobs {
		unlessOver(svc.CancelJob(ctx, sequel, job))
	}
	for _, run := range runs {
		unlessOver(svc.CancelRun(ctx, sequel, run))
	}
	return answer, err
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
	if _, err := execute(ctx, svc, call, on(access.People, id), func(p *access.Person) (outcome, error) { return decided(p.Arrive(a, id, openDomains)) }); err != nil {
		return "", err
	}
	terms := access.TokenTerms{Name: "single sign-on", Expires: svc.now().Add(access.SessionLife)}
	session, err := issueToken[access.Person](ctx, svc, call, on(access.People, id), access.Session, terms)
	return session.Token, err
}
