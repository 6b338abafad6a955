package history

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestEveryExportLeavesAnEvent(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	readOnly := c.Node.As(c.Admin.Post("/people/"+c.Admin.ID+"/tokens", harness.Obj{"read_only": true}).Str("token"))
	backup := readOnly.Get("/audit/export").Text
	expect.Contains(t, backup, `"log.exported"`)
	logtest.NewAuditor(t, c.Admin.Client).Verify(backup).Exits(0)
	c.Viewer.Get("/events/export")
	c.Viewer.Get("/events/export?format=cloudevents&type=bot.created")
	c.Viewer.Do(http.MethodGet, "/audit/export", nil).Problem(403, "forbidden")
	expect.Invalid(t, c.Viewer.Do(http.MethodGet, "/events/export?from=yesterday", nil), "from")

	exports := c.Admin.All("/events?type=log.exported")
	expect.List(t, "who", harness.Column(exports, "actor.id"), c.Admin.ID, c.Viewer.ID, c.Viewer.ID)
	expect.List(t, "how", harness.Column(exports, "data.format"), "audit", "csv", "cloudevents")
	expect.List(t, "what", harness.Column(exports, "data.filter"), "", "", "type=bot.created")
}

func TestAnAdminsReadingOfAnothersConversationLeavesOneEvent(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, runtest.Echo)
	bot := c.Builder.Post("/bots", cast.BotProfile("public")).ID()
	conversation := runtest.Open(c.Builder, bot)
	id, run := conversation[len("/conversations/"):], runtest.Ask(c.Builder, conversation, "Between us.").ID()
	turn := c.Builder.Get("/events?type=conversation.turn_added").Str("items.0.id")
	newAdmin := func() cast.Actor {
		person := c.Admin.Post("/people", harness.Obj{"name": "Test admin", "role": "admin"}).ID()
		return cast.Actor{Client: c.Node.As(c.Admin.Post("/people/"+person+"/tokens", harness.Obj{"read_only": true}).Str("token")), ID: person}
	}
	wantRead := func(how string, by cast.Actor, want ...string) {
		t.Helper()
		var got []string
		for _, e := range c.Admin.All("/events?type=conversation.read&actor=" + by.ID) {
			got = append(got, e.At("data.conversation_ids").String())
		}
		expect.List(t, how, got, want...)
	}
	listing := func(id string) string { return fmt.Sprintf("[%q]", id) }

	for _, path := range []string{
		conversation, "/runs", "/runs/" + run, "/events?limit=1000", "/events/" + turn, "/events/" + turn + "/why", "/events/" + turn + "/proof",
		"//dashboard/conversations", "//dashboard" + conversation, "//dashboard/runs", "//dashboard/runs/" + run, "//dashboard/history?stream=run-" + run,
	} {
		admin := newAdmin()
		if first, second := admin.Get(path).Text, admin.Get(path).Text; !strings.HasPrefix(path, "//") {
			expect.Equal(t, path+", asked again", second, first)
		}
		wantRead(path, admin, listing(id))
	}
	replaying, listening := newAdmin(), newAdmin()
	replaying.Live("after=0&topics=conversation:" + id).Until(c.Builder.Get("/events/" + turn).Str("position"))
	wantRead("a replay", replaying, listing(id))
	feed := listening.Live("")
	runtest.Ask(c.Builder, conversation, "And this.")
	feed.Until(c.Builder.Get("/events?order=desc&limit=1").Str("items.0.position"))
	wantRead("the live feed", listening, listing(id))

	own := runtest.Open(c.Admin, bot)
	runtest.Ask(c.Admin, own, "Mine.")
	for _, path := range []string{own, "/conversations", "/events?type=bot.created", "/events?type=conversation.started", runtest.Open(c.Builder, bot)} {
		c.Admin.Get(path)
	}
	wantRead("their own, and answers that show no words", c.Admin)
	wantRead("its person", c.Builder)
}
