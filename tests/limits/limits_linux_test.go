package limits

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
	"docket/tests/webhooktest"
)

const kib, mib = 1 << 10, 1 << 20

// A limit is one that the docs state, and a way to make a request of any size in its unit.
type limit struct {
	name      string
	most, far int
	request   func(size int) probe
	status    int
	says      string
	// unreachable says that a request of exactly the most is refused for another reason, or is too costly to make here.
	unreachable bool
	// records is the event that the refusal leaves in the log, if it is one at a gate.
	records string
}

// A probe is a request that is ready to be sent. By default it is the admin's.
type probe struct {
	method, path string
	body         any
	headers      []string
	by           *harness.Client
}

func posting(path string, body any) probe {
	return probe{method: http.MethodPost, path: path, body: body}
}

// A cappedNode is a server that is ended if it wants more than half a GiB. As an operator would, the test tells Go to aim lower.
type cappedNode struct {
	cast.Actor
	process *harness.Node
}

func newCappedNode(t *testing.T) cappedNode {
	d := harness.SQLite(t)
	d.Env = []string{"GOMEMLIMIT=256MiB", "DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
	d.UseModel(modeltest.Start(t, runtest.Echo).OpenAIURL())
	node := d.Start(t)
	node.CapMemory(512)
	t.Cleanup(func() {
		if !t.Failed() {
			t.Logf("the node held at most %d MiB, and worked for %v", node.PeakMemory(), node.CPU())
		}
	})
	return cappedNode{cast.Actor{Client: node.Admin()}, node}
}

func (n cappedNode) send(p probe) harness.Reply {
	if p.by == nil {
		p.by = n.Client
	}
	return p.by.Do(p.method, p.path, p.body, p.headers...)
}

// storedBy returns the types of the events that are appended while something is done. Its queries also show that the server still answers.
func (n cappedNode) storedBy(do func()) string {
	head := n.Get("/workspaces").Str("position")
	do()
	return strings.Join(harness.Column(n.All("/events?from=" + head)[1:], "type"), " ")
}

// refused reports whether a reply is a problem, or its counterpart in MCP.
func refused(r harness.Reply) bool {
	return r.Header.Get("Content-Type") == "application/problem+json" || r.At("result.isError").Value == true
}

// stall is far more processor time than any refusal needs, and far less than a parser takes once it has run away.
const stall = 10 * time.Second

func (n cappedNode) check(t *testing.T, l limit) {
	for _, size := range []int{l.most + 1, l.far} {
		var reply harness.Reply
		request := l.request(size)
		stored := n.storedBy(func() {
			before := n.process.CPU()
			reply = n.send(request)
			if worked := n.process.CPU() - before; worked > stall {
				t.Errorf("%s, at %d: the refusal took %v of processor time", l.name, size, worked)
			}
		})
		if !refused(reply) || reply.Status != l.status || !strings.Contains(reply.Text, l.says) || len(reply.Text) > 64*kib {
			t.Errorf("%s, at %d: want a short %d that says %q, got %d: %.400s", l.name, size, l.status, l.says, reply.Status, reply.Text)
		}
		expect.Equal(t, fmt.Sprintf("%s, at %d: what was stored", l.name, size), stored, l.records)
	}
	if l.unreachable {
		return
	}
	if reply := n.send(l.request(l.most)); refused(reply) || reply.Status/100 != 2 {
		t.Errorf("%s, at %d: want it taken, got %d: %.400s", l.name, l.most, reply.Status, reply.Text)
	}
}

func TestInputPastEachStatedLimitIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	for area, limits := range map[string]func(cappedNode) []limit{
		"requests": requestLimits, "formats": formatLimits, "roster": rosterLimits, "documents": documentLimits, "bundles": bundleLimits,
		"expressions": expressionLimits, "suites": suiteLimits, "mcp": mcpLimits, "jobs": jobLimits,
	} {
		t.Run(area, func(t *testing.T) {
			t.Parallel()
			n := newCappedNode(t)
			for _, l := range limits(n) {
				n.check(t, l)
			}
			logtest.WantProjectionsLive(t, n.Actor)
		})
	}
}

// spaces is an endless stream of them.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestWhatNeverEndsIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	n := newCappedNode(t)
	stored := n.storedBy(func() {
		expect.Equal(t, "a body that is only declared", harness.StartUpload(t, n.Client, "/documents", 1<<30).Status(), 413)

		chunked, err := http.NewRequestWithContext(t.Context(), http.MethodPost, n.URL+harness.Route("/documents"), spaces{})
		if err != nil {
			t.Fatal(err)
		}
		chunked.Header.Set("Authorization", "Bearer "+n.Token)
		response, err := http.DefaultClient.Do(chunked)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		problem, _ := io.ReadAll(response.Body) // the server hangs up in the end
		expect.Equal(t, "a chunked body", response.StatusCode, 413)
		expect.Contains(t, string(problem), "at most 4 MiB")

		expect.Equal(t, "long headers", harness.StartUpload(t, n.Client, "/documents", 0, "X-Padding: "+letters(70*kib)+"\r\n").Status(), 431)

		for _, size := range []int{4*kib + 1, 64 * kib} {
			feed := n.Live("")
			_ = feed.Conn.WriteMessage(websocket.BinaryMessage, make([]byte, size)) // the server may hang up before its end
			_, code := feed.Closed()
			expect.Equal(t, "a long websocket message", code, websocket.CloseMessageTooBig)
		}
	})
	expect.Equal(t, "what was stored", stored, "")
}

func TestWhatWaitsForAnAnswerIsLimited(t *testing.T) {
	t.Parallel()
	n := newCappedNode(t)
	host := jobtest.NewHost(n.Actor, "command", jobtest.FullSupport)
	n.Post("/jobs", jobtest.OneLane(harness.Obj{"permission": "ask"}))
	ask := posting(jobtest.LeasePath(host.Claim(), "asks"), harness.Obj{"tool": "Bash"})
	ask.by = host.Client
	bot := n.Post("/bots", cast.BotProfile("private")).ID()
	n.Post("/bots/"+bot+"/pause", nil)
	for most, request := range map[int]probe{100: posting(runtest.Open(n.Actor, bot)+"/turns", harness.Obj{"text": "Well?"}), 200: ask} {
		for range most {
			n.send(request).OK()
		}
		stored := n.storedBy(func() {
			expect.Contains(t, n.send(request).Problem(409, "too_many_pending").Str("detail"), fmt.Sprint(most))
		})
		expect.Equal(t, "what was stored", stored, "")
	}
}
