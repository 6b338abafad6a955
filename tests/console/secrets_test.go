package console

import (
	"net/http"
	"testing"

	"docket/tests/browser"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
	"docket/tests/webhooktest"
)

func TestInChromiumANewAdminGetsFromNoModelToAFirstAnswer(t *testing.T) {
	t.Parallel()
	const key = "a-key-for-tests"
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			return modeltest.Reply{Status: http.StatusUnauthorized, Text: "Wrong key. " + hostile}
		case len(r.Tools) == 1 && r.Last().Role != "tool":
			return modeltest.Use(r.Tools[0], harness.Obj{"word": "OK"})
		}
		return runtest.Echo(r)
	})
	admin := harness.SQLite(t).Start(t).Admin()
	tab := browser.SignIn(admin, "/")
	tab.Look("first-run")
	tab.Click("#no-model a", "Connect a model")
	tab.Fill("#new-model [name=name]", "local")
	tab.Fill("#new-model [name=url]", model.OpenAIURL())
	tab.Fill("#new-model [name=model]", "scripted")
	tab.Fill("#new-model [data-key]", "a-mistyped-key")
	tab.Click("button", "Add the model")
	tab.Click("#model-local button", "Try it")
	tab.See("#model-local .problem", "401")
	wantInert(t, tab)

	tab.Click("#model-local summary", "Edit it")
	tab.Fill("#model-local [data-key]", key)
	tab.Click("#model-local button", "Save the model")
	tab.See("#model-local details .done", "Saved")
	tab.Click("#model-local button", "Try it")
	tab.See("#model-local .done", "It works")
	tab.Fill("#tier-cheap select", "local")
	tab.Click("#tier-cheap button")
	tab.See("#tier-cheap .done", "Saved")
	tab.Look("models-set")
	expect.Equal(t, "the tier was chosen", admin.Get("/tiers").At("items.0.chosen").String(), "true")
	expect.Equal(t, "where the key may go", admin.Get("/secrets").Str("items.0.hosts.0")+"/v1", model.OpenAIURL())

	tab.Go("/dashboard/bots/general-assistant")
	tab.Click("button", "Start a conversation")
	tab.Fill("textarea", "hello")
	tab.Click("button", "Send")
	tab.See("main", "Heard: hello")
	expect.Lacks(t, admin.Get("/audit/export").Text, key)
}

func TestInChromiumAnAdminStoresASecretAndRotatesAKey(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
	receiver := webhooktest.NewReceiver(t, d, 204)
	admin := d.Start(t).Admin()
	webhooktest.SubscribeToBots(admin, receiver)
	tab := browser.SignIn(admin, "/dashboard/settings/secrets")
	tab.Fill("#new-secret [name=name]", "hook")
	tab.Fill("#new-secret [name=value]", webhooktest.SigningSecret)
	tab.Fill("#new-secret [name=hosts]", receiver.URL+", example.com")
	tab.Click("button", "Store the secret")
	tab.See("#secret-hook", receiver.URL+", example.com")
	tab.Wait(`document.querySelector("#new-secret [name=value]").value == ""`)
	tab.Look("secrets")

	tab.Click(".tabs a", "Deliveries")
	tab.Click("summary", "Rotate its key")
	tab.Fill(".rotate [name=secret]", "hook")
	tab.Click("button", "Rotate the key")
	tab.See(".signing", "also with DOCKET_SECRET_HOOK")
	tab.Look("rotation")

	tab.Click(".tabs a", "Secrets")
	tab.Click("#secret-hook button", "Remove")
	tab.See(".empty", "No secrets yet")
}
