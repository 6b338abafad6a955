package tooltest

import (
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"docket/eventstore"
	"docket/eventstore/sqlite"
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

// CutOffReply is a reply that ends in the middle of a sentence.
var CutOffReply = modeltest.Reply{Reasoning: "They will want the date.", Text: "It was sent on", Ending: modeltest.CutOff}

// StoreBehindItsBack stops the node, appends events as type, data, type, data, and starts it again.
// That is how a log looks if the command that stored them went no further.
func (w *Workshop) StoreBehindItsBack(stream string, events ...string) {
	w.T.Helper()
	version := int64(len(w.Admin.All("/events?stream=" + stream)))
	w.Node.Stop()
	log, err := sqlite.Open(w.T.Context(), filepath.Join(w.Deployment.Data, "log.db"))
	if err != nil {
		w.T.Fatal(err)
	}
	var stored []eventstore.Event
	for i := 0; i < len(events); i += 2 {
		stored = append(stored, eventstore.Event{
			ID: uuid.NewString(), Type: events[i], Time: time.Now(), Data: []byte(events[i+1]),
			Metadata: eventstore.Metadata{Schema: 1, Actor: eventstore.Actor{ID: w.Admin.ID, Kind: "person"}},
		})
	}
	if _, err := log.Append(w.T.Context(), stream, version, stored); err != nil || log.Close() != nil {
		w.T.Fatal(err)
	}
	w.MoveTo(w.Deployment.Start(w.T))
}

// MidCall returns a run whose call has reached the held tool.
func (w *Workshop) MidCall() string {
	w.T.Helper()
	w.Rule("auto", "box.held")
	before, run := len(w.Box.Calls()), w.Say("box.held")
	harness.Eventually(w.T, "the tool is called", func() bool { return len(w.Box.Calls()) > before })
	return run
}

// MidThought returns a run whose model does not answer.
func (w *Workshop) MidThought() string {
	w.T.Helper()
	before, run := len(w.Model.Requests()), w.Say("hang")
	harness.Eventually(w.T, "the model is called", func() bool { return len(w.Model.Requests()) > before })
	return run
}
