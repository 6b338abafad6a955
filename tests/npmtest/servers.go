package npmtest

import (
	"bufio"
	"bytes"
	_ "embed" // for loopback.cjs
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/pgtest"
)

//go:embed loopback.cjs
var loopback []byte

// Everything returns the command line that runs server-everything over stdio.
func Everything(t testing.TB) []string {
	t.Helper()
	return []string{Node(t), script(t, "server-everything"), "stdio"}
}

// Filesystem returns the command line that runs server-filesystem over stdio, confined to dir.
func Filesystem(t testing.TB, dir string) []string {
	t.Helper()
	return []string{Node(t), script(t, "server-filesystem"), dir}
}

// EverythingHTTP runs server-everything over Streamable HTTP, on loopback, until the test ends.
func EverythingHTTP(t testing.TB) (url string) {
	t.Helper()
	preload := filepath.Join(t.TempDir(), "loopback.cjs")
	if err := os.WriteFile(preload, loopback, 0o600); err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), Node(t), "--require", preload, script(t, "server-everything"), "streamableHttp")
	node.Env = []string{"PATH=" + os.Getenv("PATH")} // one of its tools prints its environment
	node.SysProcAttr = pgtest.DieWithParent()
	var stderr bytes.Buffer
	node.Stderr = &stderr
	stdout, err := node.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })

	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if port := lines.Text(); port != "" && strings.Trim(port, "0123456789") == "" {
			go func() { _, _ = io.Copy(io.Discard, stdout) }()
			return "http://127.0.0.1:" + port + "/mcp"
		}
	}
	err = node.Wait()
	t.Fatalf("server-everything ended without listening: %v\n%s", err, &stderr)
	return ""
}

func script(t testing.TB, server string) string {
	t.Helper()
	return filepath.Join(Dir(t), "node_modules", "@modelcontextprotocol", server, "dist", "index.js")
}
