// Package npmtest gives tests the real programs that Docket must work with and that are published on npm: two MCP
// servers, AG-UI's schemas, and TypeScript.
package npmtest

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"docket/tests/pgtest"
)

//go:embed package.json package-lock.json
var manifest embed.FS

// Node returns the path of the node program.
func Node(t testing.TB) string {
	t.Helper()
	return find(t, "node")
}

// Dir returns the folder that holds node_modules, installing the packages if no test has yet.
func Dir(t testing.TB) string {
	t.Helper()
	return Install(t, manifest)
}

// Install is Dir for another package.json and its lock file, with more flags for `npm ci`.
func Install(t testing.TB, manifest fs.FS, flags ...string) string {
	t.Helper()
	find(t, "node")
	find(t, "npm")
	dir, err := Fetch(manifest, flags...)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func find(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		pgtest.Lacking(t, program+" is not installed")
	}
	return path
}

// Fetch is Install for programs that are not tests. It works outside the repository, where `go ./...` would walk node_modules.
func Fetch(manifest fs.FS, flags ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	pinned, err := fs.ReadFile(manifest, "package-lock.json")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "docket-tests", fmt.Sprintf("npm-%.8x", sha256.Sum256(pinned)))
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}

	// Each package's tests are a process of their own.
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	done := filepath.Join(dir, "installed")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, manifest); err != nil {
		return "", err
	}
	npm := exec.CommandContext(context.Background(), "npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund")
	npm.Args = append(npm.Args, flags...)
	npm.Dir = dir
	if out, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm ci: %w\n%s", err, out)
	}
	return dir, os.WriteFile(done, nil, 0o644)
}
