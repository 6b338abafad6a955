package host

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func (r *rig) submitFourLanes() string {
	return r.Post("/jobs", harness.YAML(fmt.Sprintf(`
objective: Ship it; $(touch pwned) #{pane_id}
lanes:
  - {task_id: design, specialist: architect, prompt: Design it.}
  - {task_id: build, specialist: backend, prompt: Build it., depends_on: [design], review: {host_id: %s}}
  - {task_id: guide, specialist: writer, prompt: Explain it.}
  - {task_id: notes, specialist: writer, prompt: Announce it., depends_on: [build]}`, r.ID))).ID()
}

func awaitFile(t *testing.T, elem ...string) {
	t.Helper()
	harness.Eventually(t, filepath.Join(elem...)+" exists", func() bool {
		_, err := os.Stat(filepath.Join(elem...))
		return err == nil
	})
}

const needsTheDesign = `told "design on" && grep -q "design on" "$DOCKET_BUS/handoffs/architect-design.md" || exit 9`

func TestAHostRunsAJobOnEachRung(t *testing.T) {
	t.Parallel()
	for _, rung := range []string{"tmux", "native", "subagent", "serial"} {
		t.Run(rung, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, harness.SQLite(t), rung)
			r.write(r.work, "build.sh", needsTheDesign)
			if rung == "tmux" {
				r.write(r.work, "notes.sh", "touch last; until [ -f go ]; do sleep 0.05; done; echo resumed >&2")
			}
			r.start()
			id, drops := r.submitFourLanes(), []string{rung, "shared_folder"}
			if rung == "tmux" {
				awaitFile(t, r.work, "last")
				panes := map[string]string{}
				for line := range strings.Lines(r.tmux("list-panes", "-s", "-t", id, "-F", "#{pane_title} #{pane_id}")) {
					title, pane, _ := strings.Cut(strings.TrimSpace(line), " ")
					panes[title] += r.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", pane)
					r.tmux("send-keys", "-t", pane, "C-s") // which must hold nothing up
				}
				expect.Equal(t, "panes", len(panes), 5)
				for title, shown := range map[string]string{"orchestrator": "design (architect): handed over", "architect": "working on design",
					"backend": "working on build", "writer": "working on guide", "reviewer": "review_result"} {
					expect.Contains(t, panes[title], shown)
				}
				r.write(r.work, "go", "")
				drops = drops[1:]
			}
			job := jobtest.Await(r.Actor, id, "succeeded")
			expect.List(t, "summaries", harness.Column(job.List("lanes"), "receipt.summary"), "design on "+rung, "build on "+rung, "guide on "+rung, "notes on "+rung)
			expect.Equal(t, "the review", job.Str("lanes.1.reviews.0.decision"), "pass")
			expect.List(t, "drops", harness.Column(r.All("/events?type=lane.degraded"), "data.to"), drops...)
			awaitFile(t, r.work, ".guild/runs", id, "handoffs/writer-notes.md")
			expect.Contains(t, harness.Read(t, filepath.Join(r.work, ".guild/hosts", r.ID, "capability.json")), r.ID, "guild.host_capability.v1")
			if rung == "tmux" {
				harness.Eventually(t, "the session has closed", func() bool { return r.tmux("list-sessions") == "" })
			}
		})
	}
}

func TestAHostRoutesLanesAndReviewsOverSSH(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "native")
	route, there := r.route("backend")
	r.write(there, "build.sh", needsTheDesign+"; touch built")
	host := r.start()
	id := r.submitFourLanes()
	jobtest.Await(r.Actor, id, "succeeded")
	for _, file := range []string{"built", ".guild/runs/" + id + "/handoffs/writer-notes.md"} {
		awaitFile(t, there, file)
	}
	expect.Contains(t, r.Get("/events?limit=1000&correlation="+id).Text, "ssh box")
	expect.Contains(t, r.Get("/jobs/"+id+"/lanes/build/output").Text, "reviewing in "+there)

	_ = host.Cmd.Process.Signal(syscall.SIGTERM)
	host.Exits(0)
	route["agent"] = r.agent(false)
	r.start()
	id = r.submit(there, "look", "", harness.Obj{"specialist": "backend", "permission": "deny"})
	expect.Contains(t, jobtest.Await(r.Actor, id, "failed").Text, "host_unavailable", "deny cannot be enforced")
	r.write(r.home, "known_hosts", "")
	id = r.submit(there, "stranger", "", harness.Obj{"specialist": "backend"})
	expect.Contains(t, jobtest.Await(r.Actor, id, "failed").Text, "Host key verification failed")
}

// shortLeases may lapse unbidden on a busy machine, so a test must not count attempts.
func shortLeases(t *testing.T) *harness.Deployment {
	t.Helper()
	return harness.Configure(t, harness.SQLite(t), harness.Obj{"hosts": harness.Obj{"lease_seconds": 3, "silence_seconds": 60}})
}

func TestASuspendedHostLosesNothingAndLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	r := newRig(t, shortLeases(t), "native")
	r.config["concurrency"] = 1 // or a claim in flight would take the lane, and lapse too
	host := r.start()
	id := r.submit(r.work, "slow", `[ -f slow.pid ] || { echo $$ >slow.pid; exec sleep 90; }`, nil)
	awaitEnd := r.grandchild(r.work, "slow")
	_ = host.Cmd.Process.Signal(syscall.SIGSTOP)
	awaitEnd()
	_ = host.Cmd.Process.Signal(syscall.SIGCONT)
	expect.Equal(t, "the receipt", jobtest.Await(r.Actor, id, "succeeded").Str("lanes.0.receipt.summary"), "slow on native")
}

func TestALaneThatIsClaimedAgainHasOneAgentAndOneRepairRound(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "native")
	host := r.start()
	id := r.submit(r.work, "stubborn", `
if [ ! -f runs ]; then echo first >runs
elif [ ! -f stubborn.pid ]; then echo repair >>runs; linger
elif [ -d "/proc/$(cat stubborn.pid)" ]; then echo overlapping >>runs
else echo again >>runs
fi
echo Done.; exit`, nil)
	r.grandchild(r.work, "stubborn")
	asHost := *r.Client
	asHost.Token = strings.TrimSpace(harness.Read(t, filepath.Join(r.home, "token")))
	asHost.Post("/jobs/"+id+"/lanes/stubborn/release?lease=1", harness.Obj{})
	expect.Contains(t, jobtest.Await(r.Actor, id, "failed").Text, "receipt_invalid")
	harness.Eventually(t, "the host has let go", func() bool { return strings.Contains(host.Stderr(), "not accepted") })
	expect.List(t, "runs", strings.Fields(harness.Read(t, filepath.Join(r.work, "runs"))), "first", "repair", "again")
	expect.Equal(t, "repair rounds", strings.Count(host.Stderr(), "to be mended"), 1)
}

func TestPanesSpillIntoWindowsAndComeBackWhenClosed(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "tmux")
	r.config["concurrency"] = 1
	r.write(r.work, "closed.sh", "linger")
	r.write(r.work, "next.sh", "linger")
	lanes := []harness.Obj{{"task_id": "closed", "specialist": "writer", "prompt": "Go."}, {"task_id": "next", "specialist": "writer", "prompt": "Go."}}
	for i := range 9 {
		name := fmt.Sprint("s", i)
		lanes = append(lanes, harness.Obj{"task_id": name, "specialist": name, "prompt": "Go.", "depends_on": []string{"next"}})
	}
	r.start()
	id := r.Post("/jobs", harness.Obj{"objective": "Fill the window.", "lanes": lanes}).ID()
	awaitEnd := r.grandchild(r.work, "closed")
	expect.List(t, "panes in each window", strings.Fields(r.tmux("list-windows", "-F", "#{window_panes}")), "9", "2")
	for _, title := range []string{"orchestrator", "writer"} {
		r.tmux("kill-pane", "-t", strings.TrimSpace(r.tmux("list-panes", "-a", "-f", "#{==:#{pane_title},"+title+"}", "-F", "#{pane_id}")))
	}
	awaitEnd()
	r.grandchild(r.work, "next")
	expect.Contains(t, r.tmux("list-panes", "-a", "-F", "#{pane_title}"), "orchestrator", "writer")
	expect.Contains(t, r.Get("/jobs/"+id).Text, "its pane was closed")
}

func TestAHostLetsGoOfAJobWhoseFilesAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "tmux")
	server, err := url.Parse(r.URL)
	if err != nil {
		t.Fatal(err)
	}
	var forgotten atomic.Bool
	forward := httputil.NewSingleHostReverseProxy(server)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if forgotten.Load() && strings.HasSuffix(request.URL.Path, "/files") {
			http.NotFound(w, request)
			return
		}
		forward.ServeHTTP(w, request)
	}))
	t.Cleanup(proxy.Close)
	r.URL = proxy.URL
	host := r.start()
	r.submit(r.work, "last", "touch last; until [ -f go ]; do sleep 0.05; done", nil)
	awaitFile(t, r.work, "last")
	forgotten.Store(true)
	r.write(r.work, "go", "")
	harness.Eventually(t, "the session has closed", func() bool { return r.tmux("list-sessions") == "" })
	_ = host.Cmd.Process.Signal(syscall.SIGTERM)
	host.Exits(0) // so it was not its death that closed them
}

func TestAKilledHostLosesNothingAndLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	for place, rung := range map[string]string{"process": "native", "pane": "tmux", "box": "native"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, shortLeases(t), rung)
			work := r.work
			if place == "box" {
				_, work = r.route("writer")
			}
			host := r.start()
			first := r.ID
			id := r.submit(work, "slow", "[ -f slow.pid ] || linger", nil)
			awaitEnd := r.grandchild(work, "slow")
			_ = host.Cmd.Process.Kill()
			awaitEnd()
			if rung == "tmux" {
				harness.Eventually(t, "the session has closed", func() bool { return r.tmux("list-sessions") == "" })
			}
			r.Token = "" // it has kept its own
			r.start()
			r.Client = r.node.Admin()
			expect.Equal(t, "the host", r.ID, first)
			expect.Equal(t, "the receipt", jobtest.Await(r.Actor, id, "succeeded").Str("lanes.0.receipt.summary"), "slow on "+rung)
		})
	}
}

func TestAHostEndsEverythingThatALaneStarted(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "tmux")
	host := r.start()
	late := r.submit(r.desk, "late", "linger", harness.Obj{"timeout_seconds": 2})
	slow := r.submit(r.desk, "slow", `sleep 1.1; told "front matter is missing" || { echo Done.; exit; }`, harness.Obj{"timeout_seconds": 2})
	unwanted := r.submit(r.desk, "unwanted", "linger $(command -v setsid)", nil) // out of the group, where there is a way
	parked := r.submit(r.desk, "parked", "linger", nil)
	awaitEnd := r.grandchild(r.desk, "unwanted")
	r.Post("/jobs/"+unwanted+"/cancel", nil)
	awaitEnd()
	expect.Contains(t, jobtest.Await(r.Actor, late, "failed").Text, "time_limit")
	if _, err := os.Stat(filepath.Join(r.desk, "late.pid")); err == nil { // on a busy machine, time may be up before it starts
		r.grandchild(r.desk, "late")()
	}
	expect.Contains(t, jobtest.Await(r.Actor, slow, "failed").Text, "time_limit")

	awaitEnd = r.grandchild(r.desk, "parked")
	_ = host.Cmd.Process.Signal(syscall.SIGTERM)
	host.Exits(0)
	awaitEnd()
	expect.Equal(t, "a lane that was handed back", r.Get("/jobs/"+parked).Str("lanes.0.state"), "queued")
	r.awaitNoWorktrees("state")
	r.config["tmux"] = false
	r.start()
	expect.Contains(t, jobtest.Await(r.Actor, parked, "failed").Text, "host_unavailable", "tmux")
}

func TestAHostCollectsMendsAndRefusesReceipts(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "native")
	r.start()
	for task, c := range map[string]struct{ script, state, shows string }{
		"mended":  {`told "front matter is missing" || { echo Done.; exit; }`, "succeeded", "mended on native"},
		"garbled": {`echo Done.; exit`, "failed", "receipt_invalid"},
		"filed":   {`receipt "From the file" >"$DOCKET_BUS/handoffs/writer-filed.md"`, "succeeded", "From the file"},
		"silent":  {`receipt "Only the file" >"$DOCKET_BUS/handoffs/writer-silent.md"; exit`, "succeeded", "Only the file"},
		"linked":  {`ln -sfn "$HOME" out; receipt Linked '"out/agent.sh"'; exit`, "failed", "leaving the work folder"},
		"claimed": {`receipt Claimed '"docs/none.md"'; exit`, "failed", "does not exist"},
		"deleted": {`rm deleted.sh; receipt Deleted '"deleted.sh"'; exit`, "succeeded", "Deleted"},
		"crashed": {`echo "out of ink" >&2; exit 3`, "failed", "out of ink"},
		"chatty":  {`yes "a long line of chatter" | head -c 20000000 >&2`, "succeeded", "chatty on native"},
	} {
		expect.Contains(t, jobtest.Await(r.Actor, r.submit(r.work, task, c.script, nil), c.state).Text, c.shows)
	}
}

func TestAnAgentAsksThroughTheInboxAcrossAServerRestart(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	r := newRig(t, d, "native")
	r.start()
	id := r.submit(r.work, "careful", `
ask() { echo '{"tool":"Write","input":{"path":"a.txt"}}' | "$DOCKET_SELF" host ask 2>&1; echo "exit $?"; }
receipt "$(echo $(ask) $(ask))"; exit`, harness.Obj{"permission": "ask"})
	for _, verb := range []string{"approve", "deny"} {
		var pending []harness.JSON
		harness.Eventually(t, "a question is in the inbox", func() bool {
			pending = r.All("/approvals?state=pending")
			return len(pending) == 1
		})
		expect.Contains(t, pending[0].String(), "Write", "a.txt")
		if verb == "approve" {
			r.node.Kill()
			r.node = d.Start(t, "--listen", strings.TrimPrefix(r.URL, "http://"))
		}
		r.Post("/approvals/"+pending[0].ID()+"/"+verb, harness.Obj{"hash": pending[0].Str("hash"), "reason": "Not twice."})
	}
	expect.Equal(t, "what the agent heard", jobtest.Await(r.Actor, id, "succeeded").Str("lanes.0.receipt.summary"), "exit 0 Not twice. exit 2")

	for _, question := range []string{`{"tool":"Write"}`, "nonsense"} {
		clitest.User{T: t, URL: r.URL, Stdin: question, Env: []string{"DOCKET_ASK=" + filepath.Join(r.home, "gone")}}.Launch("host", "ask").Exits(2)
	}
}

func TestAHostIsVerifiedByARealLaneAndKeepsItsTokenApart(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "tmux")
	expect.Contains(t, r.docket("host", "verify").Exits(0).Stdout(), "verified on the tmux rung")
	expect.Contains(t, r.Get("/hosts").Text, `"verified"`)
	if info, err := os.Stat(filepath.Join(r.home, "token")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file: %v, %v", info, err)
	}
	r.config["tmux_socket"] = "~/missing/tmux"
	expect.Contains(t, r.docket("host").Exits(1).Stderr(), "tmux_socket", filepath.Join(r.home, "missing"))
	r.config["tmux_socket"] = "tmux"
	r.config["token_file"] = filepath.Join(r.work, "token")
	expect.Contains(t, r.docket("host").Exits(1).Stderr(), "in the work folder")
	r.config["tmuks"] = false
	expect.Contains(t, r.docket("host").Exits(1).Stderr(), "tmuks")
}

func TestAHostServesAJobsMemoryOverMCP(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"notes.md": {Data: []byte("Be brief.")}, "handoffs/writer-a.md": {Data: []byte("Written.")}}); err != nil {
		t.Fatal(err)
	}
	server := harness.Command(t.Context(), []string{"DOCKET_URL=unused"}, "host", "memory", dir)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, c := range []struct {
		tool      string
		arguments harness.Obj
		want      string
	}{
		{"list_receipts", harness.Obj{}, "writer-a.md"},
		{"read_receipt", harness.Obj{"name": "writer-a.md"}, "Written."},
		{"read_receipt", harness.Obj{"name": "../notes.md"}, "there is no receipt"},
		{"read_notes", harness.Obj{}, "Be brief."},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.arguments})
		if err != nil {
			t.Fatal(err)
		}
		expect.Contains(t, result.Content[0].(*mcp.TextContent).Text, c.want)
	}
}

func TestAHostStrikesATokenFromItsAgentsReport(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "serial")
	r.start()
	job := jobtest.Await(r.Actor, r.submit(r.work, "pry", `receipt "found `+r.Token+`"; exit`, nil), "succeeded")
	expect.Contains(t, job.Text, "found "+cast.StruckToken)
	failed := jobtest.Await(r.Actor, r.submit(r.work, "crash", `echo "bad token `+r.Token+`" >&2; exit 3`, nil), "failed")
	expect.Contains(t, failed.Text, "bad token "+cast.StruckToken)
}
