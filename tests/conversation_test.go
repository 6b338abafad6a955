package tests

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

// talkConfigured gives a deployment a configuration file.
func talkConfigured(t *testing.T, d *harness.Deployment, config harness.Obj) *harness.Deployment {
	t.Helper()
	path := filepath.Join(t.TempDir(), "docket.yaml")
	if err := os.WriteFile(path, []byte(harness.JSON{Value: config}.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	d.Flags = append(d.Flags, "--config", path)
	return d
}

// talkCast starts a node whose one model is a script, spoken in some format.
func talkCast(t *testing.T, format string, script func(modeltest.Request) modeltest.Reply) (*cast, *modeltest.Server) {
	t.Helper()
	d, model := harness.SQLite(t), modeltest.Start(t, script)
	if format == modeltest.OpenAI {
		d.Env = []string{"DOCKET_MODEL_URL=" + model.OpenAIURL(), "DOCKET_MODEL=scripted"}
	} else {
		talkConfigured(t, d, harness.Obj{"models": harness.Obj{"only": harness.Obj{"provider": format, "url": model.AnthropicURL(), "model": "scripted"}}})
	}
	return newCast(t, d), model
}

func talkInBothFormats(t *testing.T, test func(t *testing.T, format string)) {
	t.Parallel()
	for _, format := range []string{modeltest.OpenAI, modeltest.Anthropic} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(t, format)
		})
	}
}

func talkEcho(r modeltest.Request) modeltest.Reply { return modeltest.Say("Heard: " + r.Last().Text) }

// talkOpen starts a conversation, and returns its path.
func talkOpen(by actor, bot string) string {
	by.T.Helper()
	return "/conversations/" + by.Post("/bots/"+bot+"/conversations", harness.Obj{}).ID()
}

func talkSend(by actor, conversation, text string) (run string) {
	by.T.Helper()
	return by.Post(conversation+"/turns", harness.Obj{"text": text}).Str("run_id")
}

// talkPatience is how long a run may take. A real model is given longer.
var talkPatience = time.Minute

// talkSettled returns a run once it is over or waits for a person.
func talkSettled(by actor, id string) harness.Reply {
	by.T.Helper()
	for tick, deadline := time.Tick(10*time.Millisecond), time.Now().Add(talkPatience); ; {
		run := by.Get("/runs/" + id)
		if state := run.Str("state"); state != "queued" && state != "running" {
			return run
		}
		if (<-tick).After(deadline) {
			by.T.Fatalf("gave up waiting for the run: %.2000s", run.Text)
		}
	}
}

func talkAnswered(by actor, id string) harness.Reply {
	by.T.Helper()
	run := talkSettled(by, id)
	if run.Str("state") != "succeeded" {
		by.T.Fatalf("want the run to succeed, got %s: %s\n%.2000s", run.Str("state"), run.Str("error"), run.Text)
	}
	return run
}

func talkAsk(by actor, conversation, text string) harness.Reply {
	by.T.Helper()
	return talkAnswered(by, talkSend(by, conversation, text))
}

func talkWhere(items []harness.JSON, path, value string) []harness.JSON {
	return slices.DeleteFunc(slices.Clone(items), func(item harness.JSON) bool { return item.Str(path) != value })
}

func talkSteps(run harness.Reply, kind string) []harness.JSON {
	return talkWhere(run.List("steps"), "type", kind)
}

func talkLastRequest(model *modeltest.Server) modeltest.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

func talkTexts(r modeltest.Request) (texts []string) {
	for _, m := range r.Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

func talkWantInOrder(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("%s lacks %.200q, or has it out of order:\n%.3000s", what, part, text)
			return
		}
	}
}

// talkHeld is talkEcho, but keeps its answer to "Wait." until it is released.
func talkHeld(then modeltest.Reply) (script func(modeltest.Request) modeltest.Reply, asked, release chan struct{}) {
	asked, release = make(chan struct{}), make(chan struct{})
	return func(r modeltest.Request) modeltest.Reply {
		if r.Last().Text != "Wait." {
			return talkEcho(r)
		}
		close(asked)
		select {
		case <-release:
		case <-r.Context.Done():
		}
		return then
	}, asked, release
}

func TestATurnWithNoModelIsRefusedWithTheSettingToMake(t *testing.T) {
	t.Parallel()
	by := actor{Client: harness.SQLite(t).Start(t).Admin()}
	l := newLease(by)
	for path, turn := range map[string]harness.Obj{talkOpen(by, "general-assistant"): {"text": "Hello."}, l.path: {"text": "Hello.", "anchor_id": l.due}} {
		talkWantInOrder(t, "the refusal", by.Do(http.MethodPost, path+"/turns", turn).Problem(409, "no_model").Str("detail"), "DOCKET_MODEL_URL")
	}
	wantEqual(t, "runs", len(by.All("/runs")), 0)
}

// talkWords reads a socket up to an event of some type, and returns the words that came before it.
func talkWords(t *testing.T, feed *harness.Feed, until string) (words string) {
	t.Helper()
	_ = feed.Conn.SetReadDeadline(time.Now().Add(talkPatience))
	for {
		var frame harness.JSON
		if err := feed.Conn.ReadJSON(&frame.Value); err != nil {
			t.Fatalf("read the feed until %s: %v", until, err)
		}
		if words += frame.Str("text"); slices.Contains(harness.Column(frame.List("events"), "type"), until) {
			return words
		}
	}
}

func TestAConversationAndItsWordsReachOnlyItsPersonAndAdmins(t *testing.T) {
	t.Parallel()
	c, _ := talkCast(t, modeltest.OpenAI, talkEcho)
	conversation := talkOpen(c.builder, "general-assistant")
	own := c.builder.Live("topics=conversation:" + strings.TrimPrefix(conversation, "/conversations/"))
	admins, owners, unrelated := c.admin.Live(""), c.owner.Live(""), c.builder.Live("topics=roster")
	run := talkAsk(c.builder, conversation, "A private matter.")
	c.builder.Post("/bots", botProfile("public"))

	wantEqual(t, "the person's words", talkWords(t, own, "model.answered"), "Heard: A private matter.")
	wantEqual(t, "an admin's", talkWords(t, admins, "model.answered"), "Heard: A private matter.")
	wantEqual(t, "a colleague's", talkWords(t, owners, "bot.created"), "")
	wantEqual(t, "another topic's", talkWords(t, unrelated, "bot.created"), "")

	for _, other := range []actor{c.owner, c.viewer, c.outsider} {
		other.Do(http.MethodGet, conversation, nil).Problem(404, "not_found")
		other.Do(http.MethodGet, "/runs/"+run.ID(), nil).Problem(404, "not_found")
		other.Do(http.MethodPost, conversation+"/turns", harness.Obj{"text": "Hello."}).Problem(404, "not_found")
		wantEqual(t, "listed", len(other.All("/conversations"))+len(other.All("/runs")), 0)
		wantEqual(t, "in the log", strings.Contains(other.Get("/events?limit=1000").Text, "private matter"), false)
	}
	wantEqual(t, "an admin reads", c.admin.Get(conversation).Str("items.0.output"), "Heard: A private matter.")
	wantEqual(t, "an admin speaks", c.admin.Do(http.MethodPost, conversation+"/turns", harness.Obj{"text": "Hello."}).Status, 403)
}

func TestTurnsAreAnsweredInOrderAndEachHearsThoseBefore(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		script, asked, release := talkHeld(modeltest.Say("Done."))
		model := modeltest.Start(t, script)
		d.Env = []string{"DOCKET_MODEL_URL=" + model.OpenAIURL(), "DOCKET_MODEL=scripted"}
		by := actor{Client: d.Start(t).Admin()}
		conversation := talkOpen(by, "general-assistant")
		talkSend(by, conversation, "Wait.")
		<-asked
		second, third := talkSend(by, conversation, "Two."), talkSend(by, conversation, "Three.")
		talkAsk(by, talkOpen(by, "general-assistant"), "Another conversation is not held up.")
		wantEqual(t, "the second turn", by.Get("/runs/"+second).Str("state"), "queued")

		close(release)
		talkAnswered(by, third)
		wantList(t, "what the model heard", talkTexts(talkLastRequest(model)), "Wait.", "Done.", "Two.", "Heard: Two.", "Three.")
		wantList(t, "the transcript", harness.Column(by.Get(conversation).List("items"), "output"), "Done.", "Heard: Two.", "Heard: Three.")
	})
}

func TestATierChoosesTheModelAndALongTranscriptIsCutToItsWindow(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return modeltest.Say("Noted.") })
	by := actor{Client: talkConfigured(t, harness.SQLite(t), harness.Obj{
		"models": harness.Obj{
			"small": harness.Obj{"url": model.OpenAIURL(), "model": "small-1", "context_tokens": 1150},
			"usual": harness.Obj{"provider": "anthropic", "url": model.AnthropicURL(), "model": "usual-1"},
		},
		"tiers": harness.Obj{"cheap": "small", "mid": "usual"},
	}).Start(t).Admin()}
	conversations := map[string]string{}
	for tier, want := range map[string]string{"cheap": "small-1", "mid": "usual-1", "powerful": "usual-1"} {
		profile := botProfile("private")
		profile["tier"] = tier
		conversations[tier] = talkOpen(by, by.Post("/bots", profile).ID())
		talkAsk(by, conversations[tier], "Hello.")
		wantEqual(t, tier, talkLastRequest(model).Model, want)
	}

	for i := range 4 {
		talkAsk(by, conversations["cheap"], fmt.Sprintf("Part %d. %s", i, strings.Repeat("word ", 240)))
	}
	last := talkLastRequest(model)
	wantEqual(t, "messages", len(last.Messages), 3)
	talkWantInOrder(t, "the cut transcript", strings.Join(talkTexts(last), "\n"), "3 earlier turns are left out", "Part 2.", "Noted.", "Part 3.")
	wantEqual(t, "the instruction", beforeReach(last.System), "Finds sources.")
	wantEqual(t, "turns kept on record", len(by.Get(conversations["cheap"]).List("items")), 5)
}

func TestABusyModelIsAskedAgainAndARefusalFailsOnlyThatTurn(t *testing.T) {
	talkInBothFormats(t, func(t *testing.T, format string) {
		var calls atomic.Int32
		c, _ := talkCast(t, format, func(r modeltest.Request) modeltest.Reply {
			switch calls.Add(1) {
			case 1:
				return modeltest.Reply{Status: http.StatusTooManyRequests, RetryAfter: "1"}
			case 3:
				return modeltest.Reply{Status: http.StatusUnauthorized, Text: "That key is wrong."}
			}
			return talkEcho(r)
		})
		conversation := talkOpen(c.builder, "general-assistant")
		wantEqual(t, "after the retry", talkAsk(c.builder, conversation, "One.").Str("output"), "Heard: One.")
		failed := talkSettled(c.builder, talkSend(c.builder, conversation, "Two."))
		wantEqual(t, "the failure", failed.Str("error_code"), "model_error")
		talkWantInOrder(t, "its reason", failed.Str("error"), "That key is wrong.")
		talkWantInOrder(t, "the next turn", talkAsk(c.builder, conversation, "Three.").Str("output"), "Three.")
	})
}

func TestTheModelReceivesTheInstructionThatTheProfileShows(t *testing.T) {
	t.Parallel()
	c, model := talkCast(t, modeltest.OpenAI, talkEcho)
	received := func(bot string) string {
		talkAsk(c.builder, talkOpen(c.builder, bot), "Hello.")
		system := beforeReach(talkLastRequest(model).System)
		instruction, _, _ := strings.Cut(system, "\n\n# Skill: ")
		wantEqual(t, "the instruction of "+bot, instruction, c.builder.Get("/bots/"+bot).Str("instruction"))
		return system
	}
	duplicate := func(bot string) string { return c.builder.Post("/bots/"+bot+"/duplicate", harness.Obj{}).ID() }

	bot := c.builder.Post("/bots", botProfile("private")).ID()
	wantEqual(t, "as made", received(bot), "Finds sources.")
	wantEqual(t, "duplicated", received(duplicate(bot)), "Finds sources.")
	copied := duplicate("general-assistant")
	talkWantInOrder(t, "the package's", received("general-assistant"), received(copied), "# Skill: bot-creator", "one question at a time")
	for _, id := range []string{bot, copied} {
		c.builder.Do(http.MethodPatch, "/bots/"+id, harness.Obj{"role_description": "Checks sources."}).OK()
		wantEqual(t, "edited", received(id), "Checks sources.")
	}
}

func TestARunKeepsItsPinnedInstructionWhileTheProfileIsEdited(t *testing.T) {
	t.Parallel()
	script, asked, release := talkHeld(modeltest.Use("no_such_tool", nil))
	c, model := talkCast(t, modeltest.OpenAI, script)
	digest := func(instruction string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(instruction))) }
	bot := c.builder.Post("/bots", botProfile("private")).ID()
	conversation := talkOpen(c.builder, bot)
	run := talkSend(c.builder, conversation, "Wait.")
	<-asked
	c.builder.Do(http.MethodPatch, "/bots/"+bot, harness.Obj{"role_description": "Checks sources."}).OK()
	close(release)

	wantEqual(t, "the run's digest", talkAnswered(c.builder, run).Str("instruction_digest"), digest("Finds sources."))
	wantEqual(t, "its second call", beforeReach(talkLastRequest(model).System), "Finds sources.")
	wantEqual(t, "the next run's", talkAsk(c.builder, conversation, "Again.").Str("instruction_digest"), digest("Checks sources."))
	wantList(t, "each call's", harness.Column(c.builder.All("/events?type=model.called"), "data.instruction_digest"),
		digest("Finds sources."), digest("Finds sources."), digest("Checks sources."))
}

func talkHost(t *testing.T, address string) string {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u.Host
}

func talkRemote(by actor, endpoint string) string {
	profile := botProfile("private")
	profile["endpoint"] = endpoint
	return by.Post("/bots", profile).ID()
}

func TestARemoteCoworkerIsToldNoInstructionAndItsCallsAreGated(t *testing.T) {
	t.Parallel()
	var l atomic.Pointer[lease]
	remote := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "tool" {
			return modeltest.Say("Done.")
		}
		return modeltest.Reply{Calls: slices.Concat(
			modeltest.Use("list_bots", nil).Calls,
			modeltest.Use("file_proposal", harness.Obj{"change": textEdit(l.Load().roof, "Nobody mends it.")}).Calls,
			modeltest.Use("file_proposal", harness.Obj{"change": textEdit(l.Load().due, "Rent is due at once.")}).Calls,
		)}
	})
	by := actor{Client: harness.SQLite(t).Start(t, "--allow-host", talkHost(t, remote.AGUIURL())).Admin()}
	l.Store(new(newLease(by)))
	bot := talkRemote(by, remote.AGUIURL())
	outcomes := func() []string {
		return harness.Column(talkSteps(talkAsk(by, talkOpen(by, bot), "Go."), "tool.returned"), "outcome")
	}
	wantList(t, "granted nothing", outcomes(), "not_granted", "not_granted", "not_granted")
	by.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": l.Load().rent})
	wantList(t, "granted a module", outcomes(), "not_granted", "out_of_scope", "ok")
	for _, r := range remote.Requests() {
		wantEqual(t, "told of its role", r.System != "" || strings.Contains(string(r.Raw), "Finds sources."), false)
	}
}

func TestARemoteCoworkerIsNotReachedAtAnUnallowedAddressEvenByRedirect(t *testing.T) {
	t.Parallel()
	hidden := modeltest.Start(t, talkEcho)
	var redirected atomic.Bool
	allowed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		redirected.Store(true)
		http.Redirect(w, r, hidden.AGUIURL(), http.StatusTemporaryRedirect)
	}))
	t.Cleanup(allowed.Close)
	by := actor{Client: harness.SQLite(t).Start(t, "--allow-host", talkHost(t, allowed.URL)).Admin()}
	for _, endpoint := range []string{hidden.AGUIURL(), allowed.URL} {
		run := talkSettled(by, talkSend(by, talkOpen(by, talkRemote(by, endpoint)), "Hello."))
		wantEqual(t, "the run", run.Str("state"), "failed")
		talkWantInOrder(t, "its error", run.Str("error"), "--allow-host "+talkHost(t, hidden.AGUIURL()))
	}
	wantEqual(t, "the allowed server was reached", redirected.Load(), true)
	wantEqual(t, "requests to the other", len(hidden.Requests()), 0)
}
