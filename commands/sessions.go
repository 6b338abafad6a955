package commands

import (
	"context"

	"docket/domain/access"
)

// IssueLink makes the secret of a link that signs a person in, once.
func (svc *Service) IssueLink(ctx context.Context, call Call, id access.PersonID, name string) (Answer, error) {
	terms := access.TokenTerms{Name: name, Expires: svc.now().Add(access.LinkLife)}
	return svc.issueToken(ctx, call, access.Link, terms, svc.personAsHolder(ctx, call.By, id))
}

// FirstLink returns a link for the first admin, to the one start that first asks for it.
func (svc *Service) FirstLink(ctx context.Context) (string, error) {
	admin, err := inspect(ctx, svc, theDeployment, func(d *access.Deployment) (access.PersonID, error) { return d.Founding.Admin, nil })
	if err != nil {
		return "", err
	}
	answer, err := svc.IssueLink(ctx, Call{By: access.System, Key: "first-link"}, admin, "first sign-in")
	return answer.Token, err
}

// SignIn returns what a browser's cookie is to hold: a person's own token, or the session that a link becomes.
func (svc *Service) SignIn(ctx context.Context, secret string) (string, error) {
	hash := access.HashToken(secret)
	by, _, err := svc.directory.Principal(ctx, hash)
	if err != nil {
		return "", err
	}
	if by.Purpose != access.Link {
		if by, err = svc.Authenticate(ctx, hash); err == nil && by.Confined() {
			err = access.ErrPeopleOnly
		}
		return secret, err
	}
	secret = NewToken()
	_, err = execute(ctx, svc, Call{By: by}, on(access.Tokens, by.Token), func(t *access.Token) (outcome, error) {
		return decided(t.Redeem(hash, access.HashToken(secret), svc.now()))
	})
	return secret, err
}
