package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"docket/transport/sso"
)

// renewalNotice is how long before a certificate's end the doctor mentions it.
const renewalNotice = 14 * 24 * time.Hour

func (f *front) examineTLS(now time.Time) finding {
	const subject, renew = "TLS", "Renew it. A running server reads the new files by itself."
	pair, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
	if err != nil {
		return wrong(subject, err, "Give --tls-cert a PEM certificate chain, and --tls-key the key of its first certificate.")
	}
	public, _ := url.Parse(f.PublicURL) // it has been checked
	switch leaf, end := pair.Leaf, pair.Leaf.NotAfter.Format(time.DateOnly); {
	case now.After(leaf.NotAfter):
		return wrong(subject, errors.New("the certificate expired on "+end), renew)
	case now.Before(leaf.NotBefore):
		return wrong(subject, fmt.Errorf("the certificate is not valid until %s", leaf.NotBefore.Format(time.RFC3339)), "Check this machine's clock.")
	case f.PublicURL != "" && leaf.VerifyHostname(public.Hostname()) != nil:
		return caution(subject, "the certificate is not for "+public.Hostname(), "Unless a proxy answers for that name, get one that is, or correct --public-url.")
	case leaf.NotAfter.Sub(now) < renewalNotice:
		return caution(subject, "the certificate expires on "+end, renew)
	default:
		return fine(subject, "the key fits the certificate, which is valid until %s", end)
	}
}

func (f *front) providerProbes() []probe {
	if f.OIDC == nil {
		return nil
	}
	return []probe{func(ctx context.Context) finding {
		const subject = "sign-on"
		provider, err := sso.Discover(ctx, f.OIDC.Issuer)
		if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
			return wrong(subject, fmt.Errorf("the provider calls itself %.200q", mismatch.Discovered), "Set oidc.issuer to exactly that.")
		} else if err != nil {
			return unanswered(subject, fmt.Errorf("%.300w", err), "Check that the provider is up, and that oidc.issuer is its URL up to /.well-known/openid-configuration.")
		}
		if at := provider.Endpoint(); at.AuthURL == "" || at.TokenURL == "" {
			return wrong(subject, errors.New("the provider does not offer the code flow"), "Set oidc.issuer to a provider that signs people in.")
		}
		if f.PublicURL == "" {
			return caution(subject, "the provider answers, and will send people back to the address that the server listens on", "Unless that is where they reach it, give --public-url.")
		}
		return fine(subject, "the provider answers; it must allow the redirect URI %s", f.PublicURL+sso.CallbackPath)
	}}
}
