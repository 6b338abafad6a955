package cli

import (
	"errors"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/llm"
	"docket/domain/roster"
	"docket/transport/client"
)

func modelNoun() *cobra.Command {
	var (
		known     = listed("/models", func(m commands.ListedModel) suggestion { return suggestion{m.Name, m.Model.Model} })
		named     = []arg{{name: "NAME", complete: known}}
		address   = flag{name: "address", help: "the `URL` of its server, which commonly ends in /v1; only anthropic needs none"}
		model     = flag{name: "model", help: "its `NAME` at that server"}.needed()
		key       = secretFlag("holds its API key")
		provider  = flag{name: "provider", help: "the `KIND` of its server's API: openai (the default) or anthropic", complete: choices(llm.OpenAI, llm.Anthropic)}
		api       = flag{name: "api", help: "which `API` of OpenAI's: chat_completions or responses (default by the address)", complete: choices(llm.ChatCompletions, llm.Responses)}
		window    = flag{name: "context-tokens", kind: numberFlag, help: "send it at most `N` tokens (default 32000)"}
		maxOutput = flag{name: "max-output-tokens", kind: numberFlag, help: "let a reply have at most `N` tokens"}
		effort    = flag{name: "reasoning-effort", help: "the `EFFORT` to reason with: " + commas(llm.Efforts), complete: choices(llm.Efforts...)}
	)
	return noun("model", "Connect language models, and choose one for each tier",
		change(command{name: "set", summary: "Add a model, or replace all its settings (--url is still Docket's own address)", args: named,
			flags: []flag{address, model, key, provider, api, window, maxOutput, effort}},
			"PUT /models/{}", body(func(c *call) llm.Settings {
				return llm.Settings{
					Provider: llm.Provider(c.text(provider)), API: llm.API(c.text(api)), URL: c.text(address), Model: c.text(model), Secret: c.text(key),
					ContextTokens: c.number(window), MaxOutputTokens: c.number(maxOutput), ReasoningEffort: llm.Effort(c.text(effort)),
				}
			})),
		list(command{name: "list", summary: "List models, each with the tiers that it answers"},
			"/models", "NAME MODEL TIERS SOURCE SECRET URL", func(m commands.ListedModel) row {
				return row{m.Name, m.Model.Model, commas(m.Tiers), m.Source, m.Secret, m.Address()}
			}),
		command{name: "try", summary: "Ask a model for a tool call, and fail unless it makes one", args: named}.does(tryModel),
		change(command{name: "tier", summary: "Choose a tier's model or, with no NAME, put the tier back to its default",
			args: []arg{{name: "TIER", complete: choices(roster.Tiers...)}, {name: "NAME", complete: known, optional: true}}},
			"PUT /tiers/{}", body(func(c *call) llm.Choice { return llm.Choice{Model: strings.Join(c.args[1:], "")} })),
		change(command{name: "remove", summary: "Remove a model", args: named}, "DELETE /models/{}", noBody),
	)
}

func tryModel(c *call) error {
	r := c.request("/models/{}/try")
	r.Method = http.MethodPost
	trial, err := client.Call[commands.Trial](c.ctx, c.api, r)
	switch {
	case err != nil:
		return err
	case c.json:
		err = c.printJSON(trial)
	case trial.OK:
		c.printLine(trial.Detail)
	}
	if !trial.OK {
		return errors.New(strings.TrimSpace(trial.Detail + "\n" + trial.Remedy))
	}
	return err
}
