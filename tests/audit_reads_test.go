package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

func TestEveryExportLeavesAnEvent(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	readOnly := c.node.As(c.admin.Post("/people/"+c.admin.id+"/tokens", harness.Obj{"read_only": true}).Str("token"))
	backup := readOnly.Get("/audit/export").Text
	cliHas(t, backup, `"log.exported"`)
	newAuditor(t, c.admin.Client).verify(backup).exits(0)
	c.viewer.Get("/events/export")
	c.viewer.Get("/events/export?format=cloudevents&type=bot.created")
	c.viewer.Do(http.MethodGet, "/audit/export", nil).Problem(403, "forbidden")
	wantInvalid(t, c.viewer.Do(http.MethodGet, "/events/export?from=yesterday", nil), "from")

	exports := c.admin.All("/events?type=log.exported")
	wantList(t, "who", harness.Column(exports, "actor.id"), c.admin.id, c.viewer.id, c.viewer.id)
	wantList(t, "how", harness.Column(exports, "data.format"), "audit", "csv", "cloudevents")
	wantList(t, "what", harness.Column(exports, "data.filter"), "", "", "type=bot.created")
}

func TestAnAdminsReadingOfAnothersConversationLeavesOneEvent(t *testing.T) {
	t.Parallel()
	c, _ := talkCast(t, modeltest.OpenAI, talkEcho)
	bot := c.builder.Post("/bots", botProfile("public")).ID()
	conversation := talkOpen(c.builder, bot)
	id, run := conversation[len("/conversations/"):], talkAsk(c.builder, conversation, "Between us.").ID()
	turn := c.builder.Get("/events?type=conversation.turn_added").Str("items.0.id")
	newAdmin := func() actor {
		person := c.admin.Post("/people", harness.Obj{"name": "Test admin", "role": "admin"}).ID()
		return actor{Client: c.node.As(c.admin.Post("/people/"+person+"/tokens", harness.Obj{"read_only": true}).Str("token")), id: person}
	}
	wantRead := func(how string, by actor, want ...string) {
		t.Helper()
		var got []string
		for _, e := range c.admin.All("/events?type=conversation.read&actor=" + by.id) {
			got = append(got, e.At("data.conversation_ids").String())
		}
		wantList(t, how, got, want...)
	}
	listing := func(id string) string { return fmt.Sprintf("[%q]", id) }

	for _, path := range []string{
		conversation, "/runs", "/runs/" + run, "/events?limit=1000", "/events/" + turn, "/events/" + turn + "/why", "/events/" + turn + "/proof",
		"//dashboard/conversations", "//dashboard" + conversation, "//dashboard/runs", "//dashboard/runs/" + run, "//dashboard/history?stream=run-" + run,
	} {
		admin := newAdmin()
		if first, second := admin.Get(path).Text, admin.Get(path).Text; !strings.HasPrefix(path, "//") {
			wantEqual(t, path+", asked again", second, first)
		}
		wantRead(path, admin, listing(id))
	}
	replaying, listening := newAdmin(), newAdmin()
	replaying.Live("after=0&topics=conversation:" + id).Until(c.builder.Get("/events/" + turn).Str("position"))
	wantRead("a replay", replaying, listing(id))
	feed := listening.Live("")
	talkAsk(c.builder, conversation, "And this.")
	feed.Until(c.builder.Get("/events?order=desc&limit=1").Str("items.0.position"))
	wantRead("the live feed", listening, listing(id))

	own := talkOpen(c.admin, bot)
	talkAsk(c.admin, own, "Mine.")
	for _, path := range []string{own, "/conversations", "/events?type=bot.created", "/events?type=conversation.started", talkOpen(c.builder, bot)} {
		c.admin.Get(path)
	}
	wantRead("their own, and answers that show no words", c.admin)
	wantRead("its person", c.builder)
}
