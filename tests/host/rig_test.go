package host

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/pgtest"
)

// scriptedAgent does what TASK.sh on its desk, or else in the work folder, says, and then hands over a receipt. As a reviewer it passes.
const scriptedAgent = `
prompt=$(cat)
export DESK="${DESK:-.}"
receipt() {
	printf -- '---\nschema_version: guild.handoff_receipt.v1\ntask_id: %s\n---\n~~~guild.handoff.v2\n' "$DOCKET_TASK"
	printf '{"schema_version":"guild.handoff.v2","task_id":"%s","tier":"%s","status":"ok","summary":"%s","artifacts":[%s]}\n~~~\n' \
		"$DOCKET_TASK" "$DOCKET_TIER" "$1" "$2"
}
told() { case "$prompt" in *"$1"*) ;; *) return 1 ;; esac; }
linger() { $1 sh -c 'trap "" HUP TERM; echo $$ >"$DESK/$DOCKET_TASK.new"; mv "$DESK/$DOCKET_TASK.new" "$DESK/$DOCKET_TASK.pid"; exec sleep 90' & wait; }
await() { until [ -e "$DESK/$1" ]; do sleep 0.05; done; }
[ "$DOCKET_ROLE" != work ] && [ -f "$DESK/$DOCKET_ROLE.sh" ] && . "$DESK/$DOCKET_ROLE.sh"
if [ "$DOCKET_ROLE" = review ]; then
	echo "reviewing in $PWD" >&2
	printf '~~~guild.review_result.v1\n{%s "decision":"pass","findings":[]}\n~~~\n' "$(echo "$prompt" | grep '"receipt_hash"')"
	exit
fi
echo "working on $DOCKET_TASK" >&2
[ -f "$DESK/$DOCKET_TASK.sh" ] && . "$DESK/$DOCKET_TASK.sh"
receipt "$DOCKET_TASK on $DOCKET_SUBSTRATE$DOCKET_TOKEN"
`

// A rig is a machine for a host: its folders, its configuration and a server to call.
type rig struct {
	cast.Actor
	t          *testing.T
	node       *harness.Node
	home, work string
	desk       string // in a repository, the folder that the test shares with its agents
	config     harness.Obj
}

func newRig(t *testing.T, d *harness.Deployment, rung string) *rig {
	t.Helper()
	if rung == "tmux" {
		needProgram(t, "tmux")
	}
	home, err := os.MkdirTemp("", "rig") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	r := &rig{t: t, node: d.Start(t), home: home, work: t.TempDir()}
	r.Client = r.node.Admin()
	r.config = harness.Obj{"work": r.work, "highest_rung": rung, "tmux_socket": "tmux", "token_file": "token", "state": "state", "agent": r.agent(true),
		"sandbox": harness.Obj{"container": true}}
	return r
}

func (r *rig) agent(reviews bool) harness.Obj {
	command := []string{"sh", r.write(r.home, "agent.sh", scriptedAgent)}
	agent := harness.Obj{"kind": "command", "command": command, "asks": true,
		"tool_support": harness.Obj{"agent_team": true, "subagent": true, "independent_agents": true}}
	if reviews {
		agent["read_only_command"] = command
	}
	return agent
}

func needProgram(t *testing.T, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	pgtest.Lacking(t, name+" is not installed")
	return ""
}

func (r *rig) write(dir, name, content string) string {
	r.t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.t.Fatal(err)
	}
	return path
}

func (r *rig) docket(verb ...string) clitest.Process {
	r.t.Helper()
	user := clitest.User{T: r.t, URL: r.URL, Token: r.Token, Env: []string{"HOME=" + r.home, "TMPDIR=" + r.home}}
	return user.Launch(append(verb, "--config", r.write(r.home, "host.yaml", harness.JSON{Value: r.config}.String()))...)
}

// start runs the host until the test ends.
func (r *rig) start() clitest.Process {
	r.t.Helper()
	p := r.docket("host")
	r.t.Cleanup(func() {
		_, _ = p.Cmd.Process.Kill(), p.Cmd.Wait()
		if r.t.Failed() {
			r.t.Logf("the host's log:\n%s", p.Stderr())
		}
	})
	harness.Eventually(r.t, "the host has joined", func() bool {
		if strings.Contains(p.Stderr(), "docket:") {
			r.t.Fatal("the host did not start")
		}
		return p.Stdout() != ""
	})
	r.ID = strings.Fields(p.Stdout())[1]
	return p
}

// submit starts a job of one lane, which follows a script in a work folder.
func (r *rig) submit(work, task, script string, more harness.Obj) string {
	r.t.Helper()
	r.write(work, task+".sh", script)
	if more == nil {
		more = harness.Obj{}
	}
	more["task_id"] = task
	return r.Post("/jobs", jobtest.OneLane(more)).ID()
}

// grandchild waits until a lane lingers, and returns a wait for the end of the process that it left.
func (r *rig) grandchild(work, task string) (awaitEnd func()) {
	r.t.Helper()
	var pid int
	harness.Eventually(r.t, task+" has a grandchild", func() bool {
		text, _ := os.ReadFile(filepath.Join(work, task+".pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return func() {
		r.t.Helper()
		harness.Eventually(r.t, "the grandchild has ended", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

// tmux returns nothing if the host's server is not running.
func (r *rig) tmux(args ...string) string {
	out, _ := exec.CommandContext(r.t.Context(), "tmux", append([]string{"-S", filepath.Join(r.home, "tmux")}, args...)...).Output()
	return string(out)
}

// route sends a specialist, and reviews, through an sshd on loopback, and returns the route and the work folder there.
func (r *rig) route(specialist string) (route harness.Obj, work string) {
	r.t.Helper()
	sshd, key := needProgram(r.t, "sshd"), filepath.Join(r.home, "key")
	if out, err := exec.CommandContext(r.t.Context(), needProgram(r.t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key).CombinedOutput(); err != nil {
		r.t.Fatalf("ssh-keygen: %v: %s", err, out)
	}
	if os.Getuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // as root it needs this, which its service would have made
	}
	free, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		r.t.Fatal(err)
	}
	port, log := free.Addr().(*net.TCPAddr).Port, r.write(r.home, "sshd.log", "")
	_ = free.Close()
	ctx, stop := context.WithCancel(context.Background())
	server := exec.CommandContext(ctx, sshd, "-D", "-E", log, "-f", r.write(r.home, "sshd_config", fmt.Sprintf(
		"ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %[2]s.pub\nPidFile none\nStrictModes no\nPermitUserRC no\n"+
			"AuthenticationMethods publickey\nSetEnv HOME=%[3]s TMPDIR=%[3]s\n", port, key, r.home)))
	server.SysProcAttr = pgtest.DieWithParent()
	r.t.Cleanup(func() {
		stop()
		_ = server.Wait()
	})
	if err := server.Start(); err != nil {
		r.t.Fatal(err)
	}
	harness.Eventually(r.t, "sshd listens", func() bool { return strings.Contains(harness.Read(r.t, log), "listening") })

	config := fmt.Sprintf("HostName 127.0.0.1\nPort %d\nHostKeyAlias box\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\n"+
		"KexAlgorithms curve25519-sha256\nUserKnownHostsFile %s\n", port, key, r.write(r.home, "known_hosts", "box "+harness.Read(r.t, key+".pub")))
	work = r.t.TempDir()
	route = harness.Obj{"specialists": []string{specialist}, "reviews": true, "ssh": "box",
		"ssh_config": r.write(r.home, "ssh_config", config), "docket": harness.Binary, "work": work,
		"state": filepath.Join(r.home, "box"), "sandbox": r.config["sandbox"]}
	r.config["routing"] = []any{route}
	return route, work
}
