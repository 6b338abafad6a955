package sso

import (
	"context"
	"errors"
	"net/http"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"docket/domain/secret"
)

// exchange trades a code for tokens. It is the one request that carries the client's secret, so it follows no redirect to another origin.
func (d *Door) exchange(ctx context.Context, f flow, code, verifier string) (_ *oauth2.Token, err error) {
	if name := d.settings.ClientSecret; name != "" {
		if f.ClientSecret, err = d.commands.Secrets.Value(ctx, name, secret.Destination(f.Endpoint.TokenURL)); err != nil {
			return nil, err
		}
	}
	bound := *client
	bound.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if first := via[0].URL; len(via) > maxRedirects || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
			return http.ErrUseLastResponse
		}
		return nil
	}
	tokens, err := f.Exchange(oidc.ClientContext(ctx, &bound), code, oauth2.VerifierOption(verifier))
	if err != nil { // it quotes the provider, and is logged
		return nil, errors.New(secret.Striker{}.With(f.ClientSecret).Strike(err.Error()))
	}
	return tokens, nil
}

const maxRedirects = 5
