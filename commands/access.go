package commands

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
)

// ErrUnauthenticated answers a missing, unknown or revoked token alike.
var ErrUnauthenticated = fault.New(fault.Unauthenticated, "unauthenticated",
	"Send a valid token as Authorization: Bearer TOKEN. The first admin's is in admin.token in the data folder.")

// NewToken returns a secret with 130 random bits, under a prefix that secret scanners can look for.
func NewToken() string { return access.TokenPrefix + rand.Text() }

// Authenticate returns the holder of a token, with their rights as they are now.
func (svc *Service) Authenticate(ctx context.Context, token access.TokenHash) (access.Principal, error) {
	p, found, err := svc.directory.Principal(ctx, token)
	switch {
	case err != nil:
		return p, err
	case !found || p.Purpose == access.Link || p.Expired(svc.now()):
		return p, ErrUnauthenticated
	}
	switch err := svc.requireConfirmed(ctx, p.Token); {
	case err != nil:
		return p, err
	case p.Kind == access.KindHost:
		return svc.asHost(ctx, p)
	case p.Kind != access.KindBot:
		return p, nil
	}
	return inspect(ctx, svc, on(roster.Bots, p.ID), func(b *roster.Bot) (access.Principal, error) {
		if !b.Active || b.Owner != p.Person { // whoever had it before a handover knows its tokens
			return p, ErrUnauthenticated
		}
		return ActingFor(p, b), nil
	})
}

// ActingFor returns the rights of a coworker that acts for a person: what it was granted, within what they may do.
func ActingFor(p access.Principal, b *roster.Bot) access.Principal {
	p.ID, p.Kind, p.Name, p.Folios, p.Readable = string(b.ID), access.KindBot, b.Name, b.Granted(roster.GrantFolio), []string{string(b.ID)}
	for _, granted := range p.Folios {
		p.Readable = append(p.Readable, string(folio.ID(granted).Document()))
	}
	slices.Sort(p.Readable)
	p.Readable = slices.Compact(p.Readable)
	return p
}

// onOwnKeys lets an auditor, who changes nothing else, sign in and out and look after their own tokens.
func (c Call) onOwnKeys() Call {
	c.By.Auditor = false
	return c
}

// IssuePersonToken gives a person a new token.
func (svc *Service) IssuePersonToken(ctx context.Context, call Call, id access.PersonID, terms access.TokenTerms) (Answer, error) {
	return issueToken[access.Person](ctx, svc, call.onOwnKeys(), on(access.People, id), "", terms)
}

// IssueBotToken gives a coworker a new token.
func (svc *Service) IssueBotToken(ctx context.Context, call Call, id roster.BotID, terms access.TokenTerms) (Answer, error) {
	return issueToken[roster.Bot](ctx, svc, call, on(roster.Bots, id), "", terms)
}

// A tokenHolder is the state of a person, a coworker or a host.
type tokenHolder[S any] interface {
	state[S]
	Holder(by access.Principal) (access.Holder, error)
}

func issueToken[S any, P tokenHolder[S]](ctx context.Context, svc *Service, call Call, to target, purpose access.Purpose, terms access.TokenTerms) (Answer, error) {
	t, secret := call.creating(access.Tokens), NewToken()
	answer, err := execute(ctx, svc, call, t, func(*access.Token) (outcome, error) {
		holder, err := inspect(ctx, svc, to, func(h P) (access.Holder, error) { return h.Holder(call.By) })
		if err != nil {
			return outcome{}, err
		}
		token := access.TokenIssued{ID: access.TokenID(t.id), TokenTerms: terms, Holder: holder, Hash: access.HashToken(secret), Purpose: purpose}
		return decided(access.IssueToken(call.By, token, svc.now()))
	})
	if err == nil && !answer.replayed {
		answer.Token = secret
	}
	return answer, err
}

// RevokeToken ends a token.
func (svc *Service) RevokeToken(ctx context.Context, call Call, id access.TokenID) (Answer, error) {
	return execute(ctx, svc, call.onOwnKeys(), on(access.Tokens, id), func(t *access.Token) (outcome, error) {
		return decided(t.Revoke(call.By))
	})
}

// Person returns a person's rights as they are now. Someone who is disabled has none.
func (svc *Service) Person(ctx context.Context, id access.PersonID) (access.Principal, error) {
	return svc.directory.Person(ctx, id)
}

// IssueLink makes the secret of a link that signs a person in, once.
func (svc *Service) IssueLink(ctx context.Context, call Call, id access.PersonID, name string) (Answer, error) {
	terms := access.TokenTerms{Name: name, Expires: svc.now().Add(access.LinkLife)}
	return issueToken[access.Person](ctx, svc, call.onOwnKeys(), on(access.People, id), access.Link, terms)
}

// FirstLink returns a link for the first admin, to the one start that first asks for it.
func (svc *Service) FirstLink(ctx context.Context) (string, error) {
	admin, err := inspect(ctx, svc, theDeployment, func(d *access.Deployment) (access.PersonID, error) { return d.Founding.Admin, nil })
	if err != nil {
		return "", err
	}
	answer, err := svc.IssueLink(ctx, Call{By: access.System, Key: "first-link"}, admin, "first sign-in")
	if errors.Is(err, fault.ErrErased) { // with that admin
		err = nil
	}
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
	if err := svc.requireConfirmed(ctx, by.Token); err != nil {
		return "", err
	}
	secret = NewToken()
	_, err = execute(ctx, svc, Call{By: by}.onOwnKeys(), on(access.Tokens, by.Token), func(t *access.Token) (outcome, error) {
		return decided(t.Redeem(hash, access.HashToken(secret), svc.now()))
	})
	return secret, err
}
