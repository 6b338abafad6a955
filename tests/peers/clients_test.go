//go:build peers

package peers

import (
	"bytes"
	"embed"
	"io/fs"
	"os/exec"
	"path/filepath"
	"testing"

	"docket/tests/npmtest"
	"docket/tests/pgtest"
)

//go:embed testdata/clients/package.json testdata/clients/package-lock.json
var clientManifest embed.FS

// clientModules returns the node_modules that has the clients of OpenAPI and of MCP.
func clientModules(t *testing.T) string {
	t.Helper()
	manifest, err := fs.Sub(clientManifest, "testdata/clients")
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(npmtest.Install(t, manifest), "node_modules")
}

// runNode runs a script in dir, with an empty home and only the given variables, and returns what it printed.
func runNode(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	node := exec.CommandContext(t.Context(), npmtest.Node(t), args...)
	node.Dir, node.SysProcAttr = dir, pgtest.DieWithParent()
	node.Env = append([]string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(node.Path)}, env...)
	var stderr bytes.Buffer
	node.Stderr = &stderr
	out, err := node.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", args[0], err, out, &stderr)
	}
	return string(out)
}
