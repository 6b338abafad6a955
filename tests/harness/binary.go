// Package harness runs the built binary for tests, and talks to it as an outside client would.
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"docket/tests/pgtest"
)

// Binary is the path of the docket under test.
var Binary string

// Main runs a package's tests on the binary that DOCKET_TEST_BINARY names, or else on one that it builds.
func Main(m *testing.M) int {
	if Binary = os.Getenv("DOCKET_TEST_BINARY"); Binary == "" {
		Binary = Root("bin", "test", "docket")
		if err := build(); err != nil {
			fmt.Fprintln(os.Stderr, "build docket:", err)
			return 1
		}
	}
	return pgtest.Main(m)
}

// build brings the binary up to date. Every package builds to the same path, one at a time, and go build leaves a
// current binary alone, so only the first pays for the link.
func build() error {
	if err := os.MkdirAll(filepath.Dir(Binary), 0o755); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(Binary))
	if err != nil {
		return err
	}
	defer folder.Close() // which releases the lock
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-w", "-o", Binary, "docket/cmd/docket")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return cmd.Run()
}

// listSources makes the binary's sources an input of the tests. Go's test cache knows only of the files and folders
// that a running test opens, and would otherwise repeat a pass after the product had changed.
var listSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{Root(".git"), Root("bin"), Root("tests")}, path) {
			return fs.SkipDir
		}
		return nil
	})
})

// Command prepares a run of the binary that sees none of the developer's DOCKET_* or OTEL_* variables.
// Its heap is small and its life short, so it is told to collect less often.
func Command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	listSources()
	cmd := exec.CommandContext(ctx, Binary, args...)
	cmd.Env, cmd.SysProcAttr = slices.Concat(CleanEnv(), []string{"GOGC=300"}, env), pgtest.DieWithParent()
	return cmd
}

// CleanEnv returns the environment less its DOCKET_* and OTEL_* variables.
func CleanEnv() (env []string) {
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "DOCKET_") && !strings.HasPrefix(variable, "OTEL_") {
			env = append(env, variable)
		}
	}
	return env
}
