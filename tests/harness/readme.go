package harness

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// UseBinary has the rest of a test run an installed docket instead of the one that Main built. The test cannot be parallel.
func UseBinary(t *testing.T, path string) {
	t.Setenv("DOCKET_TEST_BINARY", path) // panics in a parallel test
	built := Binary
	Binary = path
	t.Cleanup(func() { Binary = built })
}

// WalkThrough starts a node, and runs the script of a folder's README.md in that folder, which also has bin, examples and the
// deployment's data. Substitutions are pairs of the script's text and what to put in its place.
func WalkThrough(t *testing.T, d *Deployment, folder string, substitutions ...string) {
	_, script, _ := strings.Cut(Read(t, filepath.Join(folder, "README.md")), "```bash\n")
	script, _, _ = strings.Cut(script, "```")
	for i := 0; i < len(substitutions); i += 2 {
		if !strings.Contains(script, substitutions[i]) {
			t.Fatalf("the walk-through no longer has %q", substitutions[i])
		}
	}
	node := d.Start(t)
	feed := node.Admin().Live("")

	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", strings.NewReplacer(substitutions...).Replace(script))
	shell.Dir, shell.Env, shell.WaitDelay = folder, append(CleanEnv(), "DOCKET_URL="+node.URL), 10*time.Second
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	for _, want := range []string{"\nrefused\n", "\nsame answers\n", "sales-followup", "bot.created"} {
		if !strings.Contains(string(output), want) {
			t.Errorf("the output lacks %q:\n%s", want, output)
		}
	}
	var removed, added []string
	for line := range strings.Lines(string(output)) {
		if strings.HasPrefix(line, "< ") {
			removed = append(removed, line)
		} else if strings.HasPrefix(line, "> ") {
			added = append(added, line)
		}
	}
	if len(removed) != 1 || len(added) != 1 || !strings.Contains(added[0], "within 45 days") {
		t.Errorf("the export should differ in one clause, and lost %q and gained %q", removed, added)
	}

	heard := Column(feed.Until(node.Admin().Get("/bots").Str("position")), "type")
	if want := []string{
		"bot.created", "skill.saved", "configuration.changed", "document.created", "configuration.changed", "token.issued",
		"proposal.filed", "proposal.filed", "proposal.refused", "proposal.rejected", "proposal.accepted", "folio.text_edited",
		"buildout.created", "version.created",
	}; !slices.Equal(heard, want) {
		t.Errorf("the websocket carried %v", heard)
	}
	for _, p := range node.Admin().Get("/projections").List("items") {
		if p.Int("generation") != 2 || p.Str("state") != "live" {
			t.Errorf("not rebuilt: %s", p)
		}
	}
}
