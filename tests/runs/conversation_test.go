package runs

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestATurnWithNoModelIsRefusedWithTheSettingToMake(t *testing.T) {
	t.Parallel()
	by := cast.Actor{Client: harness.SQLite(t).Start(t).Admin()}
	l := doctest.NewLease(by)
	for path, turn := range map[string]harness.Obj{runtest.Open(by, "general-assistant"): {"text": "Hello."}, l.Path: {"text": "Hello.", "anchor_id": l.Due}} {
		expect.InOrder(t, "the refusal", by.Do(http.MethodPost, path+"/turns", turn).Problem(409, "no_model").Str("detail"), "DOCKET_MODEL_URL")
	}
	expect.Equal(t, "runs", len(by.All("/runs")), 0)
}

func TestAConversationAndItsWordsReachOnlyItsPersonAndAdmins(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, runtest.Echo)
	conversation := runtest.Open(c.Builder, "general-assistant")
	own := c.Builder.Live("topics=conversation:" + strings.TrimPrefix(conversation, "/conversations/"))
	admins, owners, unrelated := c.Admin.Live(""), c.Owner.Live(""), c.Builder.Live("topics=roster")
	run := runtest.Ask(c.Builder, conversation, "A private matter.")
	c.Builder.Post("/bots", cast.BotProfile("public"))

	expect.Equal(t, "the person's words", runtest.Words(t, own, "model.answered"), "Heard: A private matter.")
	expect.Equal(t, "an admin's", runtest.Words(t, admins, "model.answered"), "Heard: A private matter.")
	expect.Equal(t, "a colleague's", runtest.Words(t, owners, "bot.created"), "")
	expect.Equal(t, "another topic's", runtest.Words(t, unrelated, "bot.created"), "")

	for _, other := range []cast.Actor{c.Owner, c.Viewer, c.Outsider} {
		other.Do(http.MethodGet, conversation, nil).Problem(404, "not_found")
		other.Do(http.MethodGet, "/runs/"+run.ID(), nil).Problem(404, "not_found")
		other.Do(http.MethodPost, conversation+"/turns", harness.Obj{"text": "Hello."}).Problem(404, "not_found")
		expect.Equal(t, "listed", len(other.All("/conversations"))+len(other.All("/runs")), 0)
		expect.Equal(t, "in the log", strings.Contains(other.Get("/events?limit=1000").Text, "private matter"), false)
	}
	expect.Equal(t, "an admin reads", c.Admin.Get(conversation).Str("items.0.output"), "Heard: A private matter.")
	expect.Equal(t, "an admin speaks", c.Admin.Do(http.MethodPost, conversation+"/turns", harness.Obj{"text": "Hello."}).Status, 403)
}

func TestTurnsAreAnsweredInOrderAndEachHearsThoseBefore(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		script, asked, release := runtest.Held(modeltest.Say("Done."))
		model := modeltest.Start(t, script)
		d.UseModel(model.OpenAIURL())
		by := cast.Actor{Client: d.Start(t).Admin()}
		conversation := runtest.Open(by, "general-assistant")
		runtest.Send(by, conversation, "Wait.")
		<-asked
		second, third := runtest.Send(by, conversation, "Two."), runtest.Send(by, conversation, "Three.")
		runtest.Ask(by, runtest.Open(by, "general-assistant"), "Another conversation is not held up.")
		expect.Equal(t, "the second turn", by.Get("/runs/"+second).Str("state"), "queued")

		close(release)
		runtest.Answered(by, third)
		expect.List(t, "what the model heard", runtest.Texts(runtest.LastRequest(model)), "Wait.", "Done.", "Two.", "Heard: Two.", "Three.")
		expect.List(t, "the transcript", harness.Column(by.Get(conversation).List("items"), "output"), "Done.", "Heard: Two.", "Heard: Three.")
	})
}

func TestATierChoosesTheModelAndALongTranscriptIsCutToItsWindow(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return modeltest.Say("Noted.") })
	by := cast.Actor{Client: harness.Configure(t, harness.SQLite(t), harness.Obj{
		"models": harness.Obj{
			"small": harness.Obj{"url": model.OpenAIURL(), "model": "small-1", "context_tokens": 1150},
			"usual": harness.Obj{"provider": "anthropic", "url": model.AnthropicURL(), "model": "usual-1"},
		},
		"tiers": harness.Obj{"cheap": "small", "mid": "usual"},
	}).Start(t).Admin()}
	conversations := map[string]string{}
	for tier, want := range map[string]string{"cheap": "small-1", "mid": "usual-1", "powerful": "usual-1"} {
		profile := cast.BotProfile("private")
		profile["tier"] = tier
		conversations[tier] = runtest.Open(by, by.Post("/bots", profile).ID())
		runtest.Ask(by, conversations[tier], "Hello.")
		expect.Equal(t, tier, runtest.LastRequest(model).Model, want)
	}

	for i := range 4 {
		runtest.Ask(by, conversations["cheap"], fmt.Sprintf("Part %d. %s", i, strings.Repeat("word ", 240)))
	}
	last := runtest.LastRequest(model)
	expect.Equal(t, "messages", len(last.Messages), 3)
	expect.InOrder(t, "the cut transcript", strings.Join(runtest.Texts(last), "\n"), "3 earlier turns are left out", "Part 2.", "Noted.", "Part 3.")
	expect.Equal(t, "the instruction", beforeReach(last.System), "Finds sources.")
	expect.Equal(t, "turns kept on record", len(by.Get(conversations["cheap"]).List("items")), 5)
}

func TestABusyModelIsAskedAgainAndARefusalFailsOnlyThatTurn(t *testing.T) {
	runtest.InBothFormats(t, func(t *testing.T, format string) {
		var calls atomic.Int32
		c, _ := runtest.NewCast(t, format, func(r modeltest.Request) modeltest.Reply {
			switch calls.Add(1) {
			case 1:
				return modeltest.Reply{Status: http.StatusTooManyRequests, RetryAfter: "1"}
			case 3:
				return modeltest.Reply{Status: http.StatusUnauthorized, Text: "That key is wrong."}
			}
			return runtest.Echo(r)
		})
		conversation := runtest.Open(c.Builder, "general-assistant")
		expect.Equal(t, "after the retry", runtest.Ask(c.Builder, conversation, "One.").Str("output"), "Heard: One.")
		failed := runtest.Settled(c.Builder, runtest.Send(c.Builder, conversation, "Two."))
		expect.Equal(t, "the failure", failed.Str("error_code"), "model_error")
		expect.InOrder(t, "its reason", failed.Str("error"), "That key is wrong.")
		expect.InOrder(t, "the next turn", runtest.Ask(c.Builder, conversation, "Three.").Str("output"), "Three.")
	})
}

func TestTheModelReceivesTheInstructionThatTheProfileShows(t *testing.T) {
	t.Parallel()
	c, model := runtest.NewCast(t, modeltest.OpenAI, runtest.Echo)
	received := func(bot string) string {
		runtest.Ask(c.Builder, runtest.Open(c.Builder, bot), "Hello.")
		system := beforeReach(runtest.LastRequest(model).System)
		instruction, _, _ := strings.Cut(system, "\n\n# Skill: ")
		expect.Equal(t, "the instruction of "+bot, instruction, c.Builder.Get("/bots/"+bot).Str("instruction"))
		return system
	}
	duplicate := func(bot string) string { return c.Builder.Post("/bots/"+bot+"/duplicate", harness.Obj{}).ID() }

	bot := c.Builder.Post("/bots", cast.BotProfile("private")).ID()
	expect.Equal(t, "as made", received(bot), "Finds sources.")
	expect.Equal(t, "duplicated", received(duplicate(bot)), "Finds sources.")
	copied := duplicate("general-assistant")
	expect.InOrder(t, "the package's", received("general-assistant"), received(copied), "# Skill: bot-creator", "one question at a time")
	for _, id := range []string{bot, copied} {
		c.Builder.Do(http.MethodPatch, "/bots/"+id, harness.Obj{"role_description": "Checks sources."}).OK()
		expect.Equal(t, "edited", received(id), "Checks sources.")
	}
}

func TestARunKeepsItsPinnedInstructionWhileTheProfileIsEdited(t *testing.T) {
	t.Parallel()
	script, asked, release := runtest.Held(modeltest.Use("no_such_tool", nil))
	c, model := runtest.NewCast(t, modeltest.OpenAI, script)
	digest := func(instruction string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(instruction))) }
	bot := c.Builder.Post("/bots", cast.BotProfile("private")).ID()
	conversation := runtest.Open(c.Builder, bot)
	run := runtest.Send(c.Builder, conversation, "Wait.")
	<-asked
	c.Builder.Do(http.MethodPatch, "/bots/"+bot, harness.Obj{"role_description": "Checks sources."}).OK()
	close(release)

	expect.Equal(t, "the run's digest", runtest.Answered(c.Builder, run).Str("instruction_digest"), digest("Finds sources."))
	expect.Equal(t, "its second call", beforeReach(runtest.LastRequest(model).System), "Finds sources.")
	expect.Equal(t, "the next run's", runtest.Ask(c.Builder, conversation, "Again.").Str("instruction_digest"), digest("Checks sources."))
	expect.List(t, "each call's", harness.Column(c.Builder.All("/events?type=model.called"), "data.instruction_digest"),
		digest("Finds sources."), digest("Finds sources."), digest("Checks sources."))
}

func TestARemoteCoworkerIsToldNoInstructionAndItsCallsAreGated(t *testing.T) {
	t.Parallel()
	var l atomic.Pointer[doctest.Lease]
	remote := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "tool" {
			return modeltest.Say("Done.")
		}
		return modeltest.Reply{Calls: slices.Concat(
			modeltest.Use("list_bots", nil).Calls,
			modeltest.Use("file_proposal", harness.Obj{"change": doctest.TextEdit(l.Load().Roof, "Nobody mends it.")}).Calls,
			modeltest.Use("file_proposal", harness.Obj{"change": doctest.TextEdit(l.Load().Due, "Rent is due at once.")}).Calls,
		)}
	})
	by := cast.Actor{Client: harness.SQLite(t).Start(t, "--allow-host", harness.HostOf(t, remote.AGUIURL())).Admin()}
	l.Store(new(doctest.NewLease(by)))
	bot := cast.NewRemoteBot(by, remote.AGUIURL())
	outcomes := func() []string {
		return harness.Column(runtest.Steps(runtest.Ask(by, runtest.Open(by, bot), "Go."), "tool.returned"), "outcome")
	}
	expect.List(t, "granted nothing", outcomes(), "not_granted", "not_granted", "not_granted")
	by.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": l.Load().Rent})
	expect.List(t, "granted a module", outcomes(), "not_granted", "out_of_scope", "ok")
	for _, r := range remote.Requests() {
		expect.Equal(t, "told of its role", r.System != "" || strings.Contains(string(r.Raw), "Finds sources."), false)
	}
}

func TestARemoteCoworkerIsNotReachedAtAnUnallowedAddressEvenByRedirect(t *testing.T) {
	t.Parallel()
	hidden := modeltest.Start(t, runtest.Echo)
	var redirected atomic.Bool
	allowed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		redirected.Store(true)
		http.Redirect(w, r, hidden.AGUIURL(), http.StatusTemporaryRedirect)
	}))
	t.Cleanup(allowed.Close)
	by := cast.Actor{Client: harness.SQLite(t).Start(t, "--allow-host", harness.HostOf(t, allowed.URL)).Admin()}
	for _, endpoint := range []string{hidden.AGUIURL(), allowed.URL} {
		run := runtest.Settled(by, runtest.Send(by, runtest.Open(by, cast.NewRemoteBot(by, endpoint)), "Hello."))
		expect.Equal(t, "the run", run.Str("state"), "failed")
		expect.InOrder(t, "its error", run.Str("error"), "--allow-host "+harness.HostOf(t, hidden.AGUIURL()))
	}
	expect.Equal(t, "the allowed server was reached", redirected.Load(), true)
	expect.Equal(t, "requests to the other", len(hidden.Requests()), 0)
}

// beforeReach returns the part of what a model was told that is its coworker's own.
func beforeReach(system string) string {
	own, _, _ := strings.Cut(system, "\n\n# What you can reach")
	return own
}
