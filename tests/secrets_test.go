package tests

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

const struckToken = "[Docket token removed]"

func TestALiveTokenIsRefusedInAnyTextAndStruckFromAToolsResult(t *testing.T) {
	t.Parallel()
	found := make(chan string, 1)
	w := workStart(t, harness.SQLite(t), nil, mcptest.Tool{Name: "env", Handle: func(context.Context, string) mcptest.Answer {
		return mcptest.Answer{Text: "DOCKET_TOKEN=" + <-found}
	}})
	w.rule("auto", "box.env")
	l, leaked := newLease(w.builder), w.signIn("/people/", w.viewer.id)
	agent := w.coworker(w.builder, l.due)
	link := w.admin.Post("/people/"+w.viewer.id+"/sign-in-links", harness.Obj{}).Str("token")
	chat := "/conversations/" + w.builder.Post("/bots/"+w.bot+"/conversations", harness.Obj{}).ID()
	text, before := "Use "+leaked.Token+", please.", w.head()

	for _, try := range []struct {
		by   actor
		path string
		body any
	}{
		{w.builder, chat + "/turns", harness.Obj{"text": text}},
		{w.builder, chat + "/turns", rawJSON(`{"text": "\u0064` + leaked.Token[1:] + `"}`)},
		{w.builder, chat + "/turns", harness.Obj{"text": w.node.URL + "/sign-in#" + link}},
		{w.builder, l.path + "/turns", harness.Obj{"anchor_id": l.due, "text": text}},
		{w.builder, l.path + "/comments", harness.Obj{"anchor_id": l.due, "text": agent.Token}},
		{w.builder, l.path + "/changes", harness.Obj{"change": harness.Obj{"op": "edit_fields", "folio_id": l.figures, "fields": harness.Obj{leaked.Token: 1}}}},
		{w.builder, "/documents", harness.Markdown("# Keys\n\n" + strings.Replace(text, "_", `\_`, 1))},
		{w.builder, "/documents", harness.Markdown(strings.Repeat(strings.Repeat("word ", 20_000)+"\n\n", 15) + text)}, // it takes several appends
		{w.builder, "/skills", harness.Obj{"name": "keys", "description": text}},
		{w.builder, "/bots", harness.Obj{"name": "N", "title": "T", "role_description": text}},
		{agent, l.path + "/proposals", harness.Obj{"anchor_id": l.due, "change": textEdit(l.due, text)}},
		{agent, l.path + "/proposals", harness.Obj{"anchor_id": l.roof, "change": textEdit(l.roof, text)}}, // a refusal is stored too
	} {
		refused := try.by.Do(http.MethodPost, try.path, try.body, "Idempotency-Key", "k").Problem(422, "secret_in_text")
		cliLacks(t, refused.Text, leaked.Token)
	}
	w.builder.Do(http.MethodPost, chat+"/turns", harness.Obj{"text": "hello"}, "X-Correlation-Id", leaked.Token).Problem(422, "secret_in_text")
	wantEqual(t, "the head of the log", w.head(), before)

	found <- leaked.Token
	wantEqual(t, "what the model was told", w.wantOutcome(w.say("box.env {}"), "ok"), "DOCKET_TOKEN="+struckToken)
	cliLacks(t, w.admin.Get("/audit/export").Text+w.node.Log(), leaked.Token[4:])

	w.admin.Do(http.MethodDelete, "/tokens/"+leaked.tokenID, nil).OK()
	w.builder.Post(l.path+"/comments", harness.Obj{"anchor_id": l.due, "text": "I revoked " + leaked.Token})
}

func TestTheOperatorsOwnTokenIsRefusedInText(t *testing.T) {
	t.Parallel()
	const chosen = "a secret of the \"operator's\" choosing"
	d := harness.SQLite(t)
	d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN="+chosen)
	d.Start(t).As(chosen).Do(http.MethodPost, "/documents", harness.Markdown("# Keys\n\nIt is "+chosen+".")).Problem(422, "secret_in_text")
}

func TestAHostStrikesATokenFromItsAgentsReport(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "serial")
	r.start()
	job := awaitJob(r.actor, r.submit(r.work, "pry", `receipt "found `+r.Token+`"; exit`, nil), "succeeded")
	cliHas(t, job.Text, "found "+struckToken)
	failed := awaitJob(r.actor, r.submit(r.work, "crash", `echo "bad token `+r.Token+`" >&2; exit 3`, nil), "failed")
	cliHas(t, failed.Text, "bad token "+struckToken)
}
