package tests

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

var goroutinesMetric = regexp.MustCompile(`\ngo_goroutines (\d+)`)

func goroutines(node *harness.Client) int {
	count, _ := strconv.Atoi(goroutinesMetric.FindStringSubmatch(node.Get("//metrics").Text)[1])
	return count
}

func TestGoroutinesReturnToTheirIdleLevelAfterMixedWork(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		d.Env = []string{"DOCKET_SECRET_HOOK=" + signingSecret}
		answering, failing := newReceiver(t, d, http.StatusNoContent), newReceiver(t, d, http.StatusServiceUnavailable)
		held, _ := workHeld()
		w := workStart(t, d, harness.Obj{}, held, mcptest.Tool{Name: "write"}, workAnswering("broken", mcptest.Answer{Break: true}))
		host := newPuppet(w.builder, "claude", fullSupport)
		level := func() int {
			// A connection that is kept for the next request has goroutines, and is no leak.
			w.model.HangUp()
			w.box.HangUp()
			answering.CloseClientConnections()
			failing.CloseClientConnections()
			var counts []int
			for range 11 {
				time.Sleep(10 * time.Millisecond)
				counts = append(counts, goroutines(w.admin.Client))
			}
			slices.Sort(counts)
			return counts[len(counts)/2]
		}
		awaitReady(t, w.admin.Client)
		idle := level()

		// An idle node's count wavers by one or two. Anything that leaks does so in each round, and so by more.
		const rounds, wavering = 4, 2
		for range rounds {
			w.openAndDropSockets()
			w.endRunsEveryWay()
			w.serveAnOutsideAgent()
			w.abandonRequests(host)
			w.addAndRemoveAConnector()
			w.deliver(answering, failing)
			newRelease(w.builder, echoBundle("", 1, soundCases...)).publish()
			for _, projection := range w.admin.Get("/projections").List("items") {
				w.admin.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
			}
			awaitLiveProjections(t, w.admin.Client)
		}
		now := 0
		defer func() { t.Logf("%d goroutines when idle, and %d after the work", idle, now) }()
		harness.Eventually(t, "the goroutines have ended", func() bool {
			now = level()
			return now <= idle+wavering
		})
	})
}

func (w *workshop) openAndDropSockets() {
	for _, query := range []string{"", "after=0", "topics=roster"} {
		_ = w.admin.Live(query).Conn.Close()
	}
	leaver := w.signIn("/people/", w.viewer.id)
	feed := leaver.Live("")
	w.admin.Do(http.MethodDelete, "/tokens/"+leaver.tokenID, nil).OK()
	feed.Closed()
}

func (w *workshop) endRunsEveryWay() {
	approved, interrupted := w.say("box.write"), w.say("box.broken")
	workDecide(w.builder, w.pending(approved, "tool"), "approve").OK()
	w.wantOutcome(approved, "ok")
	workDecide(w.builder, w.pending(interrupted, "tool"), "approve").OK()
	workDecide(w.builder, w.pending(interrupted, "outcome_unknown"), "deny").OK()
	w.wantOutcome(interrupted, "outcome_unknown")
	for _, run := range []string{w.midCall(), w.midThought()} {
		w.builder.Post("/runs/"+run+"/cancel", nil)
	}
}

const mcpHeaders = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"

func (w *workshop) serveAnOutsideAgent() {
	agent := newOutsideAgent(w.t, w.signIn("/bots/", w.bot).Client)
	agent.call("", "list_documents", nil)
	_ = agent.Close()
}

// abandonRequests hangs up on a body that is half sent, on a host's wait for work, and on an outside agent's wait for a tool.
func (w *workshop) abandonRequests(host puppet) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"box.held"}}`
	before := len(w.box.Calls())
	requests := []upload{
		startUpload(w.t, w.builder.Client, "/bots", 100, "Content-Type: application/json\r\n"),
		startUpload(w.t, host.Client, "/hosts/"+host.id+"/claim?wait=30", 0),
		startUpload(w.t, w.signIn("/bots/", w.bot).Client, "//mcp", len(call), mcpHeaders),
	}
	fmt.Fprint(requests[2], call)
	harness.Eventually(w.t, "the tool is called", func() bool { return len(w.box.Calls()) > before })
	for _, request := range requests {
		_ = request.Close()
	}
	for _, run := range w.admin.All("/runs?state=running") {
		w.admin.Post("/runs/"+run.ID()+"/cancel", nil)
	}
}

func (w *workshop) addAndRemoveAConnector() {
	name := "spare" + w.head()
	w.admin.Post("/connectors", harness.Obj{"name": name, "url": w.box.URL})
	w.admin.Do(http.MethodDelete, "/connectors/"+name, nil).OK()
}

// deliver has one event sent to a receiver that takes it, and to one that does not.
func (w *workshop) deliver(answering, failing *receiver) {
	for _, r := range []*receiver{answering, failing} {
		id := w.admin.Post("/subscriptions", harness.Obj{"url": r.URL, "types": []string{"bot.*"}, "secret": "DOCKET_SECRET_HOOK"}).ID()
		defer w.admin.Do(http.MethodDelete, "/subscriptions/"+id, nil)
	}
	answering.await(w.t, w.admin.Get("/events?stream=bot-"+w.admin.Post("/bots", crashBot("News")).ID()).Str("items.0.id"))
}
