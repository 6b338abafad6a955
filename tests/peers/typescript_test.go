//go:build peers

package peers

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/tests/harness"
)

func TestAGeneratedTypeScriptClientRunsTheWalkThrough(t *testing.T) {
	t.Parallel()
	dir, source := t.TempDir(), harness.Read(t, "testdata/clients/walkthrough.mts")
	if escape := regexp.MustCompile(`\bany\b|\bas (unknown|never)\b|@ts-(ignore|nocheck)`).FindString(source); escape != "" {
		t.Fatalf("the walk-through gets round its types with %q", escape)
	}
	if err := os.WriteFile(filepath.Join(dir, "walkthrough.mts"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(clientModules(t), filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	admin := harness.SQLite(t).Start(t).Admin()

	runNode(t, dir, nil, "node_modules/openapi-typescript/bin/cli.js", admin.URL+"/openapi.json", "--output", "docket.mts")
	runNode(t, dir, nil, "node_modules/typescript/bin/tsc", "--strict", "--skipLibCheck", "--target", "es2022", "--lib", "es2022",
		"--module", "nodenext", "--types", "node", "walkthrough.mts")
	out := runNode(t, dir, []string{"DOCKET_URL=" + admin.URL, "DOCKET_TOKEN=" + admin.Token, "EXAMPLES=" + harness.Root("examples")}, "walkthrough.mjs")
	if !strings.Contains(out, "same answers") {
		t.Errorf("the walk-through did not reach its end:\n%s", out)
	}
}
