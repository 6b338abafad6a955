// Package sso signs people in through an OpenID Connect provider, by the code flow with PKCE.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"docket/commands"
	"docket/domain/access"
	"docket/transport/ratelimit"
	"docket/transport/session"
)

// Where the flow begins, and where the provider sends the browser back.
const (
	Prefix       = "/sso/"
	StartPath    = Prefix + "start"
	CallbackPath = Prefix + "callback"
)

// Settings are the operator's.
type Settings struct {
	Issuer       string `json:"issuer"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"` // the name of a secret
	// OpenDomains are those whose verified addresses need no admin to add them.
	OpenDomains []string `json:"open_domains"`
	// TrustEmails is for a provider that hands out every address itself, and so sends no email_verified.
	TrustEmails bool `json:"trust_emails"`
}

// A Door is the way in through one provider. Any node can finish a sign-in that another began.
type Door struct {
	*http.ServeMux
	settings Settings
	origin   string
	commands *commands.Service
	provider atomic.Pointer[oidc.Provider]
	// Each kind of request has a limit of its own, so that a flood of one does not hold up the others.
	starts, finishes, strays *ratelimit.ByAddress
}

var rate = ratelimit.Rate{PerSecond: 5, Burst: 30}

// New returns the door of a server that browsers reach at an origin. It does not yet call the provider, which may be down.
// Its limits are within rateLimit, the operator's.
func New(s Settings, origin string, rateLimit int, svc *commands.Service) *Door {
	limiter := func() *ratelimit.ByAddress {
		return ratelimit.NewByAddress(rate.Within(rateLimit), "An address may try single sign-on %d times a second. This page will try again by itself.")
	}
	d := &Door{ServeMux: http.NewServeMux(), settings: s, origin: origin, commands: svc, starts: limiter(), finishes: limiter(), strays: limiter()}
	d.Handle("GET "+StartPath, d.step(d.start))
	d.Handle("GET "+CallbackPath, d.step(d.finish))
	return d
}

func (d *Door) limiterOf(r *http.Request) *ratelimit.ByAddress {
	if r.URL.Path == StartPath {
		return d.starts
	} else if _, began := attemptOf(r); began {
		return d.finishes
	}
	return d.strays
}

var client = &http.Client{Timeout: 15 * time.Second}

// Discover asks a provider what it is.
func Discover(ctx context.Context, issuer string) (*oidc.Provider, error) {
	return oidc.NewProvider(oidc.ClientContext(ctx, client), issuer)
}

type flow struct {
	oauth2.Config
	provider *oidc.Provider
}

// step sends the browser on to wherever a step says or, with a word for what went wrong, back to the page for signing in.
func (d *Door) step(take func(http.ResponseWriter, *http.Request, flow) (next string, err error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		err := d.limiterOf(r).Allow(r)
		if err != nil {
			w.Header().Set("Retry-After", "1")
			w.Header().Set("Refresh", "1")
			http.Error(w, err.Error(), http.StatusTooManyRequests)
			return
		}
		var next string
		provider := d.provider.Load()
		if provider == nil {
			provider, err = Discover(r.Context(), d.settings.Issuer)
		}
		if err == nil {
			d.provider.Store(provider)
			next, err = take(w, r.WithContext(oidc.ClientContext(r.Context(), client)), flow{oauth2.Config{
				ClientID: d.settings.ClientID, Endpoint: provider.Endpoint(), RedirectURL: d.origin + CallbackPath,
				Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
			}, provider})
		}
		if err != nil {
			slog.WarnContext(r.Context(), "single sign-on failed", "error", fmt.Sprintf("%.1000v", err))
			next = session.SignInPath + "?refused=" + map[bool]string{true: access.ErrNotLetIn.Code, false: "provider"}[errors.Is(err, access.ErrNotLetIn)]
		}
		http.Redirect(w, r, next, http.StatusSeeOther)
	})
}

// attemptCookie ties a sign-in to the browser that began it.
const attemptCookie = "docket_sso"

func (d *Door) remember(w http.ResponseWriter, attempt url.Values, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: attemptCookie, Value: attempt.Encode(), Path: Prefix, MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(d.origin, "https:"),
	})
}

func (d *Door) start(w http.ResponseWriter, r *http.Request, f flow) (string, error) {
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	d.remember(w, url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {r.URL.Query().Get("next")}}, 10*60)
	return f.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), nil
}

// attemptOf returns what a browser remembers, and whether that is the sign-in which the provider is answering.
func attemptOf(r *http.Request) (attempt url.Values, began bool) {
	if cookie, err := r.Cookie(attemptCookie); err == nil {
		attempt, _ = url.ParseQuery(cookie.Value) // whatever is missing fails later
	}
	state := attempt.Get("state")
	return attempt, state != "" && state == r.URL.Query().Get("state")
}

func (d *Door) finish(w http.ResponseWriter, r *http.Request, f flow) (string, error) {
	answer := r.URL.Query()
	attempt, began := attemptOf(r)
	if !began {
		return "", errors.New("this browser did not begin the sign-in, or began it more than ten minutes ago, or at another address than --public-url")
	}
	d.remember(w, nil, -1)
	if refusal := answer.Get("error"); refusal != "" {
		return "", fmt.Errorf("the provider answered %q: %q", refusal, answer.Get("error_description"))
	}
	arrival, err := d.identify(r.Context(), f, answer.Get("code"), attempt)
	if err != nil {
		return "", err
	}
	secret, err := d.commands.Arrive(r.Context(), arrival, d.settings.OpenDomains)
	if err != nil {
		return "", fmt.Errorf("subject %q, with the verified address %q: %w", arrival.Subject, arrival.Email, err)
	}
	session.Keep(w, secret, strings.HasPrefix(d.origin, "https:"))
	return d.origin + "/" + strings.TrimLeft(attempt.Get("next"), `/\`), nil
}

type claims struct {
	Name     string `json:"name"`
	Email    string `json:"email"`
	Verified any    `json:"email_verified"` // some providers send it as a string
}

func (d *Door) identify(ctx context.Context, f flow, code string, attempt url.Values) (a access.Arrival, _ error) {
	tokens, err := d.exchange(ctx, f, code, attempt.Get("verifier"))
	if err != nil {
		return a, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := f.provider.Verifier(&oidc.Config{ClientID: f.ClientID}).Verify(ctx, raw)
	if err != nil {
		return a, err
	} else if id.Nonce != attempt.Get("nonce") || id.Subject == "" {
		return a, errors.New("the ID token is not for this sign-in")
	}
	var c claims
	if err := id.Claims(&c); err != nil {
		return a, err
	}
	// In the code flow, a provider may keep the profile out of the ID token.
	if (c.Email == "" || c.Verified == nil && !d.settings.TrustEmails) && f.provider.UserInfoEndpoint() != "" {
		info, err := f.provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err != nil {
			return a, err
		} else if c = (claims{}); info.Subject != id.Subject {
			return a, errors.New("the user info is another subject's")
		} else if err := info.Claims(&c); err != nil {
			return a, err
		}
	}
	a = access.Arrival{Identity: access.Identity{Issuer: id.Issuer, Subject: id.Subject}, Name: c.Name}
	if fmt.Sprint(cmp.Or(c.Verified, any(d.settings.TrustEmails))) == "true" {
		a.Email = access.Email(c.Email).Normal()
	}
	return a, nil
}
