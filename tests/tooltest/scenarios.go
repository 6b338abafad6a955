package tooltest

import (
	"context"
	"sync/atomic"
	"testing"

	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

// PolicyWorkshop has three tools, which are denied, need two people, and need nobody.
func PolicyWorkshop(t *testing.T, d *harness.Deployment) (w *Workshop, elsewhere *mcptest.Server) {
	tools := []mcptest.Tool{{Name: "drop"}, {Name: "pay"}, {Name: "read"}}
	elsewhere = mcptest.Start(t, tools...)
	d.Flags = append(d.Flags, "--allow-host", elsewhere.Host)
	w = Start(t, d, harness.Obj{}, tools...)
	w.Rule("deny", "box.drop")
	w.Rule("approve-dual", "box.pay")
	w.Rule("auto", "box.read")
	return w, elsewhere
}

// FailingAfterItsTool starts a workshop whose model calls the tool that a turn names, and then gives a bad reply until it is mended.
func FailingAfterItsTool(t *testing.T, d *harness.Deployment, bad modeltest.Reply) (w *Workshop, mended *atomic.Bool) {
	mended = new(atomic.Bool)
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Last().Role != "tool" && doctest.AnchorInBriefing.MatchString(r.System):
			return doctest.Editor(r)
		case r.Last().Role != "tool":
			return Script(r)
		case !mended.Load():
			return bad
		}
		return modeltest.Say("It is sent.")
	})
	w = Start(t, d, harness.Obj{
		"models": harness.Obj{"flaky": harness.Obj{"url": model.OpenAIURL(), "model": "scripted"}}, "tiers": harness.Obj{"mid": "flaky"},
	}, mcptest.Tool{Name: "send"})
	w.Model = model
	w.Rule("auto", "box.send")
	return w, mended
}

var CutOffReply = modeltest.Reply{Reasoning: "They will want the date.", Text: "It was sent on", Ending: modeltest.CutOff}

// Held returns a tool, "held", that answers once the channel is closed.
func Held() (mcptest.Tool, chan struct{}) {
	release := make(chan struct{})
	return mcptest.Tool{Name: "held", Handle: func(ctx context.Context, _ string) mcptest.Answer {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return mcptest.Answer{Text: "done"}
	}}, release
}

func Answering(name string, answer mcptest.Answer) mcptest.Tool {
	return mcptest.Tool{Name: name, Handle: func(context.Context, string) mcptest.Answer { return answer }}
}
