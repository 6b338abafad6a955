package model_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/llm"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/tests/modeltest"
	"docket/workers/model"
	"docket/workers/model/anthropic"
	"docket/workers/model/openai"
)

// lastHas counts a text in the last request.
func lastHas(server *modeltest.Server, text string) int {
	requests := server.Requests()
	return strings.Count(string(requests[len(requests)-1].Raw), text)
}

func always(t *testing.T, reply modeltest.Reply) *modeltest.Server {
	return modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return reply })
}

func TestResponsesIsTheDefaultOnlyAtOpenAIsOwnAddress(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]llm.API{
		"https://api.openai.com/v1": llm.Responses, "https://EU.api.openai.com:443/v1/": llm.Responses,
		"https://team.openai.azure.com/openai/responses?api-version=1": llm.Responses,
		"https://team.openai.azure.com/openai/deployments/a":           llm.ChatCompletions,
		"https://api.openai.com.example.com/v1":                        llm.ChatCompletions,
		"http://127.0.0.1:11434/v1":                                    llm.ChatCompletions,
	} {
		same(t, openai.DefaultAPI(address), want)
	}
}

func TestOpenAIsModelsAreAskedAsTheyDemand(t *testing.T) {
	t.Parallel()
	server, request := always(t, modeltest.Use("find", nil)), hello()
	settings := model.Settings{URL: server.OpenAIURL(), Model: "gpt-6", MaxOutput: 900, Effort: "high"}
	answer(t, openai.New(settings, llm.ChatCompletions), request)
	same(t, lastHas(server, `"max_completion_tokens":900`)+lastHas(server, `"reasoning_effort":"high"`), 2)

	request.Tools = tools("find")
	_, err := openai.New(settings, llm.ChatCompletions).Answer(t.Context(), request, nil)
	same(t, err != nil && strings.Contains(err.Error(), "/v1/responses"), true)
	m := openai.New(settings, llm.Responses)
	reply := answer(t, m, request)
	answer(t, m, answered(request, reply))
	for _, field := range []string{`"effort":"high"`, `"store":false`, `"strict":false`, `"max_output_tokens":900`, `"prompt_cache_key":"t"`, `"encrypted_content"`} {
		same(t, []any{field, lastHas(server, field)}, []any{field, 1})
	}

	settings.Model, settings.Effort = "gpt-4.1", "" // it does not reason
	answer(t, openai.New(settings, llm.Responses), request)
}

func TestAzureGetsItsVersionAndItsKey(t *testing.T) {
	t.Parallel()
	server := always(t, modeltest.Say("Hi"))
	for _, address := range []string{server.AzureURL(), strings.Replace(server.AzureURL(), "?", "/chat/completions?", 1)} {
		answer(t, openai.New(model.Settings{URL: address, Model: "older", Key: "k", MaxOutput: 900}, llm.ChatCompletions), hello())
		same(t, lastHas(server, `"max_tokens":900`), 1) // older deployments refuse its new name
	}
	same(t, server.Refusals(), nil)
}

func TestOllamaIsNeverLeftToCutAPrompt(t *testing.T) {
	t.Parallel()
	server, request := always(t, modeltest.Say("Hi")), hello()
	request.Messages[0].Text = "The code is 7. " + strings.Repeat("and so on ", 4000)
	m := openai.New(model.Settings{URL: server.OllamaURL(), Model: "m", Window: 32_000}, llm.ChatCompletions)
	for range 2 {
		_, heard := heardFrom(t, m)
		same(t, heard, "Hi")
		answer(t, m, request)
	}
	same(t, len(server.Requests()), 5) // only the first was made twice
	same(t, server.Requests()[4].Messages[0].Text, request.Messages[0].Text)

	for address, window := range map[string]int{server.OllamaURL(): 1, server.ProxiedOllamaURL(): 32_000} {
		m := openai.New(model.Settings{URL: address, Model: "m", Window: window}, llm.ChatCompletions)
		answer(t, m, hello())
		_, err := m.Answer(t.Context(), request, nil)
		same(t, errors.Is(err, model.ErrOverflow), true)
	}
}

func TestAServerThatKnowsOnlyChatCompletionsIsAskedOnce(t *testing.T) {
	t.Parallel()
	const asked = "POST /v1/chat/completions"
	for fingerprint, want := range map[string][]string{"fp_1": {asked, asked}, "fp_ollama": {asked, "GET /api/version", asked}} {
		requests := make(chan string, 10)
		m := connect(modeltest.OpenAI, serve(t, func(w http.ResponseWriter, r *http.Request) { // it answers the same at any path
			requests <- r.Method + " " + r.URL.Path
			_, _ = io.WriteString(w, events(`{"system_fingerprint":"`+fingerprint+`","choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}`))
		}), "")
		same(t, []string{answer(t, m, hello()).Text, answer(t, m, hello()).Text}, []string{"Hi", "Hi"})
		same(t, len(requests), len(want))
		for _, request := range want {
			same(t, <-requests, request)
		}
	}
}

func TestAlternativesAtTheTopOfASchemaBecomeOneObject(t *testing.T) {
	t.Parallel()
	request := hello()
	request.Tools = []tool.Definition{{Name: "find", Arguments: jsontext.Value(`{
		"oneOf": [{"$ref": "#/$defs/id"}, {"properties": {"by": {"const": "name"}, "name": {"type": "string"}}, "required": ["by", "name"]}],
		"$defs": {"id": {"properties": {"by": {"const": "id"}, "id": {"type": "integer"}}, "required": ["by", "id"]}}}`)}}
	for _, format := range modelFormats {
		m, server := scripted(t, format, modeltest.Say("Hi"))
		answer(t, m, request)
		same(t, lastHas(server, `"properties":{"by":{"anyOf":[{"const":"id"},{"const":"name"}]},"id":{"type":"integer"},"name":{"type":"string"}},"required":["by"]`), 1)
	}
}

func TestThinkingGoesBackInOrderAndOnlyAfterWhatItFollowed(t *testing.T) {
	t.Parallel()
	const thought = `"type":"thinking"`
	for name, change := range map[string]func(*model.Request){
		"instruction": func(r *model.Request) { r.Instruction = "Be thorough." },
		"tools":       func(r *model.Request) { r.Tools = tools("find", "send") },
		"transcript":  func(r *model.Request) { r.Messages[0].Text = "[1 earlier turns are left out] Hello" },
	} {
		t.Run(name, func(t *testing.T) {
			m, server := scripted(t, modeltest.Anthropic, modeltest.Reply{
				Reasoning: "First.", Text: "Looking.", Calls: slices.Repeat([]modeltest.Call{{Name: "find", Arguments: "{}"}}, 2),
			})
			request := hello()
			request.Tools = tools("find")
			step := func(wantThoughts int) {
				t.Helper()
				request = answered(request, answer(t, m, request))
				same(t, []int{lastHas(server, thought), lastHas(server, `"cache_control"`)}, []int{wantThoughts, 2})
			}
			step(0)
			step(3)
			step(6)
			change(&request)
			step(0)
			step(3)
			same(t, server.Refusals(), nil)
		})
	}
}

func TestThinkingThatIsRefusedAllTheSameIsLeftOutForGood(t *testing.T) {
	t.Parallel()
	refusal := modeltest.Reply{Status: 400, Text: "messages.1.content.0: Invalid `signature` in `thinking` block"}
	thinks := modeltest.Reply{Reasoning: "Hmm.", Text: "Yes."}
	m, server := scripted(t, modeltest.Anthropic, thinks, refusal, thinks)
	request := hello()
	for _, wantThoughts := range []int{0, 0, 1, 2} {
		request = answered(request, answer(t, m, request))
		request.Messages = append(request.Messages, run.Message{Role: run.User, Text: "And?"})
		same(t, lastHas(server, `"type":"thinking"`), wantThoughts)
	}
	same(t, []int{len(server.Requests()), len(server.Refusals())}, []int{5, 0})
}

func TestAnthropicIsGivenRoomAndToldToGoOn(t *testing.T) {
	t.Parallel()
	m, server := scripted(t, modeltest.Anthropic, modeltest.Reply{Reasoning: "Hmm.", Text: "One,", Ending: modeltest.Paused}, modeltest.Say(" two."))
	reply := answer(t, m, hello())
	same(t, []any{reply.Text, reply.Usage.Output, server.Requests()[1].Last().Text}, []any{"One, two.", 2 * modeltest.OutputTokens, "One,"})
	same(t, lastHas(server, `"max_tokens":32000`), 1)

	answer(t, anthropic.New(model.Settings{URL: server.AnthropicURL(), Model: "claude-3-5-haiku", Effort: "low"}), hello())
	same(t, lastHas(server, `"max_tokens":8192`)+lastHas(server, `"effort":"low"`), 2)
}

func TestAnotherServerWithAnthropicsAPIIsOfferedLessOutput(t *testing.T) {
	t.Parallel()
	refusal := modeltest.Reply{Status: 400, Text: "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"}
	m, server := scripted(t, modeltest.Anthropic, refusal, refusal, modeltest.Say("Hi"))
	same(t, answer(t, m, hello()).Text, "Hi")
	same(t, lastHas(server, `"max_tokens":8000`), 1)
}
