package commands

import (
	"context"
	"crypto/rand"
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
	case p.Kind == access.KindHost:
		return svc.asHost(ctx, p)
	case p.Kind != access.KindBot:
		return p, nil
	}
	return inspect(ctx, svc, on(roster.Bots, p.ID), func(b *roster.Bot) (access.Principal, error) {
		if !b.Active {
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

// IssuePersonToken gives a person a new token.
func (svc *Service) IssuePersonToken(ctx context.Context, call Call, id access.PersonID, terms access.TokenTerms) (Answer, error) {
	return svc.issueToken(ctx, call, "", terms, svc.personAsHolder(ctx, call.By, id))
}

func (svc *Service) personAsHolder(ctx context.Context, by access.Principal, id access.PersonID) func() (access.Holder, error) {
	return func() (access.Holder, error) {
		return inspect(ctx, svc, on(access.People, id), func(p *access.Person) (access.Holder, error) { return p.Holder(by) })
	}
}

// IssueBotToken gives a coworker a new token.
func (svc *Service) IssueBotToken(ctx context.Context, call Call, id roster.BotID, terms access.TokenTerms) (Answer, error) {
	return svc.issueToken(ctx, call, "", terms, func() (access.Holder, error) {
		return inspect(ctx, svc, on(roster.Bots, id), func(b *roster.Bot) (access.Holder, error) { return b.Holder(call.By) })
	})
}

func (svc *Service) issueToken(ctx context.Context, call Call, purpose access.Purpose, terms access.TokenTerms, find func() (access.Holder, error)) (Answer, error) {
	t, secret := call.creating(access.Tokens), NewToken()
	answer, err := execute(ctx, svc, call, t, func(*access.Token) (outcome, error) {
		holder, err := find()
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
	return execute(ctx, svc, call, on(access.Tokens, id), func(t *access.Token) (outcome, error) {
		return decided(t.Revoke(call.By))
	})
}

// Person returns a person's rights as they are now. Someone who is disabled has none.
func (svc *Service) Person(ctx context.Context, id access.PersonID) (access.Principal, error) {
	p, _, err := svc.directory.Person(ctx, id)
	return p, err
}
