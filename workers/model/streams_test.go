package model_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"docket/domain/run"
	"docket/tests/modeltest"
	"docket/workers/model"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// replay answers with each stream in turn, and then with nothing.
func replay(t *testing.T, format string, streams ...string) model.Model {
	var n atomic.Int64
	return connect(format, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if i := int(n.Add(1)) - 1; i < len(streams) {
			_, _ = io.WriteString(w, streams[i])
		}
	}), "")
}

var (
	beginning = map[string]string{
		modeltest.OpenAI:    events(`{"choices":[{"delta":{"content":"Hi"}}]}`),
		modeltest.Anthropic: "event: content_block_start\n" + events(`{"type":"content_block_start","content_block":{"type":"text","text":"Hi"}}`),
		modeltest.AGUI:      events(`{"type":"TEXT_MESSAGE_CHUNK","messageId":"1","delta":"Hi"}`),
	}
	cutOff = map[string]string{
		modeltest.OpenAI: events(`{"choices":[{"delta":{},"finish_reason":"length"}]}`, "[DONE]"),
		modeltest.Anthropic: "event: message_delta\n" + events(`{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`) +
			"event: message_stop\n" + events(`{"type":"message_stop"}`),
	}
)

func TestAnAgentsStreamThatBreaksKeepsItsWords(t *testing.T) {
	reply, err := replay(t, modeltest.AGUI, beginning[modeltest.AGUI]).Answer(t.Context(), hello(), nil)
	same(t, errors.Is(err, model.ErrUnfinished), true)
	same(t, reply, run.Reply{Text: "Hi", Truncated: true})
}

func TestAStreamThatBreaksBeforeWordsIsRetried(t *testing.T) {
	for format, broken := range map[string]string{
		modeltest.OpenAI:    "",
		modeltest.Anthropic: "event: error\n" + events(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
	} {
		same(t, answer(t, replay(t, format, broken, beginning[format]+cutOff[format]), hello()), run.Reply{Text: "Hi", Truncated: true})
	}
}

func TestOnlyTheGivenKeyIsSentAndNoErrorHasIt(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE"} {
		t.Setenv(name, "ambient")
	}
	root := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprint(r.Header), http.StatusUnauthorized)
	})
	for _, format := range []string{modeltest.OpenAI, modeltest.Responses, modeltest.Anthropic, modeltest.AGUI} {
		for _, key := range []string{"", "sk-secret"} {
			_, err := connect(format, root, key).Answer(t.Context(), hello(), nil)
			text := fmt.Sprint(err)
			if !strings.Contains(text, "401") || strings.Contains(text, "ambient") || strings.Contains(text, "sk-secret") ||
				strings.Contains(text, "[key]") != (key != "") {
				t.Errorf("%s with the key %q: %s", format, key, text)
			}
		}
	}
}

func TestOpenAICallsMayInterleaveOrLackIDs(t *testing.T) {
	piece := func(call string) string { return `{"choices":[{"delta":{"tool_calls":[` + call + `]}}]}` }
	reply := answer(t, replay(t, modeltest.OpenAI, events(
		`{"choices":[{"delta":{"reasoning_content":"Let me "}}]}`, `{"choices":[{"delta":{"reasoning_content":"see."}}]}`,
		piece(`{"index":0,"id":"a","function":{"name":"one","arguments":"{"}}`),
		piece(`{"index":1,"function":{"name":"two"}}`),
		piece(`{"index":0,"id":"a","function":{"name":"one","arguments":"}"}}`),
		piece(`{"index":1,"function":{"name":"crm__three"}}`),
		`{"choices":[{"finish_reason":"tool_calls"}]}`,
	)), hello())
	var got []string
	for _, call := range reply.Calls {
		got = append(got, call.Tool+call.Arguments)
	}
	same(t, got, []string{"one{}", "two{}", "crm.three{}"})
	same(t, reply.Calls[1].ID != reply.Calls[2].ID, true)

	m, server := scripted(t, modeltest.OpenAI, modeltest.Say("Done."))
	answer(t, m, answered(hello(), reply))
	same(t, strings.Contains(string(server.Requests()[0].Raw), `"reasoning_content":"Let me see."`), true)
}

func TestARemoteAgentsOwnCallsAreNotOurs(t *testing.T) {
	reply := answer(t, replay(t, modeltest.AGUI, ": ping\r\n\r\n"+beginning[modeltest.AGUI]+events(
		`{"type":"TEXT_MESSAGE_CHUNK","delta":"!"}`,
		`{"type":"STATE_DELTA","delta":[]}`,
		`{"type":"TOOL_CALL_CHUNK","toolCallId":"a","toolCallName":"own"}`,
		`{"type":"TOOL_CALL_CHUNK","toolCallId":"b","toolCallName":"crm.find"}`,
		`{"type":"TOOL_CALL_RESULT","messageId":"2","toolCallId":"a","content":"x"}`,
		`{"type":"TEXT_MESSAGE_CHUNK","messageId":"3","delta":"More."}`,
		`{"type":"RUN_FINISHED"}`,
	)), hello())
	same(t, reply, run.Reply{Text: "Hi!\n\nMore.", Calls: []run.Call{{ID: "b", Tool: "crm.find", Arguments: "{}"}}})
}

func TestARemoteAgentThatMayHaveActedIsNotAskedAgain(t *testing.T) {
	for stream, want := range map[string]string{
		events(`{"type":"RUN_ERROR","message":"out of ideas"}`): "out of ideas",
		events(`{"type":"RUN_STARTED"}`):                        "broke off",
		events(`nonsense`):                                      "malformed",
		events(strings.Repeat("x", 5<<20)):                      "too long",
	} {
		_, err := replay(t, modeltest.AGUI, stream, events(`{"type":"RUN_FINISHED"}`)).Answer(t.Context(), hello(), nil)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
