package runs

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

// repliesScript does as a turn's last word says.
func repliesScript(r modeltest.Request) modeltest.Reply {
	words := strings.Fields(r.Last().Text)
	if r.Last().Role == "tool" {
		return modeltest.Reply{Status: http.StatusUnauthorized}
	}
	switch words[len(words)-1] {
	case "cut":
		return modeltest.Reply{Text: "The fee is ok", Ending: modeltest.CutOff, Calls: []modeltest.Call{{Name: "box__write"}}}
	case "filtered":
		return modeltest.Reply{Text: "The fee is ok", Ending: modeltest.Filtered}
	case "empty":
		return modeltest.Reply{Reasoning: "Hmm."}
	case "call":
		return modeltest.Use("box__write", nil)
	}
	return modeltest.Say("<think>Hmm.</think>\n\nIt is ok.")
}

func TestEveryProviderGetsAWholeConversationPastItsFailedTurns(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]func(*modeltest.Server) harness.Obj{
		"chat completions": func(s *modeltest.Server) harness.Obj { return harness.Obj{"url": s.OpenAIURL(), "model": "m"} },
		"responses": func(s *modeltest.Server) harness.Obj {
			return harness.Obj{"url": s.OpenAIURL(), "model": "gpt-6", "api": "responses", "reasoning_effort": "low"}
		},
		"anthropic": func(s *modeltest.Server) harness.Obj {
			return harness.Obj{"provider": "anthropic", "url": s.AnthropicURL(), "model": "m"}
		},
		"azure": func(s *modeltest.Server) harness.Obj {
			return harness.Obj{"url": s.AzureURL(), "model": "m", "key": "DOCKET_SECRET_KEY"}
		},
		"ollama": func(s *modeltest.Server) harness.Obj { return harness.Obj{"url": s.OllamaURL(), "model": "m"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := modeltest.Start(t, repliesScript)
			model.Window = 8000
			box := mcptest.Start(t, mcptest.Tool{Name: "write", Input: `{"type":"object","anyOf":[{"properties":{"a":{"type":"string"}}},{"required":["b"]}]}`})
			d := harness.Configure(t, harness.SQLite(t), harness.Obj{"models": harness.Obj{"only": settings(model)}})
			d.Env = []string{"DOCKET_SECRET_KEY=the-key"}
			by := cast.Actor{Client: d.Start(t, "--allow-host", box.Host).Admin()}
			bot := by.Post("/bots", cast.BotProfile("private")).ID()
			by.Post("/connectors", harness.Obj{"name": "box", "url": box.URL})
			by.Do(http.MethodPut, "/tools/box.write/policy", harness.Obj{"policy": "auto"}).OK()
			by.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "tool", "ref": "box.write"})
			conversation := runtest.Open(by, bot)
			fails := func(text, code string) harness.Reply {
				t.Helper()
				run := runtest.Settled(by, runtest.Send(by, conversation, text))
				expect.Equal(t, run.Str("error"), run.Str("state")+" "+run.Str("error_code"), "failed "+code)
				return run
			}

			cut := fails("cut", "reply_cut_off")
			expect.Equal(t, "what is kept", fmt.Sprint(cut.Str("output"), " ", cut.At("partial")), "The fee is ok true")
			expect.Equal(t, "calls", len(box.Calls()), 0)
			if name != "ollama" { // it has no filter
				fails("filtered", "reply_refused")
			}
			fails("empty", "reply_empty")
			fails("call", "model_error")
			by.Do(http.MethodDelete, "/bots/"+bot+"/grants?kind=tool&ref=box.write", nil).OK()
			answered := runtest.Ask(by, conversation, "Well?")
			expect.List(t, "answer and reasoning", []string{answered.Str("output"), runtest.Steps(answered, "model.answered")[0].Str("reasoning")}, "It is ok.", "Hmm.")
			expect.Equal(t, "refusals", fmt.Sprint(model.Refusals()), "[]")

			// The model's context is smaller than Docket supposes, and larger than Ollama's own default.
			long := strings.Repeat("and so on ", 2000)
			runtest.Ask(by, conversation, long+"once")
			expect.Equal(t, "the first turn", runtest.LastRequest(model).Messages[0].Text, "cut")
			runtest.Ask(by, conversation, long+"twice")
			expect.Contains(t, runtest.LastRequest(model).Messages[0].Text, "earlier turns are left out", long+"twice")
			expect.Contains(t, fails(long+long, "model_error").Str("error"), "does not fit", "context_tokens")
			runtest.Ask(by, conversation, "And now?")
		})
	}
}

func TestNoUseOfAModelTakesACutOffReplyForAnAnswer(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, func(r modeltest.Request) modeltest.Reply {
		reply, prompt := modeltest.Reply{Text: "ok", Ending: modeltest.CutOff}, r.Last().Text
		if lane := jobtest.LaneInPrompt.FindStringSubmatch(prompt); lane != nil {
			reply.Text = jobtest.ReceiptText(lane[1], lane[2], "ok", "Done.")
		} else if strings.Contains(prompt, "is courteous") {
			reply.Text = `{"pass": true, "score": 1, "reason": "It is."}`
		} else if prompt == "whole" {
			reply.Ending = 0
		}
		return reply
	})
	for _, each := range []string{
		`vars: {text: cut}, assert: [{type: contains, value: ok}]`,
		`vars: {text: whole}, assert: [{type: llm-rubric, value: is courteous}]`,
	} {
		evals := fmt.Sprintf("[{metadata: {kind: happy}, %[1]s}, {metadata: {kind: edge}, %[1]s}, {metadata: {kind: abuse}, %[1]s}]", each)
		r := buildtest.NewRelease(c.Builder, harness.YAML(`{name: n, body: {steps: [{id: a, type: llm, prompt: "{{ input.text }}"}]}, evals: `+evals+`}`))
		built := r.Build()
		expect.Contains(t, built.Text, "cut off")
		expect.Equal(t, "cases passed", built.Int("results.passed"), 0)
		expect.Equal(t, "the promotion", r.Promote().Status, http.StatusConflict)
	}

	l := doctest.NewLease(c.Builder)
	expect.Equal(t, "Goldie's turn", runtest.Settled(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Shorten it.")).Str("error_code"), "reply_cut_off")
	expect.Equal(t, "her answers", len(c.Builder.All("/events?type=turn.answered")), 0)

	bot := c.Builder.Post("/bots", cast.BotProfile("private")).ID()
	job := c.Builder.Post("/jobs", jobtest.OneLane(harness.Obj{"specialist": bot})).ID()
	harness.Eventually(t, "the lane is blocked", func() bool { return strings.Contains(c.Builder.Get("/jobs/"+job).Text, "cut off") })
}

func TestASilentModelIsHungUpOnAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	const hanging = 4
	asked := make(chan struct{}, 2*hanging)
	silent := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		asked <- struct{}{}
		<-r.Context.Done()
		return modeltest.Reply{}
	})
	start := func(runs harness.Obj) (*harness.Node, cast.Actor) {
		node := harness.Configure(t, harness.SQLite(t), harness.Obj{
			"runs": runs, "tiers": harness.Obj{"mid": "silent", "cheap": "sound"}, "models": harness.Obj{
				"silent": harness.Obj{"url": silent.OpenAIURL(), "model": "mute"}, "sound": harness.Obj{"url": modeltest.Start(t, runtest.Echo).OpenAIURL(), "model": "m"},
			},
		}).Start(t)
		return node, cast.Actor{Client: node.Admin()}
	}

	_, by := start(harness.Obj{"concurrency": hanging})
	for range hanging {
		runtest.Send(by, runtest.Open(by, "general-assistant"), "Hello?")
		<-asked
	}
	profile := cast.BotProfile("private")
	profile["tier"] = "cheap"
	runtest.Ask(by, runtest.Open(by, by.Post("/bots", profile).ID()), "Hello.")
	expect.Equal(t, "calls that still hang", len(by.All("/runs?state=running")), hanging)

	node, by := start(harness.Obj{"silence_seconds": 1})
	run := runtest.Settled(by, runtest.Send(by, runtest.Open(by, "general-assistant"), "Hello?"))
	expect.Contains(t, run.Str("error_code")+" "+run.Str("error"), "model_error", "sent nothing for 1s")
	expect.Contains(t, node.Log(), "silent for too long", "mute")
}

func TestTheDoctorFindsAModelThatCannotUseTools(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Model == "chatty":
		case r.Last().Role == "user":
			return modeltest.Use(r.Tools[0], harness.Obj{"word": "OK"})
		case r.Model == "forgetful":
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "no such role"}
		}
		return modeltest.Say("OK")
	})
	expect.Contains(t, harness.SQLite(t).Doctor(t, "--config", harness.TempFile(t, "docket.yaml", fmt.Sprintf(`
tiers: {mid: a}
models:
  a: {url: %[1]q, model: gpt-6, api: responses}
  b: {url: %[1]q, model: gpt-6}
  c: {url: %[1]q, model: chatty}
  d: {url: %[1]q, model: forgetful}
`, model.OpenAIURL()))), "ok model a gpt-6 answered, with a tool call", "FAIL model b the server answered 400", "api: responses",
		"FAIL model c chatty answered, but did not call", "FAIL model d forgetful called a tool, but did not take its result")
}
