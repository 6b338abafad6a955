package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/prose"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/workers/connector"
	"docket/workers/model"
	"docket/workers/runs"
)

func (a agents) modelProbes() (probes []probe) {
	models, err := a.models()
	if err != nil {
		return nil // it is a fault of the configuration, and reported there
	}
	if len(models) == 0 {
		return []probe{func(context.Context) finding {
			return caution("model", "none is set, so only remote coworkers can answer", "Set DOCKET_MODEL_URL and DOCKET_MODEL, or models in the configuration file.")
		}}
	}
	for _, name := range slices.Sorted(maps.Keys(models)) {
		remedy := "Check that its server is up, and the provider, url, model and key under models." + name + "."
		if _, inFile := a.Models[name]; !inFile {
			remedy = "Check that its server is up, and DOCKET_MODEL_URL, DOCKET_MODEL and DOCKET_MODEL_KEY."
		}
		probes = append(probes, func(ctx context.Context) finding { return probeModel(ctx, "model "+name, models[name], remedy) })
	}
	return probes
}

var probeTool = tool.Definition{
	Name: "doctor.check", Description: "Checks that tools work.",
	Arguments: jsontext.Value(`{"type":"object","properties":{"word":{"type":"string","enum":["OK"]}},"required":["word"]}`),
}

// probeModel has a model call a tool and then read its result, as many a server takes words and refuses either of those.
func probeModel(ctx context.Context, subject string, m runs.Model, remedy string) finding {
	const needsTools = "Goldie, the interview and every granted tool need a model that calls tools. Choose one that does; llama-server needs --jinja, and vLLM --enable-auto-tool-choice."
	began := time.Now()
	request := model.Request{Instruction: "You are checking a connection.", Tools: []tool.Definition{probeTool}, Messages: []run.Message{
		{Role: run.User, Text: "Call " + model.Alias(probeTool.Name) + " with the word OK. Then reply with only that word."},
	}}
	reply, err := m.Answer(ctx, request, func(string) {})
	switch {
	case err != nil && strings.Contains(err.Error(), "tool"):
		return unanswered(subject, err, needsTools+" OpenAI's own models need api: responses.")
	case err != nil:
		return unanswered(subject, inTime(err), remedy)
	case reply.Fault() != "":
		return unanswered(subject, fmt.Errorf("%s gave no answer (%s)", m.Name, reply.Fault()), "Check its max_output_tokens and its reasoning_effort.")
	case len(reply.Calls) == 0:
		return unanswered(subject, fmt.Errorf("%s answered, but did not call the tool that it was asked to", m.Name), needsTools)
	case reply.Calls[0].Tool != probeTool.Name || tool.Conforms(reply.Calls[0].JSON(), probeTool.Arguments) != nil:
		return unanswered(subject, fmt.Errorf("%s answered, but its tool call was malformed", m.Name), needsTools)
	}
	request.Messages = append(request.Messages, reply.Message())
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, run.Message{Role: run.Tool, CallID: call.ID, Text: "OK"})
	}
	if _, err := m.Answer(ctx, request, func(string) {}); err != nil {
		return unanswered(subject, fmt.Errorf("%s called a tool, but did not take its result: %w", m.Name, inTime(err)), needsTools)
	}
	return fine(subject, "%s answered, with a tool call, in %s", m.Name, time.Since(began).Round(time.Millisecond))
}

// connectorProbes has the server's own pool, and so its address guard, list the tools of each program and of each URL in the log.
func (a agents) connectorProbes(pool *connector.Pool, log []eventstore.Event) (probes []probe) {
	if pool == nil {
		return nil // as with the models
	}
	list := func(at tool.Address, remedy string) {
		probes = append(probes, func(ctx context.Context) finding {
			tools, err := pool.Tools(ctx, at)
			if err != nil {
				return unanswered("connector "+at.Name, inTime(err), remedy)
			}
			return fine("connector "+at.Name, "lists %s", prose.Count(len(tools), "tool"))
		})
	}
	for _, name := range a.programNames() {
		list(tool.Address{Name: name}, "Check the command and env under connectors."+name+". Run the command by hand to see what it says.")
	}
	added, err := connectorsAtURLs(log)
	if err != nil {
		return append(probes, func(context.Context) finding {
			return wrong("connectors", err, "If a newer release has written to this log, run that one.")
		})
	}
	for _, at := range added {
		list(at, "Check its server and its secret, and --allow-host if its address is private. Or run: docket connector remove "+at.Name)
	}
	return probes
}

func connectorsAtURLs(log []eventstore.Event) (addresses []tool.Address, err error) {
	streams := map[string]tool.Connector{}
	for _, stored := range log {
		e, err := tool.Connectors.Decode(stored.Type, stored.Schema, stored.Data)
		if err != nil {
			return nil, err
		}
		c := streams[stored.Stream]
		c.Evolve(e, stored.Version)
		streams[stored.Stream] = c
	}
	for _, stream := range slices.Sorted(maps.Keys(streams)) {
		if c := streams[stream]; c.Active && c.URL != "" {
			addresses = append(addresses, c.Address)
		}
	}
	return addresses, nil
}

func inTime(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("it did not answer in time")
	}
	return err
}
