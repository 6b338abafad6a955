package model_test

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/llm"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/tests/modeltest"
	"docket/workers/model"
	"docket/workers/model/agui"
	"docket/workers/model/anthropic"
	"docket/workers/model/openai"
)

const schema = `{"properties":{"name":{"type":"string"}},"required":["name"],"type":"object"}`

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func tools(names ...string) (offered []tool.Definition) {
	for _, name := range names {
		offered = append(offered, tool.Definition{Name: name, Arguments: jsontext.Value(schema)})
	}
	return offered
}

func hello() model.Request {
	return model.Request{Thread: "t", Call: "c", Instruction: "Be brief.", Messages: []run.Message{{Role: run.User, Text: "Hello"}}}
}

func connect(format, root, key string) model.Model {
	settings := model.Settings{URL: root + "/v1", Model: "m", Key: key, Window: 32_000}
	switch format {
	case modeltest.OpenAI:
		return openai.New(settings, llm.ChatCompletions)
	case modeltest.Responses:
		return openai.New(settings, llm.Responses)
	case modeltest.Ollama:
		settings.URL = root + "/ollama/v1"
		return openai.New(settings, llm.ChatCompletions)
	case modeltest.Anthropic:
		return anthropic.New(settings)
	default:
		settings.URL = root + "/agui"
		return agui.New(settings, http.DefaultClient)
	}
}

var modelFormats = []string{modeltest.OpenAI, modeltest.Responses, modeltest.Anthropic, modeltest.Ollama}

func eachFormat(t *testing.T, test func(t *testing.T, format string)) {
	for _, format := range append([]string{modeltest.AGUI}, modelFormats...) {
		t.Run(format, func(t *testing.T) { test(t, format) })
	}
}

// scripted gives the replies in order, and then repeats the last.
func scripted(t *testing.T, format string, replies ...modeltest.Reply) (model.Model, *modeltest.Server) {
	var n atomic.Int64
	server := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if r.Format != format { // Ollama is first asked on its OpenAI route
			return modeltest.Say("Unheard.")
		}
		return replies[min(int(n.Add(1)), len(replies))-1]
	})
	return connect(format, server.AnthropicURL(), ""), server
}

// asked returns the requests that were made in a format.
func asked(server *modeltest.Server, format string) []modeltest.Request {
	return slices.DeleteFunc(server.Requests(), func(r modeltest.Request) bool { return r.Format != format })
}

func answer(t *testing.T, m model.Model, request model.Request) run.Reply {
	t.Helper()
	reply, err := m.Answer(t.Context(), request, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func answered(request model.Request, reply run.Reply) model.Request {
	request.Messages = append(request.Messages, reply.Message())
	for i, call := range reply.Calls {
		request.Messages = append(request.Messages, run.Message{Role: run.Tool, CallID: call.ID, Text: "result", Failed: i > 0})
	}
	return request
}

func TestWordsArriveInPieces(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string) {
		m, server := scripted(t, format, modeltest.Say("Grüß Gott"), modeltest.Reply{Text: "Hi", NoUsage: true})
		var words []string
		reply, err := m.Answer(t.Context(), hello(), func(piece string) { words = append(words, piece) })
		same(t, err, nil)
		same(t, words, []string{"Grü", "ß G", "ott"})
		want, system := run.Reply{Text: "Grüß Gott", Usage: run.Usage{Input: modeltest.InputTokens, Output: modeltest.OutputTokens}}, ""
		if format != modeltest.AGUI {
			system = "Be brief."
		}
		same(t, reply, want)
		same(t, server.Requests()[0].System, system)
		same(t, strings.Contains(string(server.Requests()[0].Raw), `"tools"`), format == modeltest.AGUI)
		same(t, answer(t, m, hello()), run.Reply{Text: "Hi"})
	})
}

func TestCallsMakeTheRoundTrip(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string) {
		request := hello()
		request.Tools = tools("crm.find", "crm__find")
		names := []string{model.Alias("crm.find"), model.Alias("crm__find")}
		calls := []modeltest.Call{{ID: "a", Name: names[0], Arguments: `{"name":"Ada"}`}, {ID: "b", Name: names[1], Arguments: `{"name":`}}
		if format == modeltest.Ollama { // it sends only what it could parse
			calls[1].Arguments = "{}"
		}
		m, server := scripted(t, format, modeltest.Reply{Text: "Looking.", Calls: calls}, modeltest.Say("Done."))
		reply := answer(t, m, request)
		same(t, len(reply.Calls), 2)
		for i, call := range reply.Calls {
			same(t, []string{call.ID, call.Tool, call.Arguments}, []string{calls[i].ID, request.Tools[i].Name, calls[i].Arguments})
		}

		answer(t, m, answered(request, reply))
		second := asked(server, format)[1]
		same(t, second.Tools, names)
		same(t, strings.Contains(string(second.Raw), `"properties":{"name":{"type":"string"}}`), true)
		same(t, second.Messages[1].Calls[0], calls[0])
		same(t, second.Last(), modeltest.Message{Role: "tool", Text: "result", CallID: "b"})

		reply.Opaque, reply.Calls[0].Opaque = nil, nil
		_, err := m.Answer(t.Context(), answered(request, reply), nil)
		same(t, err == nil, format == modeltest.AGUI || format == modeltest.Ollama)
	})
}

func TestAConversationMovesBetweenProviders(t *testing.T) {
	use := modeltest.Reply{Calls: []modeltest.Call{{ID: "functions.find:0", Name: "find"}}}
	for from, to := range map[string]string{modeltest.OpenAI: modeltest.Anthropic, modeltest.Anthropic: modeltest.OpenAI} {
		first, _ := scripted(t, from, use)
		reply := answer(t, first, hello())
		request := answered(answered(answered(hello(), reply), reply), run.Reply{Text: "Found."})
		request.Messages = append(request.Messages, run.Message{Role: run.User, Text: "Well? \xff"})
		second, server := scripted(t, to, modeltest.Say("Yes."))
		answer(t, second, request)
		same(t, strings.Contains(string(server.Requests()[0].Raw), "signed"), false)
	}
}

func TestABusyServerIsAskedAgain(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string) {
		m, _ := scripted(t, format, modeltest.Reply{Status: 429, RetryAfter: "0.001"}, modeltest.Reply{Status: 503, RetryAfter: "0.001"}, modeltest.Say("Hi"))
		same(t, answer(t, m, hello()).Text, "Hi")

		attempts := map[int]int{400: 1, 401: 1, 429: 5, 500: 5}
		if format == modeltest.AGUI {
			attempts[500] = 1
		}
		for status, want := range attempts {
			m, server := scripted(t, format, modeltest.Reply{Status: status, RetryAfter: "0.001", Text: "not now"})
			_, err := m.Answer(t.Context(), hello(), nil)
			same(t, err != nil && strings.Contains(err.Error(), "not now"), true)
			same(t, len(asked(server, format)), want)
		}
	})
}

func TestARetryAfterPastTheDeadlineIsNotWaitedFor(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string) {
		m, server := scripted(t, format, modeltest.Reply{Status: 429, RetryAfter: "7200"})
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err := m.Answer(ctx, hello(), nil)
		same(t, err != nil && strings.Contains(err.Error(), "429"), true)
		same(t, len(asked(server, format)), 1)
	})
}

func TestCancellingHangsUp(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string) {
		ctx, cancel := context.WithCancel(t.Context())
		server := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
			cancel()
			<-r.Context.Done()
			return modeltest.Reply{}
		})
		_, err := connect(format, server.AnthropicURL(), "").Answer(ctx, hello(), nil)
		same(t, errors.Is(err, context.Canceled), true)
	})
}

func TestAnOverlongReplyIsRefused(t *testing.T) {
	long := strings.Repeat("x", model.MaxReplySize+1)
	eachFormat(t, func(t *testing.T, format string) {
		for _, reply := range []modeltest.Reply{modeltest.Say(long), modeltest.Use("find", map[string]string{"name": long})} {
			m, _ := scripted(t, format, reply)
			_, err := m.Answer(t.Context(), hello(), nil)
			same(t, errors.Is(err, model.ErrTooLong), true)
		}
	})
}

func TestTheScriptedServerRefusesACallWithNoResult(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string) {
		m, _ := scripted(t, format, modeltest.Use("find", nil))
		request := answered(hello(), answer(t, m, hello()))
		request.Messages = request.Messages[:2]
		_, err := m.Answer(t.Context(), request, nil)
		same(t, err != nil && strings.Contains(err.Error(), "has no result"), true)
	})
}
