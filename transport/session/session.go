// Package session says how a request carries its secret: in a header, or in a browser's cookie.
package session

import (
	"net/http"
	"strings"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
)

// CookieName is that of the cookie that holds a session's secret.
const CookieName = "docket_session"

// SignInPath is the console's page for signing in.
const SignInPath = "/sign-in"

// LinkPath returns the address of a sign-in link. Its secret is in the fragment, which no server logs and no preview fetches.
func LinkPath(secret string) string { return SignInPath + "#" + secret }

var (
	errCrossSite = fault.New(fault.Forbidden, "forbidden_origin", "A page of another site may not act with the console's cookie.")
	sameOrigin   = http.NewCrossOriginProtection()
)

// Secret returns the request's bearer token or, with no such header, its cookie's.
func Secret(r *http.Request) (string, error) {
	header := r.Header.Get("Authorization")
	if scheme, secret, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret), nil
	}
	cookie, err := r.Cookie(CookieName)
	switch {
	case err != nil || header != "":
		return "", commands.ErrUnauthenticated
	case sameOrigin.Check(r) != nil:
		return "", errCrossSite
	}
	return cookie.Value, nil
}

// Keep has the browser hold a secret where no script can read it, or with none forget the one that it has.
func Keep(w http.ResponseWriter, secret string, overTLS bool) {
	cookie := &http.Cookie{
		Name: CookieName, Value: secret, Path: "/", MaxAge: int(access.SessionLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: overTLS,
	}
	if secret == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
