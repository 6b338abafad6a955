package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"docket/tests/harness"
)

// A model answers at once, in OpenAI's format. If it is offered the list of skills it asks for it, and then it ends the turn.
type model struct {
	*httptest.Server
	steps atomic.Int64 // its own calls, and the tool calls that it has asked for
}

func startModel() *model {
	m := new(model)
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		delta, reason := `{"content":"There is one skill, for making coworkers."}`, "stop"
		if m.steps.Add(1); bytes.Contains(request, []byte(`"list_bot_skills"`)) && !bytes.Contains(request, []byte(`"tool_call_id"`)) {
			delta, reason = `{"tool_calls":[{"index":0,"id":"call_1","type":"function","function":{"name":"list_bot_skills","arguments":"{}"}}]}`, "tool_calls"
			m.steps.Add(1)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%q}]}\n\ndata: [DONE]\n\n", delta, reason)
	}))
	return m
}

// ask starts a conversation with a coworker, and returns the path of the run that answers its first turn.
func (sc *script) ask(s server, bot string, where harness.Obj) string {
	conversation := sc.post(s, "/bots/"+bot+"/conversations", where).ID()
	return "/runs/" + sc.post(s, "/conversations/"+conversation+"/turns", harness.Obj{"text": "Which skills are there?"}).Str("run_id")
}

const runsAtOnce = 1000

func measureRuns(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	rates, err := inTurn(*runs, func() (float64, error) {
		d.model.steps.Store(0)
		began, asked := time.Now(), make([]string, runsAtOnce)
		sc := script{ctx: ctx, err: repeat(ctx, runsAtOnce, func(ctx context.Context, n int) error {
			sc := script{ctx: ctx}
			asked[n] = sc.ask(d.server, "general-assistant", harness.Obj{})
			return sc.err
		})}
		sc.await(d.server, asked[runsAtOnce-1], "state", "succeeded")
		for _, run := range asked {
			sc.await(d.server, run, "state", "succeeded")
		}
		return float64(d.model.steps.Load()) / time.Since(began).Seconds(), sc.err
	})
	if err == nil {
		report("durable run steps a second: calls of a model, and of a tool", rates[0])
	}
	return err
}
