package browser

import (
	"os/exec"
	"path/filepath"
	"testing"

	"docket/tests/harness"
	"docket/tests/npmtest"
)

func TestTheConsolesScriptsHaveTheTypesThatTheyDeclare(t *testing.T) {
	scripts, _ := filepath.Glob(harness.Root("transport", "console", "assets", "*.js"))
	tsc := filepath.Join(npmtest.Dir(t), "node_modules", "typescript", "bin", "tsc")
	args := []string{tsc, "--checkJs", "--strict", "--noEmit", "--skipLibCheck", "--target", "es2023", "--module", "esnext", "--lib", "es2023,dom,dom.iterable"}
	if out, err := exec.CommandContext(t.Context(), npmtest.Node(t), append(args, scripts...)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
