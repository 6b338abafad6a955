//go:build record

package keptlogs

import (
	"net/http"

	"docket/tests/harness"
	"docket/tests/webhooktest"
)

// secrets leaves no model of an admin's behind, as its address would be dead when the log is restored.
func (s *studio) secrets() {
	put := func(path string, body harness.Obj) { s.Admin.Do(http.MethodPut, path, body).OK() }
	for _, name := range []string{"hook", "openai"} {
		put("/secrets/"+name, harness.Obj{"value": webhooktest.SigningSecret, "hosts": []string{s.hook.URL, "*.example.com"}})
	}
	put("/models/hosted", harness.Obj{
		"provider": "openai", "api": "responses", "url": "https://api.example.com/v1", "model": "large", "secret": "openai",
		"context_tokens": 100_000, "max_output_tokens": 8000, "reasoning_effort": "low",
	})
	put("/tiers/powerful", harness.Obj{"model": "hosted"})
	put("/tiers/powerful", harness.Obj{})
	s.Admin.Do(http.MethodDelete, "/models/hosted", nil).OK()
	s.Admin.Do(http.MethodDelete, "/secrets/openai", nil).OK()

	rotate := "/subscriptions/" + s.Admin.Post("/subscriptions", harness.Obj{"url": s.hook.URL, "types": []string{"job.*"}, "secret": "DOCKET_SECRET_HOOK"}).ID() + "/rotate"
	s.Admin.Post(rotate, harness.Obj{"secret": "hook"})
	s.Admin.Post(rotate, harness.Obj{"secret": "hook", "overlap_seconds": 0}) // or the list's answer would change a day later
}
