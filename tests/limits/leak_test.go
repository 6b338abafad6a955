package limits

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/mcptest"
	"docket/tests/tooltest"
	"docket/tests/webhooktest"
)

func TestGoroutinesReturnToTheirIdleLevelAfterMixedWork(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
		answering, failing := webhooktest.NewReceiver(t, d, http.StatusNoContent), webhooktest.NewReceiver(t, d, http.StatusServiceUnavailable)
		held, _ := tooltest.Held()
		w := tooltest.Start(t, d, harness.Obj{}, held, mcptest.Tool{Name: "write"}, tooltest.Answering("broken", mcptest.Answer{Break: true}))
		host := jobtest.NewHost(w.Builder, "claude", jobtest.FullSupport)
		level := func() int {
			// A connection that is kept for the next request has goroutines, and is no leak.
			w.Model.HangUp()
			w.Box.HangUp()
			answering.CloseClientConnections()
			failing.CloseClientConnections()
			var counts []int
			for range 11 {
				time.Sleep(10 * time.Millisecond)
				counts = append(counts, harness.Goroutines(w.Admin.Client))
			}
			slices.Sort(counts)
			return counts[len(counts)/2]
		}
		harness.AwaitReady(t, w.Admin.Client)
		idle := level()

		// An idle node's count wavers by one or two. Anything that leaks does so in each round, and so by more.
		const rounds, wavering = 4, 2
		for range rounds {
			openAndDropSockets(w)
			endRunsEveryWay(w)
			serveAnOutsideAgent(w)
			abandonRequests(w, host)
			addAndRemoveAConnector(w)
			deliver(w, answering, failing)
			buildtest.NewRelease(w.Builder, buildtest.EchoBundle("", 1, buildtest.SoundCases...)).Publish()
			for _, projection := range w.Admin.Get("/projections").List("items") {
				w.Admin.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
			}
			harness.AwaitLiveProjections(t, w.Admin.Client)
		}
		now := 0
		defer func() { t.Logf("%d goroutines when idle, and %d after the work", idle, now) }()
		harness.Eventually(t, "the goroutines have ended", func() bool {
			now = level()
			return now <= idle+wavering
		})
	})
}

func openAndDropSockets(w *tooltest.Workshop) {
	for _, query := range []string{"", "after=0", "topics=roster"} {
		_ = w.Admin.Live(query).Conn.Close()
	}
	leaver := w.SignIn("/people/", w.Viewer.ID)
	feed := leaver.Live("")
	w.Admin.Do(http.MethodDelete, "/tokens/"+leaver.TokenID, nil).OK()
	feed.Closed()
}

func endRunsEveryWay(w *tooltest.Workshop) {
	approved, interrupted := w.Say("box.write"), w.Say("box.broken")
	cast.Decide(w.Builder, w.Pending(approved, "tool"), "approve").OK()
	w.WantOutcome(approved, "ok")
	cast.Decide(w.Builder, w.Pending(interrupted, "tool"), "approve").OK()
	cast.Decide(w.Builder, w.Pending(interrupted, "outcome_unknown"), "deny").OK()
	w.WantOutcome(interrupted, "outcome_unknown")
	for _, run := range []string{w.MidCall(), w.MidThought()} {
		w.Builder.Post("/runs/"+run+"/cancel", nil)
	}
}

const mcpHeaders = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"

func serveAnOutsideAgent(w *tooltest.Workshop) {
	agent := tooltest.NewOutsideAgent(w.T, w.SignIn("/bots/", w.Bot).Client)
	agent.Call("", "list_documents", nil)
	_ = agent.Close()
}

// abandonRequests hangs up on a body that is half sent, on a host's wait for work, and on an outside agent's wait for a tool.
func abandonRequests(w *tooltest.Workshop, host jobtest.Host) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"box.held"}}`
	before := len(w.Box.Calls())
	requests := []harness.Upload{
		harness.StartUpload(w.T, w.Builder.Client, "/bots", 100, "Content-Type: application/json\r\n"),
		harness.StartUpload(w.T, host.Client, "/hosts/"+host.ID+"/claim?wait=30", 0),
		harness.StartUpload(w.T, w.SignIn("/bots/", w.Bot).Client, "//mcp", len(call), mcpHeaders),
	}
	fmt.Fprint(requests[2], call)
	harness.Eventually(w.T, "the tool is called", func() bool { return len(w.Box.Calls()) > before })
	for _, request := range requests {
		_ = request.Close()
	}
	for _, run := range w.Admin.All("/runs?state=running") {
		w.Admin.Post("/runs/"+run.ID()+"/cancel", nil)
	}
}

func addAndRemoveAConnector(w *tooltest.Workshop) {
	name := "spare" + w.Head()
	w.Admin.Post("/connectors", harness.Obj{"name": name, "url": w.Box.URL})
	w.Admin.Do(http.MethodDelete, "/connectors/"+name, nil).OK()
}

// deliver has one event sent to a receiver that takes it, and to one that does not.
func deliver(w *tooltest.Workshop, answering, failing *webhooktest.Receiver) {
	for _, r := range []*webhooktest.Receiver{answering, failing} {
		id := w.Admin.Post("/subscriptions", harness.Obj{"url": r.URL, "types": []string{"bot.*"}, "secret": "DOCKET_SECRET_HOOK"}).ID()
		defer w.Admin.Do(http.MethodDelete, "/subscriptions/"+id, nil)
	}
	answering.Await(w.T, w.Admin.Get("/events?stream=bot-"+w.Admin.Post("/bots", cast.NamedProfile("News")).ID()).Str("items.0.id"))
}
