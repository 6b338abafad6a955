package model_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"docket/domain/llm"
	"docket/domain/run"
	"docket/tests/modeltest"
	"docket/workers/model"
	"docket/workers/model/openai"
)

// heardFrom returns a reply, and the words that were handed on.
func heardFrom(t *testing.T, m model.Model) (reply run.Reply, heard string) {
	t.Helper()
	reply, err := m.Answer(t.Context(), hello(), func(words string) { heard += words })
	same(t, err, nil)
	return reply, heard
}

func TestEachWayToEndBadlyIsKnown(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, format string) {
		faults := map[modeltest.Ending]run.Failure{modeltest.CutOff: run.ReplyCutOff}
		if format != modeltest.AGUI && format != modeltest.Ollama {
			faults[modeltest.Filtered], faults[modeltest.Refusal] = run.ReplyRefused, run.ReplyRefused
		}
		for ending, want := range faults {
			m, _ := scripted(t, format, modeltest.Reply{Text: "The fee is", Ending: ending})
			reply := answer(t, m, hello())
			same(t, []string{string(reply.Fault()), reply.Text}, []string{string(want), "The fee is"})
		}
		m, _ := scripted(t, format, modeltest.Reply{Reasoning: "Hmm.", Text: " \n"})
		reply := answer(t, m, hello())
		same(t, []string{string(reply.Fault()), reply.Reasoning}, []string{string(run.ReplyEmpty), "Hmm."})
	})
}

func TestAPromptThatIsFilteredIsARefusal(t *testing.T) {
	t.Parallel()
	m := connect(modeltest.OpenAI, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"code":"content_filter","message":"The response was filtered.","status":400}}`, http.StatusBadRequest)
	}), "")
	same(t, answer(t, m, hello()).Fault(), run.ReplyRefused)
}

func TestAnErrorInAStreamIsRetriedAndNoWordIsHeardTwice(t *testing.T) {
	t.Parallel()
	for _, format := range modelFormats {
		for said, wantHeard := range map[string]string{"": "The fee is due.", "The fee": "The fee is due.", "A fee": "A fee"} {
			t.Run(format+" after "+said, func(t *testing.T) {
				t.Parallel()
				m, _ := scripted(t, format, modeltest.Reply{Text: said, Ending: modeltest.Broken}, modeltest.Say("The fee is due."))
				reply, heard := heardFrom(t, m)
				same(t, []string{reply.Text, heard, string(reply.Fault())}, []string{"The fee is due.", wantHeard, ""})
			})
		}
	}
}

func TestOnlyAnErrorThatMayPassIsRetried(t *testing.T) {
	t.Parallel()
	whole := beginning[modeltest.OpenAI] + events(`{"choices":[{"finish_reason":"stop"}]}`)
	for stream, passes := range map[string]bool{
		events(`{"choices":[{"delta":{},"finish_reason":"error"}]}`):         true,
		events(`{"error":{"code":502,"message":"Upstream"}}`):                true,
		events(`{"error":"busy"}`):                                           true,
		events(`{"error":{"code":400,"message":"No."}}`):                     false,
		events(`{"error":{"type":"invalid_request_error","message":"No."}}`): false,
	} {
		_, err := replay(t, modeltest.OpenAI, stream, whole).Answer(t.Context(), hello(), nil)
		same(t, err == nil, passes)
	}
}

func TestEachProvidersOverflowIsKnownAndNotRetried(t *testing.T) {
	t.Parallel()
	for _, format := range modelFormats {
		m, server := scripted(t, format, modeltest.Say("Hi"))
		server.Window = 1
		_, err := m.Answer(t.Context(), hello(), nil)
		same(t, errors.Is(err, model.ErrOverflow), true)
		same(t, len(server.Refusals()), 1)
	}
}

// chunks is a whole stream of Chat Completions, with these deltas.
func chunks(deltas ...string) (stream string) {
	for _, delta := range deltas {
		stream += events(`{"choices":[{"delta":` + delta + `}]}`)
	}
	return stream + events(`{"choices":[{"finish_reason":"stop"}]}`)
}

// inPieces sends a text so many characters at a time.
func inPieces(text string, size int) string {
	var deltas []string
	for runes := []rune(text); len(runes) > 0; runes = runes[min(size, len(runes)):] {
		deltas = append(deltas, fmt.Sprintf(`{"content":%q}`, string(runes[:min(size, len(runes))])))
	}
	return chunks(deltas...)
}

func TestReasoningInTheTextIsKeptApartWhereverTheTextIsCut(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][2]string{
		"<think>Let me see.</think>\n\nYes.":   {"Yes.", "Let me see."},
		"\n<thinking>a < b</thinking> Yes.":    {"Yes.", "a < b"},
		"[THINK]Hmm.[/THINK]Yes [1]":           {"Yes [1]", "Hmm."},
		"◁think▷Hmm.◁/think▷Grüß":              {"Grüß", "Hmm."},
		"<think>a</think><think>b</think>Yes.": {"Yes.", "a\nb"},
		"First.\n<think>Hmm.</think>\nThen.":   {"First.\nThen.", "Hmm."},
		"<think>I never fini":                  {"", "I never fini"},
		"1 <t":                                 {"1 <t", ""},
	} {
		for _, size := range []int{1, 2, 5, 1000} {
			reply, heard := heardFrom(t, replay(t, modeltest.OpenAI, inPieces(text, size)))
			same(t, []string{reply.Text, reply.Reasoning, heard}, []string{want[0], want[1], want[0]})
		}
	}
}

func TestAnAnswerThatSpeaksOfTheTagsLosesNothing(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Models write <think> and then </think>.",
		"End with `</think>`:\n```\n<think>a</think>```",
		"The tag </think> ends it, and </think> is all it takes.",
		"It ends with </think>",
		`It ends with "</think>" (or **</think>**).`,
		`{"tag":"</think>"}`,
		"That is one. </think> is the other.",
		"The tags are these.\n<think> opens, and\n</think> closes.",
		"They write:\n<think>Hmm.</think>\nThen they answer.",
		"The last line is:\n\n</think>\n\nNothing follows.",
		"Here is the first line.\n<think>\nNothing closes it.",
	} {
		for _, size := range []int{1, 3, 1000} {
			reply, heard := heardFrom(t, replay(t, modeltest.OpenAI, inPieces(text, size)))
			same(t, []string{reply.Text, reply.Reasoning, heard}, []string{text, "", text})
		}
	}
}

func TestReasoningWithNoOpeningTagIsKeptApart(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][2]string{
		"Hmm.</think>Yes.":         {"Yes.", "Hmm."},
		"let me see</think> yes":   {"yes", "let me see"},
		"Hmm. </think> Yes.":       {"Yes.", "Hmm."},
		`Say "Yes."</think>"Yes."`: {`"Yes."`, `Say "Yes."`},
		"</think>4":                {"4", ""},
		"Hmm\n</think>":            {"", "Hmm"},
	} {
		for _, size := range []int{1, 1000} {
			reply, _ := heardFrom(t, replay(t, modeltest.OpenAI, inPieces(text, size)))
			same(t, [2]string{reply.Text, reply.Reasoning}, want)
		}
	}
}

func TestAModelWhoseTemplateOpensItsReasoningIsLearnt(t *testing.T) {
	t.Parallel()
	stream := inPieces("One ` tick. Let me see.\n</think>\n\nYes.", 3)
	m := replay(t, modeltest.OpenAI, stream, beginning[modeltest.OpenAI]+cutOff[modeltest.OpenAI], stream, stream, inPieces("Plainly.", 3))
	reply, _ := heardFrom(t, m)
	same(t, []string{reply.Text, reply.Reasoning}, []string{"Yes.", "One ` tick. Let me see."})
	same(t, answer(t, m, hello()).Text, "Hi") // one reply is no habit, so this one keeps its partial text
	answer(t, m, hello())
	for _, want := range []string{"Yes.", "Plainly."} {
		reply, heard := heardFrom(t, m)
		same(t, []string{reply.Text, heard}, []string{want, want})
	}
}

func TestReasoningInFieldsAndContentInListsAreRead(t *testing.T) {
	t.Parallel()
	for _, deltas := range [][]string{
		{`{"reasoning_content":"Hmm."}`, `{"content":"Yes."}`},
		{`{"reasoning":"Hmm.","reasoning_content":"Hmm.","content":null}`, `{"content":"Yes."}`},
		{`{"reasoning":"Hmm.","content":""}`, `{"content":[{"type":"text","text":"Ye"},{"type":"text","text":"s."}]}`},
		{`{"reasoning_details":[{"type":"reasoning.text","text":"Hmm."}]}`, `{"content":["Yes."]}`},
		{`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hmm."}]},{"type":"text","text":"Yes."}]}`},
		{`{"content":[{"type":"reasoning","summary":[{"type":"summary_text","text":"Hmm."}]}]}`, `{"content":"Yes."}`},
	} {
		reply, heard := heardFrom(t, replay(t, modeltest.OpenAI, chunks(deltas...)))
		same(t, []string{reply.Text, reply.Reasoning, heard}, []string{"Yes.", "Hmm.", "Yes."})
	}
}

func TestASilentCallIsEndedWithWhatItHadSaid(t *testing.T) {
	t.Parallel()
	for _, said := range []string{"", "Hi"} {
		var asked atomic.Int64
		root := serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if asked.Add(1); said != "" {
				_, _ = io.WriteString(w, beginning[modeltest.OpenAI])
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		})
		m := openai.New(model.Settings{URL: root, Model: "m", Silence: time.Second}, llm.ChatCompletions)
		reply, err := m.Answer(t.Context(), hello(), nil)
		same(t, errors.Is(err, model.ErrSilent) && strings.Contains(err.Error(), "sent nothing for 1s"), true)
		same(t, []any{reply.Text, asked.Load()}, []any{said, int64(1)})
	}
}
