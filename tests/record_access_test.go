//go:build record

package tests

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
	leaver := s.admin.Post("/people", harness.Obj{"name": "Test leaver", "email": "leaver@example.com", "role": "admin"}).ID()
	path := "/people/" + leaver
	s.admin.Post(path+"/tokens", harness.Obj{"name": "Reports", "read_only": true, "expires_at": time.Now().Add(2 * time.Second)})
	s.admin.Post(path+"/disable", nil)
	s.admin.Post(path+"/enable", nil)
	s.admin.Do(http.MethodDelete, "/tokens/"+s.signIn("/people/", leaver).tokenID, nil).OK()
	s.node.As(s.admin.Post("/people/"+s.owner.id+"/sign-in-links", harness.Obj{"name": "Laptop"}).Str("token")).Post("/session", nil)

	workspace := s.admin.Post("/workspaces", harness.Obj{"name": "Archive", "guide": "Change nothing."}).ID()
	s.admin.Do(http.MethodPatch, "/workspaces/"+workspace, harness.Obj{"name": "Archives <é> & co"}).OK()
	s.admin.Do(http.MethodPut, "/workspaces/"+workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	project := s.admin.Post("/projects", harness.Obj{"workspace_id": workspace, "name": "Suppliers", "guide": "We are the customer."}).ID()
	for _, key := range []string{"rename", "rename-again"} { // the second has nothing to do
		s.admin.Do(http.MethodPatch, "/projects/"+project, harness.Obj{"name": "Past suppliers"}, "Idempotency-Key", key).OK()
	}
}

func (s *studio) signOn() {
	issuer, admit := npmtest.OpenIDProvider(s.t)
	admit(s.node.URL + "/sso/callback")
	s.node.Stop()
	s.reopen(harness.Obj{"oidc": harness.Obj{"issuer": issuer, "client_id": "docket", "client_secret": "DOCKET_SECRET_OIDC"}}, "--public-url", s.node.URL)
	invited := s.admin.Post("/people", harness.Obj{"name": "Test invited", "email": "invited@example.com"}).ID()

	jar, _ := cookiejar.New(nil)
	visitor, at := &http.Client{Jar: jar}, s.node.URL+"/sso/start"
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
	s.admin.Do(http.MethodPut, "/people/"+invited+"/email", harness.Obj{"email": "moved@example.com"}).OK()
}

func (s *studio) subscriptions() {
	terms := harness.Obj{"url": s.hook.URL, "types": []string{"proposal.accepted", "job.*"}, "secret": "DOCKET_SECRET_HOOK"}
	s.admin.Do(http.MethodDelete, "/subscriptions/"+s.admin.Post("/subscriptions", terms).ID(), nil).OK()
	s.admin.Post("/subscriptions", terms)
}
