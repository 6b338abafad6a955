package adapter_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/lane"
	"docket/host/adapter"
)

func TestAnObserverShowsAndCountsWhatEachProgramPrints(t *testing.T) {
	t.Parallel()
	const (
		claudeCall = `{"type":"system","subtype":"init","model":"m"}
{"type":"assistant","message":{"id":"1","content":[{"type":"text","text":"Looking."}],"usage":{"input_tokens":1,"cache_read_input_tokens":4,"output_tokens":1}}}
{"type":"assistant","message":{"id":"1","content":[{"type":"tool_use","name":"Read","input":{"file_path":"a.go"}}],"usage":{"input_tokens":1,"cache_read_input_tokens":4,"output_tokens":1}}}
{"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"text","text":"package\na"}]}]}}
`
		opencodeStep = `{"type":"step_start"}
{"type":"step_finish","part":{"cost":0.25,"tokens":{"input":1,"output":2,"reasoning":3,"cache":{"read":4,"write":5}}}}
`
	)
	padding := strings.Repeat("x", 275)
	for name, c := range map[string]struct {
		kind                         lane.Kind
		stdout, stderr, shown, usage string
	}{
		"claude": {
			kind: lane.Claude,
			stdout: claudeCall + `{"type":"result","total_cost_usd":0.5,"usage":{"input_tokens":1},"modelUsage":{"small":{"inputTokens":10,"outputTokens":10},` +
				`"m":{"inputTokens":1,"cacheCreationInputTokens":2,"cacheReadInputTokens":4,"outputTokens":9}}}`,
			shown: "Looking.\n> Read a.go\n  package a\n", usage: `{"model":"m","input_tokens":17,"cached_tokens":4,"output_tokens":19,"cost_usd":0.5}`,
		},
		"claude, stopped": {kind: lane.Claude, stdout: claudeCall, shown: "Looking.\n> Read a.go\n  package a\n", usage: `{"model":"m","input_tokens":5,"cached_tokens":4,"partial":true}`},
		"codex, whose model counts nothing": {
			kind: lane.Codex, stdout: `A notice
{"type":"item.started","item":{"type":"command_execution","command":"cat token"}}
{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"` + padding + ` dkt_` + strings.Repeat("A", 26) + `"}}
{"type":"turn.completed","usage":{"input_tokens":0,"cached_input_tokens":0,"output_tokens":0}}`,
			shown: "A notice\n> shell cat token\n  " + padding + " " + access.StruckToken + "\n", usage: `{}`,
		},
		"opencode, failing in its third step": {
			kind: lane.OpenCode, stdout: opencodeStep + opencodeStep + `{"type":"step_start"}` + "\n" + `{"type":"error","error":{"name":"APIError"}}`,
			shown: "Error: APIError\n", usage: `{"input_tokens":20,"cached_tokens":8,"output_tokens":10,"cost_usd":0.5,"partial":true}`,
		},
		"a command": {
			kind: lane.Command, stdout: "docket-usage: only words", stderr: "docket-usage: {\"cost_usd\": 0}\r\nBusy.\ndocket-usage: {\"cost_usd\": -1}\n",
			shown: "Busy.\nError: Docket cannot read this docket-usage: line", usage: `{"cost_usd":0}`,
		},
	} {
		var screen strings.Builder
		o := adapter.Observe(adapter.Settings{Kind: c.kind}, adapter.Launch{}, &screen)
		_, _ = io.Copy(o.Stdout, iotest.OneByteReader(strings.NewReader(c.stdout)))
		_, _ = io.WriteString(o.Stderr, c.stderr)
		usage := o.End()
		if usage.Seconds <= 0 {
			t.Errorf("%s took no time", name)
		}
		usage.Seconds = 0
		if got, _ := json.Marshal(usage); string(got) != c.usage || !strings.HasPrefix(screen.String(), c.shown) {
			t.Errorf("%s: got %s and %q", name, got, screen.String())
		}
	}
}
