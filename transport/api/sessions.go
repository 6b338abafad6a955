package api

import (
	"cmp"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/transport/session"
	"docket/transport/sso"
)

// NewLink asks for a sign-in link.
type NewLink struct {
	Name string `json:"name,omitempty" doc:"A reminder of what it is for." example:"laptop"`
}

// A cookie is an answer that has nothing in it but what the browser is to keep.
type cookie string

func (cookie) mediaTypes() []string { return nil }

func (secret cookie) write(c *gin.Context) {
	// The page knows whether it came over TLS, whatever proxy stands between.
	session.Keep(c.Writer, string(secret), c.Request.TLS != nil || strings.HasPrefix(c.GetHeader("Origin"), "https:"))
	c.Status(http.StatusNoContent)
}

func (cookie) describe(r *huma.Response, _ huma.Registry) {
	r.Headers = map[string]*huma.Param{"Set-Cookie": {Schema: text(), Description: "Sets or clears " + session.CookieName + ", which no script can read."}}
}

// A redirect is how the door of single sign-on answers.
type redirect struct{}

func (redirect) mediaTypes() []string { return nil }
func (redirect) write(*gin.Context)   {}

func (redirect) describe(r *huma.Response, _ huma.Registry) {
	r.Headers = map[string]*huma.Param{"Location": {Schema: text(), Description: "The next step or, after a failure, " + session.SignInPath + "?refused=REASON."}}
}

// documentSingleSignOn describes routes that package sso serves, and only if a provider is configured.
func (s *server) documentSingleSignOn() {
	step := func(name, path, summary string, params ...string) {
		rt := route{name: name, method: http.MethodGet, path: path, summary: summary, params: params, unversioned: true, public: true}
		s.document(rt, http.StatusSeeOther, nil, nil, reflect.TypeFor[redirect]())
	}
	step("startSingleSignOn", sso.StartPath, "Send a browser to the identity provider, if one is configured", "next")
	step("finishSingleSignOn", sso.CallbackPath, "Take a browser back from the provider, and give it the cookie", "code", "state")
}

func (s *server) sessionRoutes() {
	s.documentSingleSignOn()
	command(s, creating("issueLink", "/people/{id}/sign-in-links", "Make the secret of a link, /sign-in#SECRET, that signs a person in once").forAuditorsToo(),
		func(r *request, b NewLink) (commands.Answer, error) {
			return s.Commands.IssueLink(r.ctx, r.call, path[access.PersonID](r, "id"), b.Name)
		})

	// A link's secret is good for this route alone, so it is not admitted as the others are.
	signIn := changing("signIn", http.MethodPost, "/session", "Turn the bearer token, or a link's secret in its place, into a cookie")
	s.document(signIn, http.StatusNoContent, nil, nil, reflect.TypeFor[cookie]())
	s.engine.POST(Prefix+signIn.path, func(c *gin.Context) {
		if secret, err := s.signIn(c.Request); err != nil {
			refuse(c, err)
		} else {
			cookie(secret).write(c)
		}
	})

	signOut := changing("signOut", http.MethodDelete, "/session", "Forget the cookie, and end its session. A person's own token is not revoked")
	signOut.harmless = true
	s.document(signOut, http.StatusNoContent, nil, nil, reflect.TypeFor[cookie]())
	handle(s, signOut, http.StatusNoContent, func(r *request) (_ cookie, err error) {
		if r.by.Purpose == access.Session {
			_, err = s.Commands.RevokeToken(r.ctx, commands.Call{By: r.by}, r.by.Token)
		}
		return "", err
	})
}

// signIn counts an attempt against its address only if it fails, so nobody's failures keep out someone who has a good secret.
func (s *server) signIn(r *http.Request) (kept string, err error) {
	secret, err := session.Secret(r)
	if err == nil {
		_, err = ParseQuery(r)
	}
	if err == nil {
		kept, err = s.Commands.SignIn(r.Context(), secret)
	}
	if refusal, refused := errors.AsType[*fault.Error](err); refused && refusal.Kind != fault.Unavailable {
		return "", cmp.Or(s.limits.failedSignIns.Allow(r), err)
	} else if err != nil {
		return "", err
	}
	return kept, s.limits.signIns.Allow(string(access.HashToken(secret)))
}
