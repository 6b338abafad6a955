//go:build agents

// Package agents_test runs the real Claude Code, Codex and OpenCode against the scripted model server. They run only
// as installed here, with an empty home and a cleared environment, in a network namespace that has only loopback.
package agents_test

import (
	"embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/npmtest"
	"docket/tests/pgtest"
)

//go:embed package.json package-lock.json
var manifest embed.FS

// These are set only for the copy of a test that runs in a namespace.
const (
	modulesVariable = "AGENTS_TEST_MODULES"
	binaryVariable  = "AGENTS_TEST_BINARY"
	libraryVariable = "AGENTS_TEST_LIBRARY"
)

// tools are all that is on PATH in the namespace, so no agent that the machine has can be found.
var tools = []string{"sh", "bash", "sed", "cat", "touch", "git", "go", "ip"}

func TestMain(m *testing.M) {
	if harness.Binary = os.Getenv(binaryVariable); harness.Binary == "" {
		os.Exit(harness.Main(m))
	}
	if links, err := net.Interfaces(); err != nil || len(links) != 1 || links[0].Flags&net.FlagLoopback == 0 {
		fmt.Fprintln(os.Stderr, "refusing to run an agent with more than loopback to reach:", links, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// isolated runs the calling test again in a namespace of its own, and only there calls test.
func isolated(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	if os.Getenv(binaryVariable) != "" {
		if out, err := exec.CommandContext(t.Context(), "ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
			t.Fatalf("bring loopback up: %v\n%s", err, out)
		}
		test(t)
		return
	}
	t.Parallel()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		pgtest.Lacking(t, "the pinned agents are built for Linux on x86-64")
	}
	unshare := []string{"--map-root-user", "--net"}
	if out, err := exec.CommandContext(t.Context(), "unshare", append(unshare, "true")...).CombinedOutput(); err != nil {
		pgtest.Lacking(t, fmt.Sprintf("cannot make a network namespace: %v: %s", err, out))
	}
	self, err := os.Executable()
	must(t, err)
	library, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/google/uuid").Output()
	must(t, err)
	only := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
	inner := exec.CommandContext(t.Context(), "unshare", append(unshare, self, "-test.v", "-test.timeout=10m", "-test.run="+only)...)
	inner.SysProcAttr = pgtest.DieWithParent()
	inner.Env = []string{
		"PATH=" + toolbox(t), "HOME=" + t.TempDir(), binaryVariable + "=" + harness.Binary, libraryVariable + "=" + strings.TrimSpace(string(library)),
		modulesVariable + "=" + filepath.Join(npmtest.Install(t, manifest), "node_modules"),
	}
	out, err := inner.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func toolbox(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, tool := range tools {
		path, err := exec.LookPath(tool)
		if err != nil {
			pgtest.Lacking(t, tool+" is not installed")
		}
		must(t, os.Symlink(path, filepath.Join(dir, tool)))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
