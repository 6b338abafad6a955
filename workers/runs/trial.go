package runs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/llm"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/workers/model"
)

// trialTime leaves a local server time to load its model.
const trialTime = 2 * time.Minute

var trialTool = tool.Definition{
	Name: "doctor.check", Description: "Checks that tools work.",
	Arguments: jsontext.Value(`{"type":"object","properties":{"word":{"type":"string","enum":["OK"]}},"required":["word"]}`),
}

const needsTools = "Goldie, the interview and every granted tool need a model that calls tools. Choose one that does; llama-server needs --jinja, and vLLM --enable-auto-tool-choice."

// Try has a model call a tool and then read its result, as many a server takes words and refuses either of those.
func (m *Models) Try(ctx context.Context, of llm.Model) commands.Trial {
	failed := func(remedy, format string, args ...any) commands.Trial {
		return commands.Trial{Detail: run.Storable(m.strike(ctx, fmt.Errorf(format, args...))), Remedy: remedy}
	}
	opened, err := m.Open(ctx, of)
	if err != nil {
		return failed("", "%w", err)
	}
	calling, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	began := time.Now()
	request := model.Request{Once: true, Instruction: "You are checking a connection.", Tools: []tool.Definition{trialTool}, Messages: []run.Message{
		{Role: run.User, Text: "Call " + model.Alias(trialTool.Name) + " with the word OK. Then reply with only that word."},
	}}
	ask := func() (run.Reply, error) {
		reply, err := opened.Answer(calling, request, func(string) {})
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("it did not answer in time")
		}
		return reply, err
	}
	reply, err := ask()
	switch {
	case err != nil && strings.Contains(err.Error(), "tool"):
		return failed(needsTools+" OpenAI's own models need api: responses.", "%w", err)
	case err != nil:
		return failed("Check that its server is up, and "+settingsOf(of)+".", "%w", err)
	case reply.Fault() != "":
		return failed("Check its max_output_tokens and its reasoning_effort.", "%s gave no answer (%s)", of.Model, reply.Fault())
	case len(reply.Calls) == 0:
		return failed(needsTools, "%s answered, but did not call the tool that it was asked to", of.Model)
	case reply.Calls[0].Tool != trialTool.Name || tool.Conforms(reply.Calls[0].JSON(), trialTool.Arguments) != nil:
		return failed(needsTools, "%s answered, but its tool call was malformed", of.Model)
	}
	request.Messages = append(request.Messages, reply.Message())
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, run.Message{Role: run.Tool, CallID: call.ID, Text: "OK"})
	}
	if _, err := ask(); err != nil {
		return failed(needsTools, "%s called a tool, but did not take its result: %w", of.Model, err)
	}
	return commands.Trial{OK: true, Detail: fmt.Sprintf("%s answered, with a tool call, in %s", of.Model, time.Since(began).Round(time.Millisecond))}
}

func settingsOf(m llm.Model) string {
	switch m.Source {
	case llm.FromEnvironment:
		return "DOCKET_MODEL_URL, DOCKET_MODEL and " + llm.KeyVariable
	case llm.FromFile:
		return "the provider, url, model and key under models." + m.Name
	default:
		return "its provider, URL, model and secret"
	}
}
