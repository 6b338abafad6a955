package runs

import (
	"crypto/rand"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/logtest"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/otlptest"
	"docket/tests/tooltest"
)

const callersSpan = "00f067aa0ba902b7"

// newTrace returns the id of a trace that a caller has begun, and the header that continues it.
func newTrace(flags string) (id string, header []string) {
	random := make([]byte, 16)
	_, _ = rand.Read(random)
	id = hex.EncodeToString(random)
	return id, []string{"Traceparent", "00-" + id + "-" + callersSpan + "-" + flags}
}

// traced points a deployment at a collector of its own. Only a node's stopping sends its spans.
func traced(t *testing.T, d *harness.Deployment, env ...string) *otlptest.Collector {
	collector := otlptest.Start(t, "http/protobuf")
	d.Env = slices.Concat(d.Env, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL, "OTEL_BSP_SCHEDULE_DELAY=600000"}, env)
	return collector
}

func wantSpans(t *testing.T, c *otlptest.Collector, trace, name string, count int) []otlptest.Span {
	t.Helper()
	spans := c.Find(trace, name)
	if len(spans) != count {
		t.Fatalf("want %d of the span %q, got %d", count, name, len(spans))
	}
	return spans
}

func wantValues(t *testing.T, s otlptest.Span, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		expect.Equal(t, s.Name+": "+pair[0], s.Values[pair[0]], pair[1])
	}
}

func wantNoSpanToHold(t *testing.T, c *otlptest.Collector, words string) {
	t.Helper()
	for _, s := range c.Spans() {
		if strings.Contains(s.String(), words) {
			t.Errorf("a span holds %q: %s", words, s.String())
		}
	}
}

func sayWith(w *tooltest.Workshop, text string, header []string) string {
	w.T.Helper()
	conversation := w.Builder.Post("/bots/"+w.Bot+"/conversations", harness.Obj{}).ID()
	return w.Builder.Post("/conversations/"+conversation+"/turns", harness.Obj{"text": text}, header...).Str("run_id")
}

func TestOneTraceFollowsATurnPastAnApprovalToAnotherProcess(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := traced(t, d, "OTEL_SERVICE_NAME=desk", "OTEL_RESOURCE_ATTRIBUTES=deployment.environment.name=test")
	w := tooltest.Start(t, d, harness.Obj{}, tooltest.Answering("write", mcptest.Answer{Text: "a confidential result"}))
	trace, header := newTrace("01")
	run := sayWith(w, `box.write {"note":"confidential"}`, header)
	approval := w.Pending(run, "tool")
	w.Admin.Get("/events?actor=confidential")
	w.Node.Stop()
	w.MoveTo(d.Start(t))
	approving, header := newTrace("01")
	w.Builder.Post("/approvals/"+approval.ID()+"/approve", harness.Obj{"hash": approval.Str("hash"), "reason": "confidential"}, header...)
	w.WantOutcome(run, "ok")
	w.Node.Stop()

	request := wantSpans(t, c, trace, "POST /api/v1/conversations/:id/turns", 1)[0]
	expect.Equal(t, "the request's parent", request.Parent, callersSpan)
	wantValues(t, request, "service.name", "desk", "deployment.environment.name", "test", "http.request.method", "POST")
	turn := wantSpans(t, c, trace, "append conversation", 1)[0]
	expect.Equal(t, "the append's parent", turn.Parent, request.ID)
	var afterTurn []string
	for _, s := range c.Spans() {
		if s.Parent == turn.ID && strings.HasPrefix(s.Name, "project ") {
			afterTurn = append(afterTurn, s.Name)
		}
	}
	slices.Sort(afterTurn)
	expect.List(t, "the projections of the turn", afterTurn, "project erasures", "project history", "project runs")

	agents, chats := wantSpans(t, c, trace, "invoke_agent Scout", 2), wantSpans(t, c, trace, "chat scripted", 2)
	usage := []string{"gen_ai.usage.input_tokens", strconv.Itoa(modeltest.InputTokens), "gen_ai.usage.output_tokens", strconv.Itoa(modeltest.OutputTokens)}
	for i, state := range []string{"waiting", "succeeded"} {
		expect.Equal(t, "the agent's parent", agents[i].Parent, turn.ID)
		wantValues(t, agents[i], append(usage, "gen_ai.operation.name", "invoke_agent", "gen_ai.agent.id", w.Bot, "docket.run.id", run, "docket.run.state", state)...)
		expect.Equal(t, "the chat's parent", chats[i].Parent, agents[i].ID)
		expect.Equal(t, "the chat's kind", chats[i].Kind, otlp.Span_SPAN_KIND_CLIENT)
		wantValues(t, chats[i], append(usage, "gen_ai.operation.name", "chat", "gen_ai.provider.name", "openai", "gen_ai.request.model", "scripted")...)
	}
	expect.Equal(t, "the same process", agents[0].Values["service.instance.id"] == agents[1].Values["service.instance.id"], false)
	call := wantSpans(t, c, trace, "execute_tool box.write", 1)[0]
	expect.Equal(t, "the call's parent", call.Parent, agents[1].ID)
	wantValues(t, call, "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", "box.write", "error.type", "")

	approved := wantSpans(t, c, approving, "append run", 1)[0]
	expect.Equal(t, "the run links to its approval", slices.ContainsFunc(c.Find(trace, "append run"), func(s otlptest.Span) bool {
		return len(s.Links) == 1 && hex.EncodeToString(s.Links[0].SpanId) == approved.ID
	}), true)
	wantNoSpanToHold(t, c, "confidential")
}

func TestFailuresAreTracedByCodeAndAnUnsampledTurnNotAtAll(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := traced(t, d)
	w := tooltest.Start(t, d, tooltest.Settings("max_steps", 3))
	refused, header := newTrace("01")
	w.WantOutcome(sayWith(w, "confidential {}", header), "not_granted")
	looping, header := newTrace("01")
	w.Await(sayWith(w, "loop", header), "failed")
	dropped, header := newTrace("00")
	unsampled := sayWith(w, "hello", header)
	w.Await(unsampled, "succeeded")
	w.Node.Stop()

	wantValues(t, wantSpans(t, c, refused, "execute_tool", 1)[0], "error.type", "not_granted")
	agent := wantSpans(t, c, looping, "invoke_agent Scout", 1)[0]
	wantValues(t, agent, "error.type", "step_limit", "gen_ai.usage.input_tokens", strconv.Itoa(2*modeltest.InputTokens))
	expect.Equal(t, "its status", agent.Status.GetCode(), otlp.Status_STATUS_CODE_ERROR)
	expect.Equal(t, "a span of the unsampled trace", slices.ContainsFunc(c.Spans(), func(s otlptest.Span) bool { return s.Trace == dropped }), false)
	wantNoSpanToHold(t, c, unsampled)
	wantNoSpanToHold(t, c, "confidential")
}

func TestATraceReachesTheRunsOfAJobAndTheCallsOfAnOutsideAgent(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := traced(t, d)
	w := tooltest.Start(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})
	w.Rule("auto", "box.write")
	job, header := newTrace("01")
	w.Builder.Post("/jobs", jobtest.OneLane(harness.Obj{"specialist": w.Bot}), header...)
	harness.Eventually(t, "the lane's model is called", func() bool { return len(w.Model.Requests()) > 0 })
	outside, header := newTrace("01")
	agent := w.SignIn("/bots/", w.Bot)
	for _, tool := range []string{"list_documents", "box.write"} {
		agent.Post("//mcp", harness.Obj{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": harness.Obj{"name": tool}},
			append(header, "Accept", "application/json, text/event-stream")...)
	}
	w.Node.Stop()

	expect.Equal(t, "the lane's model is in the job's trace", len(c.Find(job, "chat scripted")) > 0, true)
	wantSpans(t, c, outside, "execute_tool list_documents", 1)
	wantSpans(t, c, outside, "execute_tool box.write", 1)
}

func TestATraceparentIsSealedAndRestoredButNotReplayed(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := traced(t, d)
	node := d.Start(t)
	admin := node.Admin()
	trace, header := newTrace("01")
	events := "/events?stream=bot-" + admin.Post("/bots", cast.BotProfile("private"), header...).ID()
	stored := admin.Get(events).Str("items.0.traceparent")
	expect.Contains(t, admin.Get("/events/export?format=cloudevents").Text, `"traceparent":"`+stored+`"`)
	admin.Post("/projections/history/rebuild", nil)
	harness.Eventually(t, "the rebuild is over", func() bool { return !strings.Contains(admin.Get("/projections").Text, `"rebuilding"`) })
	export := admin.Get("/audit/export").Text
	node.Stop()
	expect.Equal(t, "the event's traceparent", stored, "00-"+trace+"-"+wantSpans(t, c, trace, "append bot", 1)[0].ID+"-01")

	restored := harness.SQLite(t)
	restored.Env = d.Env
	expect.Contains(t, logtest.Restore(t, restored, strings.Replace(export, stored, header[1], 1)).Exits(1).Stderr(), "edited")
	logtest.Restore(t, restored, export).Exits(0)
	node = restored.Start(t)
	expect.Equal(t, "once restored", node.Admin().Get(events).Str("items.0.traceparent"), stored)
	node.Stop()
	wantSpans(t, c, trace, "project history", 1)
}

func TestTheStandardVariablesTurnTracesOnAndOff(t *testing.T) {
	t.Parallel()
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=URL "
	for name, example := range map[string]struct {
		protocol, env string
		stored, sent  bool
	}{
		"no endpoint":     {env: "OTEL_SERVICE_NAME=desk"},
		"disabled":        {env: endpoint + "OTEL_SDK_DISABLED=TRUE"},
		"no exporter":     {env: endpoint + "OTEL_TRACES_EXPORTER=none"},
		"never sampled":   {env: endpoint + "OTEL_TRACES_SAMPLER=always_off", stored: true},
		"traces endpoint": {env: "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=URL/v1/traces", stored: true, sent: true},
		"grpc":            {protocol: "grpc", env: endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", stored: true, sent: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, c := harness.SQLite(t), otlptest.Start(t, example.protocol)
			d.Env = strings.Fields(strings.ReplaceAll(example.env, "URL", c.URL))
			node := d.Start(t)
			_, header := newTrace("01")
			node.Admin().Post("/bots", cast.BotProfile("private"), header...)
			expect.Equal(t, "a traceparent is stored", strings.Contains(node.Admin().Get("/audit/export").Text, "traceparent"), example.stored)
			node.Stop()
			expect.Equal(t, "spans are sent", len(c.Spans()) > 0, example.sent)
		})
	}
}

func TestAWrongTraceVariableStopsTheServerFromStarting(t *testing.T) {
	t.Parallel()
	c := otlptest.Start(t, "http/protobuf")
	for variable, value := range map[string]string{
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": strings.TrimPrefix(c.URL, "http://"), "OTEL_EXPORTER_OTLP_PROTOCOL": "thrift",
		"OTEL_TRACES_EXPORTER": "zipkin", "OTEL_RESOURCE_ATTRIBUTES": "novalue",
	} {
		env := []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + c.URL, variable + "=" + value}
		out, _ := harness.Command(t.Context(), env, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir()).CombinedOutput()
		expect.Contains(t, string(out), variable+" must")
	}
}

func TestACollectorThatNeverAnswersHoldsUpNoCommand(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{}, 1)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case asked <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)
	d := harness.SQLite(t)
	// The first export outlasts the test, and the queue behind it is full at once.
	d.Env = []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + silent.URL, "OTEL_EXPORTER_OTLP_TIMEOUT=600000", "OTEL_BSP_EXPORT_TIMEOUT=600000",
		"OTEL_BSP_MAX_QUEUE_SIZE=2", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1",
	}
	node := d.Start(t)
	<-asked
	for range 10 {
		node.Admin().Post("/bots", cast.BotProfile("private"))
	}
	began := time.Now()
	node.Stop()
	expect.Equal(t, "it stops soon", time.Since(began) < 30*time.Second, true)
	expect.Contains(t, node.Log(), "did not take the last spans")
}
