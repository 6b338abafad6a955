package secrets

import (
	"net/http"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

// saying passes a trial, and otherwise always says the same.
func saying(text string) func(modeltest.Request) modeltest.Reply {
	return func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Header.Get("Authorization") == "Bearer revoked-key":
			return modeltest.Reply{Status: http.StatusUnauthorized, Text: "revoked-key is no key, and nor is " + marker}
		case len(r.Tools) == 1 && r.Last().Role != "tool":
			return modeltest.Use(r.Tools[0], harness.Obj{"word": "OK"})
		}
		return modeltest.Say(text)
	}
}

func TestAModelThatAnAdminSetsAnswersAtOnceOnEveryNode(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		local, hosted := modeltest.Start(t, saying("local")), modeltest.Start(t, saying("hosted"))
		c := cast.New(t, d)
		other := second(t, d, c.Admin.Client)
		u := clitest.User{T: t, URL: other.URL, Token: other.Token}
		conversation := runtest.Open(c.Builder, c.Builder.Post("/bots", cast.BotProfile("private")).ID())
		answer := func() harness.Reply {
			return runtest.Settled(c.Builder, runtest.Send(c.Builder, conversation, "hello"))
		}
		refusal := c.Builder.Do(http.MethodPost, conversation+"/turns", harness.Obj{"text": "hello"})
		expect.Contains(t, refusal.Problem(409, "no_model").Text, "docket model set")

		u.Run("model", "set", "local", "--address", local.OpenAIURL(), "--model", "small")
		expect.Equal(t, "the first model", answer().Str("output"), "local")
		store(other, "hosted", marker, harness.HostOf(t, hosted.OpenAIURL())).OK()
		u.Run("model", "set", "hosted", "--address", hosted.OpenAIURL(), "--model", "large", "--secret", "hosted")
		expect.Contains(t, u.Run("model", "try", "hosted"), "large answered, with a tool call")
		expect.Equal(t, "beside a second", answer().Str("output"), "local")

		u.Run("model", "tier", "mid", "hosted")
		expect.Equal(t, "once that is chosen", answer().Str("output"), "hosted")
		expect.Equal(t, "its key", runtest.LastRequest(hosted).Header.Get("Authorization"), "Bearer "+marker)
		expect.Contains(t, d.Doctor(t), "ok model hosted large answered", "ok model local small answered")
		expect.Contains(t, u.Fails("model", "remove", "hosted"), "model_in_use")
		expect.Contains(t, u.Fails("model", "set", "hosted", "--address", local.OpenAIURL(), "--model", "large", "--secret", "hosted"), "may not be sent to")

		store(other, "spare", marker, "example.com").OK()
		store(other, "hosted", "revoked-key", "127.0.0.1").OK()
		for _, failure := range []string{answer().Str("error"), u.Fails("model", "try", "hosted")} {
			expect.Contains(t, failure, "401")
			expect.Lacks(t, failure, "revoked-key", marker)
		}
		u.Run("model", "tier", "mid")
		u.Run("model", "remove", "hosted")
		expect.Equal(t, "by default again", answer().Str("output"), "local")
	})
}

func TestAdminsModelsCombineWithTheOperators(t *testing.T) {
	t.Parallel()
	d, server := harness.SQLite(t), modeltest.Start(t, saying("fine"))
	d.UseModel(server.OpenAIURL())
	node := d.Start(t)
	admin := node.Admin()
	store(admin, "hosted", marker, "127.0.0.1").OK()
	node.Stop()
	harness.Configure(t, d, harness.Obj{
		"models": harness.Obj{"filed": harness.Obj{"url": server.OpenAIURL() + "?key=hunter2", "model": "m", "key": "hosted"}}, "tiers": harness.Obj{"cheap": "filed"},
	})
	admin = admin.On(d.Start(t))
	wantTiers := func(want ...string) {
		t.Helper()
		expect.List(t, "cheap, mid and powerful", harness.Column(admin.All("/tiers"), "model"), want...)
	}
	put := func(path string, body harness.Obj) harness.Reply { return admin.Do(http.MethodPut, path, body) }
	own := harness.Obj{"url": server.OpenAIURL(), "model": "m"}

	put("/models/own", own).OK()
	wantTiers("filed", "default", "default")
	put("/tiers/mid", harness.Obj{"model": "own"}).OK()
	wantTiers("filed", "own", "own")
	put("/tiers/cheap", harness.Obj{"model": "default"}).OK()
	wantTiers("default", "own", "own")
	put("/tiers/cheap", harness.Obj{}).OK()
	wantTiers("filed", "own", "own")

	put("/models/filed", own).Problem(403, "protected")
	admin.Do(http.MethodDelete, "/models/default", nil).Problem(403, "protected")
	expect.Invalid(t, put("/tiers/fast", harness.Obj{}), "tier")
	expect.Invalid(t, put("/tiers/mid", harness.Obj{"model": "absent"}), "model")
	expect.Invalid(t, put("/models/own", harness.Obj{"url": server.OpenAIURL() + "?key=hunter2", "model": "m"}), "url")
	expect.Invalid(t, put("/models/own", harness.Obj{"provider": "other", "context_tokens": -1}), "model", "provider", "url", "context_tokens")
	expect.List(t, "sources", harness.Column(admin.All("/models"), "source"), "environment", "file", "admin")
	expect.Lacks(t, admin.Get("/models").Text+admin.Get("//dashboard/settings/models").Text, "hunter2")
	expect.Contains(t, admin.Post("/models/filed/try", nil).Text, `"ok":true`)
	expect.Equal(t, "the stored key of the file's model", runtest.LastRequest(server).Header.Get("Authorization"), "Bearer "+marker)
}
