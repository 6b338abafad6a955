package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"docket/domain/lane"
	"docket/tests/pgtest"
)

// abiVariable makes the test binary confine a command as it would on an older kernel.
const abiVariable = "TEST_LANDLOCK_ABI"

// TestMain stands in for `docket host confine`, and for a program that connects to a Unix socket.
func TestMain(m *testing.M) {
	var err error
	switch os.Args[min(1, len(os.Args)-1)] {
	case "host":
		abi, _ := strconv.Atoi(os.Getenv(abiVariable))
		err = enter(os.Args[3:], abi)
	case "dial":
		_, err = net.DialUnix("unix", nil, &net.UnixAddr{Name: os.Args[2]})
	case "truncate":
		if _, err = os.OpenFile(os.Args[2], os.O_RDONLY|os.O_TRUNC, 0); err != nil {
			err = os.Truncate(os.Args[2], 0)
		}
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// A machine is a folder with a user's home and a lane in it.
type machine struct {
	Policy
	t     *testing.T
	root  string
	abi   int
	env   []string
	homes []Home
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	if available() != lane.Landlock {
		pgtest.Lacking(t, "this kernel has no Landlock")
	}
	root, err := os.MkdirTemp("", "sandbox") // short enough for sockets
	must(t, err)
	t.Cleanup(func() { must(t, RemoveAll(root)) })
	m := &machine{t: t, root: root, abi: kernelABI()}
	t.Setenv("HOME", m.path("home"))
	for _, c := range append([]cache{{variable: "XDG_CACHE_HOME"}, {variable: "XDG_CONFIG_HOME"}}, caches...) {
		if c.variable != "" {
			t.Setenv(c.variable, "")
		}
	}
	m.Self, err = os.Executable()
	must(t, err)
	m.Work, m.Scratch, m.Project = m.path("trees/mine"), m.path("scratch/mine"), m.path("home/checkout")
	m.Hidden = []string{m.path("trees"), m.Project}
	m.write("home/notes", "trees/mine/file", "scratch/mine/file")
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

// write makes files that are scripts, and that print their names.
func (m *machine) write(names ...string) {
	for _, name := range names {
		m.put(name, "#!/bin/sh\necho "+name+"\n")
	}
}

func (m *machine) put(name, content string) {
	m.t.Helper()
	must(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	must(m.t, os.WriteFile(m.path(name), []byte(content), 0o755))
}

func (m *machine) read(name string) string {
	m.t.Helper()
	content, err := os.ReadFile(m.path(name))
	must(m.t, err)
	return string(content)
}

// command is a script to which $ROOT is the machine, and $SELF the test binary.
func (m *machine) command(script string, args ...string) Command {
	return Command{Argv: append([]string{"sh", "-ec", script}, args...), Homes: m.homes, Env: append([]string{
		"PATH=/usr/bin:/bin", "HOME=" + m.path("home"), "ROOT=" + m.root, "SELF=" + m.Self, fmt.Sprint(abiVariable, "=", m.abi),
	}, m.env...)}
}

func (m *machine) start(c Command) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env = m.Work, c.Env
	return cmd
}

func (m *machine) run(script string, args ...string) (string, error) {
	m.t.Helper()
	c, release, err := m.Confine(m.command(script, args...))
	must(m.t, err)
	defer release()
	out, err := m.start(c).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (m *machine) allows(script string, args ...string) string {
	m.t.Helper()
	out, err := m.run(script, args...)
	if err != nil {
		m.t.Errorf("ABI %d refused %s: %v: %s", m.abi, script, err, out)
	}
	return out
}

// refuses wants each script to be denied in the sandbox, and to work outside it.
func (m *machine) refuses(scripts ...string) {
	m.t.Helper()
	for _, script := range scripts {
		if out, err := m.run(script); err == nil || m.Explain(out) == "" {
			m.t.Errorf("ABI %d did not deny %s: %v: %s", m.abi, script, err, out)
		}
		m.asUser(script)
	}
}

func (m *machine) asUser(script string) {
	m.t.Helper()
	if out, err := m.start(m.command(script)).CombinedOutput(); err != nil {
		m.t.Fatalf("outside the sandbox, %s: %v: %s", script, err, out)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
