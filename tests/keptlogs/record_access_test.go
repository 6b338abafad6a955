//go:build record

package keptlogs

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"docket/tests/harness"
	"docket/tests/npmtest"
)

func (s *studio) people() {
	leaver := s.Admin.Post("/people", harness.Obj{"name": "Test leaver", "email": "leaver@example.com", "role": "admin"}).ID()
	path := "/people/" + leaver
	s.Admin.Post(path+"/tokens", harness.Obj{"name": "Reports", "read_only": true, "expires_at": time.Now().Add(2 * time.Second)})
	s.Admin.Post(path+"/disable", nil)
	s.Admin.Post(path+"/enable", nil)
	s.Admin.Do(http.MethodDelete, "/tokens/"+s.SignIn("/people/", leaver).TokenID, nil).OK()
	s.Node.As(s.Admin.Post("/people/"+s.Owner.ID+"/sign-in-links", harness.Obj{"name": "Laptop"}).Str("token")).Post("/session", nil)

	workspace := s.Admin.Post("/workspaces", harness.Obj{"name": "Archive", "guide": "Change nothing."}).ID()
	s.Admin.Do(http.MethodPatch, "/workspaces/"+workspace, harness.Obj{"name": "Archives <é> & co"}).OK()
	s.Admin.Do(http.MethodPut, "/workspaces/"+workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	project := s.Admin.Post("/projects", harness.Obj{"workspace_id": workspace, "name": "Suppliers", "guide": "We are the customer."}).ID()
	for _, key := range []string{"rename", "rename-again"} { // the second has nothing to do
		s.Admin.Do(http.MethodPatch, "/projects/"+project, harness.Obj{"name": "Past suppliers"}, "Idempotency-Key", key).OK()
	}
}

func (s *studio) signOn() {
	issuer, admit := npmtest.OpenIDProvider(s.t)
	admit(s.Node.URL + "/sso/callback")
	s.Node.Stop()
	s.reopen(harness.Obj{"oidc": harness.Obj{"issuer": issuer, "client_id": "docket", "client_secret": "DOCKET_SECRET_OIDC"}}, "--public-url", s.Node.URL)
	invited := s.Admin.Post("/people", harness.Obj{"name": "Test invited", "email": "invited@example.com"}).ID()

	jar, _ := cookiejar.New(nil)
	visitor, at := &http.Client{Jar: jar}, s.Node.URL+"/sso/start"
	visit := func(method string, form url.Values) {
		request, _ := http.NewRequestWithContext(s.t.Context(), method, at, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := visitor.Do(request)
		if err != nil {
			s.t.Fatal(err)
		}
		_ = response.Body.Close()
		at = response.Request.URL.String()
	}
	visit(http.MethodGet, nil)
	visit(http.MethodPost, url.Values{"prompt": {"login"}, "login": {"invited@example.com"}, "password": {"any"}})
	visit(http.MethodPost, url.Values{"prompt": {"consent"}})
	s.Admin.Do(http.MethodPut, "/people/"+invited+"/email", harness.Obj{"email": "moved@example.com"}).OK()
}

func (s *studio) subscriptions() {
	terms := harness.Obj{"url": s.hook.URL, "types": []string{"proposal.accepted", "job.*"}, "secret": "DOCKET_SECRET_HOOK"}
	s.Admin.Do(http.MethodDelete, "/subscriptions/"+s.Admin.Post("/subscriptions", terms).ID(), nil).OK()
	s.Admin.Post("/subscriptions", terms)
}
