package erasure

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/erasetest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/runtest"
	"docket/tests/webhooktest"
)

func TestAPreviewNamesTheCopiesAndTheyCanGoToo(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	receiver := webhooktest.NewReceiver(t, d, 200)
	d.Env = append(d.Env, "DOCKET_SECRET_HOOK="+webhooktest.SigningSecret)
	s := newSite(t, d)
	hook := s.Admin.Post("/subscriptions", obj{"url": receiver.URL, "types": []string{"folio.*", "conversation.*"}, "secret": "DOCKET_SECRET_HOOK"}).ID()
	s.Admin.Post("/subscriptions", obj{"url": receiver.URL, "types": []string{"job.*"}, "secret": "DOCKET_SECRET_HOOK"})
	unrelated, kept := s.chat("general-assistant", bystander), s.Admin.Get("/audit/checkpoint").Text
	copiesOf := func(by cast.Actor, stream string) (copies []string) {
		for _, c := range by.Get("/erasures/preview?stream=" + stream).List("copies") {
			copies = append(copies, strings.TrimSpace(c.Str("stream")+" "+c.Str("how")+" "+c.Str("url")))
		}
		return copies
	}

	// A document is read in a conversation.
	lease := doctest.NewLease(s.Builder)
	lease.Change(s.Builder, doctest.TextEdit(lease.Due, marker))
	reading := s.chat(s.Coworker(s.Builder, lease.Rent).ID, `call read_folio {"folio_id":"`+lease.Due+`"}`)
	expect.List(t, "a document's copies", copiesOf(s.Admin, streamOf(lease.Path)), streamOf(reading)+" read", "subscription-"+hook+" sent "+receiver.URL)
	order(s.Builder, streamOf(lease.Path), false).Problem(403, "forbidden")
	erasetest.Erase(s.Admin.Client, streamOf(lease.Path), true)

	// A run is saved as a case.
	release := buildtest.NewRelease(s.Builder, buildtest.EchoBundle("", 1, buildtest.SoundCases...)).Publish()
	run := runtest.RunWith(s.Builder, s.Builder.Post(release.Path+"/install", obj{}).ID(), obj{"text": marker})
	s.Builder.Post("/runs/"+run.ID()+"/case", obj{})
	source, _, _ := strings.Cut("conversation-"+run.ID(), "_")
	expect.List(t, "a conversation's copies", copiesOf(s.Builder, source), "buildout-"+release.Buildout+" saved", "subscription-"+hook+" sent")
	order(s.Builder, source, true).Problem(403, "forbidden")
	erasetest.Erase(s.Admin.Client, source, true)

	// An interview makes a coworker, which is duplicated.
	interview := s.chat("general-assistant")
	card := runtest.Send(s.Builder, interview, `call save_bot {"name":"Desk","title":"T","role_description":"`+marker+`"}`)
	runtest.Await(s.Builder, card, "waiting")
	cast.DecideOnly(s.Builder, "bot_card", "approve", "")
	made := runtest.Steps(runtest.Answered(s.Builder, card), "tool.returned")[0].Str("result.bot_id")
	twin := s.Builder.Post("/bots/"+made+"/duplicate", obj{"name": "Twin"}).ID()
	admin := clitest.User{T: t, URL: s.Admin.URL, Token: s.Admin.Token}
	expect.InOrder(t, "the preview", admin.Run("erasure", "preview", streamOf(interview)), streamOf(interview), "run-"+card, made+": drafted", twin+": duplicated", "out of Docket's reach")
	id := admin.Run("erasure", "order", streamOf(interview), "--copies", "--reason", "Asked.")
	expect.Contains(t, admin.Run("erasure", "show", strings.TrimSpace(id)), "done", twin)

	s.wantGone(kept)
	s.Builder.Get(unrelated)
	expect.Equal(t, "erasures that a member sees", len(s.Builder.All("/erasures")), 0)
}

func TestWhatCannotBeErasedIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := newSite(t, harness.SQLite(t))
	mine := streamOf(s.chat("general-assistant", marker))
	order(s.Owner, mine, false).Problem(404, "not_found")
	order(s.Admin, "conversation-none", false).Problem(404, "not_found")
	order(s.Admin, "workspace-"+s.Workspace, false).Problem(422, "invalid")
	order(s.Admin, "bot-goldie", false).Problem(403, "protected")
	order(s.Admin, "person-"+s.Admin.ID, false).Problem(403, "forbidden")
	s.Builder.Do(http.MethodPost, "/erasures", obj{"stream": mine}).Problem(422, "invalid")

	admin := clitest.User{T: t, URL: s.Admin.URL, Token: s.Admin.Token}
	for _, held := range []string{mine, "person-" + s.Builder.ID, "workspace-" + s.Workspace, "bot-general-assistant"} {
		hold := strings.TrimSpace(admin.Run("hold", "place", held, "--reason", "Matter 14"))
		expect.Lacks(t, order(s.Builder, mine, false).Problem(409, "on_hold").Text, "Matter")
		order(s.Admin, "person-"+s.Builder.ID, false).Problem(409, "on_hold")
		expect.Equal(t, "the preview's word", s.Builder.Get("/erasures/preview?stream="+mine).At("on_hold").String(), "true")
		expect.Contains(t, admin.Run("hold", "list"), held, "Matter 14")
		admin.Run("hold", "release", hold)
	}
	s.Builder.Post("/"+strings.Replace(mine, "-", "s/", 1)+"/archive", nil)
	first := s.Builder.Post("/erasures", obj{"stream": mine, "reason": "Mine."}, "Idempotency-Key", "once")
	erasetest.Await(s.Builder.Client, first.ID())
	expect.Equal(t, "a retry", s.Builder.Post("/erasures", obj{"stream": mine, "reason": "Mine."}, "Idempotency-Key", "once").ID(), first.ID())
}

func TestWhatALeaverHandedOverOutlivesThem(t *testing.T) {
	t.Parallel()
	s := newSite(t, harness.SQLite(t))
	bot, host := s.Builder.Post("/bots", cast.BotProfile("private")).ID(), s.Builder.Post("/hosts", obj{"name": "desk"}).ID()
	s.chat(bot, marker)
	kept := s.Admin.Get("/audit/checkpoint").Text
	s.Admin.Post("/people/"+s.Builder.ID+"/handover", obj{"to": s.Owner.ID})
	erasetest.Erase(s.Admin.Client, "person-"+s.Builder.ID, false)
	s.Owner.Get("/hosts/" + host)
	runtest.Ask(s.Owner, runtest.Open(s.Owner, bot), bystander)
	s.wantGone(kept)
	s.wantRebuiltAlike()
}

func TestTwoAdminsCannotEraseEachOther(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	admin := func() cast.Actor {
		return c.SignIn("/people/", c.Admin.Post("/people", obj{"name": "Test admin", "role": "admin"}).ID())
	}
	for range 10 {
		one, other, first := admin(), admin(), make(chan int)
		go func() { first <- order(one, "person-"+other.ID, false).Status }()
		if second := order(other, "person-"+one.ID, false).Status; <-first == http.StatusCreated && second == http.StatusCreated {
			t.Fatal("both were erased")
		}
	}
}

func TestTheServerStartsOnceItsFirstAdminIsErased(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	second := c.SignIn("/people/", c.Admin.Post("/people", obj{"name": "Test successor", "role": "admin"}).ID())
	erasetest.Erase(second.Client, "person-"+c.Admin.ID, false)
	c.Node.Stop()
	node := d.Start(t)
	second.On(node).Get("/people")
	c.Admin.On(node).Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
	node.Stop()
	const chosen = "a-token-that-the-operator-chose"
	d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN="+chosen)
	expect.Equal(t, "the operator's role", d.Start(t).As(chosen).Get("/me").Str("role"), "admin")
}

// Only a log that was kept has conversations that are days old.
func TestARetentionErasesOldConversationsThatAreNotHeld(t *testing.T) {
	t.Parallel()
	d, folder := runtest.WithModel(t, script), harness.Root("tests", "testdata", "logs", "first")
	logtest.Restore(t, d, harness.Read(t, folder+"/log.jsonl")).Exits(0)
	admin := cast.Actor{Client: d.Start(t, "--package", folder+"/package").Admin()}
	harness.AwaitReady(t, admin.Client)
	old := admin.All("/conversations")
	workspace, held := old[0].Str("workspace_id"), old[0].ID()
	for _, run := range admin.All("/runs") {
		admin.Do(http.MethodPost, "/runs/"+run.ID()+"/cancel", nil)
	}
	admin.Post("/holds", obj{"stream": "conversation-" + held, "reason": "Matter 14"})
	recent := admin.Post("/bots/general-assistant/conversations", obj{"workspace_id": workspace}).ID()
	user := clitest.User{T: t, URL: admin.URL, Token: admin.Token}
	user.Run("retention", "set", workspace, "1")
	expect.Equal(t, "the retention", strings.TrimSpace(user.Run("retention", "show", workspace)), "1")
	expect.Equal(t, "erasures while a restore holds all work", len(admin.All("/erasures")), 0)
	admin.Post("/work/resume", nil)
	left := func() []string { return harness.Column(admin.All("/conversations?workspace_id="+workspace), "id") }
	harness.Eventually(t, "the old conversations are gone", func() bool { return len(left()) <= 2 })
	expect.List(t, "what is left", left(), held, recent)
	expect.Equal(t, "the reason", admin.All("/erasures")[0].Str("reason"), "The workspace keeps conversations for 1 day.")
}
