package clitest

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/tests/harness"
)

// A Process writes to files, so that a test can read them while it runs.
type Process struct {
	t   *testing.T
	Cmd *exec.Cmd
	dir string
}

// Stdout returns what the process has printed so far.
func (p Process) Stdout() string { return harness.Read(p.t, filepath.Join(p.dir, "stdout")) }

// Stderr returns what the process has complained of so far.
func (p Process) Stderr() string { return harness.Read(p.t, filepath.Join(p.dir, "stderr")) }

// Exits waits for the process to end, which it must do with the given code.
func (p Process) Exits(code int) Process {
	p.t.Helper()
	_ = p.Cmd.Wait() // the exit code says it all
	if got := p.Cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("docket %q: exit %d, want %d\n%.2000s%s", p.Cmd.Args[1:], got, code, p.Stdout(), p.Stderr())
	}
	return p
}

// Following waits until a tail is connected.
func (p Process) Following() Process {
	p.t.Helper()
	harness.Eventually(p.t, "the tail is connected", func() bool { return strings.Contains(p.Stderr(), "Following") })
	return p
}

// Offered returns the arguments of a command that some output tells the user to run.
func Offered(t *testing.T, text, command string) []string {
	t.Helper()
	found := regexp.MustCompile(`docket (` + command + ` .*)`).FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("want docket %s in:\n%s", command, text)
	}
	return strings.Fields(found[1])
}

// Positions returns the position of each event that was printed.
func Positions(t *testing.T, jsonLines string) (positions []string) {
	t.Helper()
	for _, line := range harness.Lines(jsonLines) {
		positions = append(positions, harness.Parse(t, line).Str("position"))
	}
	return positions
}
