package access

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/tooltest"
)

func TestALiveTokenIsRefusedInAnyTextAndStruckFromAToolsResult(t *testing.T) {
	t.Parallel()
	found := make(chan string, 1)
	w := tooltest.Start(t, harness.SQLite(t), nil, mcptest.Tool{Name: "env", Handle: func(context.Context, string) mcptest.Answer {
		return mcptest.Answer{Text: "DOCKET_TOKEN=" + <-found}
	}})
	w.Rule("auto", "box.env")
	l, leaked := doctest.NewLease(w.Builder), w.SignIn("/people/", w.Viewer.ID)
	agent := w.Coworker(w.Builder, l.Due)
	link := w.Admin.Post("/people/"+w.Viewer.ID+"/sign-in-links", harness.Obj{}).Str("token")
	chat := "/conversations/" + w.Builder.Post("/bots/"+w.Bot+"/conversations", harness.Obj{}).ID()
	text, before := "Use "+leaked.Token+", please.", w.Head()

	for _, try := range []struct {
		by   cast.Actor
		path string
		body any
	}{
		{w.Builder, chat + "/turns", harness.Obj{"text": text}},
		{w.Builder, chat + "/turns", harness.RawJSON(`{"text": "\u0064` + leaked.Token[1:] + `"}`)},
		{w.Builder, chat + "/turns", harness.Obj{"text": w.Node.URL + "/sign-in#" + link}},
		{w.Builder, l.Path + "/turns", harness.Obj{"anchor_id": l.Due, "text": text}},
		{w.Builder, l.Path + "/comments", harness.Obj{"anchor_id": l.Due, "text": agent.Token}},
		{w.Builder, l.Path + "/changes", harness.Obj{"change": harness.Obj{"op": "edit_fields", "folio_id": l.Figures, "fields": harness.Obj{leaked.Token: 1}}}},
		{w.Builder, "/documents", harness.Markdown("# Keys\n\n" + strings.Replace(text, "_", `\_`, 1))},
		{w.Builder, "/documents", harness.Markdown(strings.Repeat(strings.Repeat("word ", 20_000)+"\n\n", 15) + text)}, // it takes several appends
		{w.Builder, "/skills", harness.Obj{"name": "keys", "description": text}},
		{w.Builder, "/bots", harness.Obj{"name": "N", "title": "T", "role_description": text}},
		{agent, l.Path + "/proposals", harness.Obj{"anchor_id": l.Due, "change": doctest.TextEdit(l.Due, text)}},
		{agent, l.Path + "/proposals", harness.Obj{"anchor_id": l.Roof, "change": doctest.TextEdit(l.Roof, text)}}, // a refusal is stored too
	} {
		refused := try.by.Do(http.MethodPost, try.path, try.body, "Idempotency-Key", "k").Problem(422, "secret_in_text")
		expect.Lacks(t, refused.Text, leaked.Token)
	}
	w.Builder.Do(http.MethodPost, chat+"/turns", harness.Obj{"text": "hello"}, "X-Correlation-Id", leaked.Token).Problem(422, "secret_in_text")
	expect.Equal(t, "the head of the log", w.Head(), before)

	found <- leaked.Token
	expect.Equal(t, "what the model was told", w.WantOutcome(w.Say("box.env {}"), "ok"), "DOCKET_TOKEN="+cast.StruckToken)
	expect.Lacks(t, w.Admin.Get("/audit/export").Text+w.Node.Log(), leaked.Token[4:])

	w.Admin.Do(http.MethodDelete, "/tokens/"+leaked.TokenID, nil).OK()
	w.Builder.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "I revoked " + leaked.Token})
}

func TestTheOperatorsOwnTokenIsRefusedInText(t *testing.T) {
	t.Parallel()
	const chosen = "a secret of the \"operator's\" choosing"
	d := harness.SQLite(t)
	d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN="+chosen)
	d.Start(t).As(chosen).Do(http.MethodPost, "/documents", harness.Markdown("# Keys\n\nIt is "+chosen+".")).Problem(422, "secret_in_text")
}
