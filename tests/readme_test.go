package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/tests/harness"
)

const (
	exampleContract = "examples/services-agreement.md"
	exampleSkill    = "examples/package/skills/clause-review/SKILL.md"
)

// walkThrough runs the README's script in a folder laid out as make run leaves a clone.
func walkThrough(t *testing.T, d *harness.Deployment, substitutions ...string) {
	_, script, _ := strings.Cut(harness.Read(t, harness.Root("README.md")), "```bash\n")
	script, _, _ = strings.Cut(script, "```")
	for i := 0; i < len(substitutions); i += 2 {
		if !strings.Contains(script, substitutions[i]) {
			t.Fatalf("the walk-through no longer has %q", substitutions[i])
		}
	}
	clone := t.TempDir()
	for name, target := range map[string]string{"bin": filepath.Dir(harness.Binary), "data": d.Data, "examples": harness.Root("examples")} {
		if err := os.Symlink(target, filepath.Join(clone, name)); err != nil {
			t.Fatal(err)
		}
	}
	node := d.Start(t)
	feed := node.Admin().Live("")

	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", strings.NewReplacer(substitutions...).Replace(script))
	shell.Dir, shell.Env, shell.WaitDelay = clone, append(harness.CleanEnv(), "DOCKET_URL="+node.URL), 10*time.Second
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

	heard := harness.Column(feed.Until(node.Admin().Get("/bots").Str("position")), "type")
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

func TestTheWalkThroughWorksAsTyped(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) { walkThrough(t, d) })
}

// uniquePhrases returns a run of plain words, found nowhere else, from each of two one-line clauses.
func uniquePhrases(t *testing.T, contract string) (phrases []string) {
	for line := range strings.Lines(contract) {
		for phrase := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != ' ' && (r < 'a' || r > 'z') }) {
			if len(phrase) > 40 && strings.Count(strings.ToLower(contract), phrase) == 1 {
				phrases = append(phrases, phrase)
				break
			}
		}
	}
	if len(phrases) < 4 {
		t.Fatal("the sample has too few distinct clauses")
	}
	return phrases[2:4]
}

func TestTheWalkThroughWorksOnRealFiles(t *testing.T) {
	t.Parallel()
	contracts, skills := harness.Samples(t, "documents/*.md"), harness.Samples(t, "skills/*/SKILL.md")
	for i := range max(len(contracts), len(skills)) {
		contract, skill := contracts[i%len(contracts)], skills[i%len(skills)]
		t.Run(filepath.Base(contract)+" and "+filepath.Base(filepath.Dir(skill)), func(t *testing.T) {
			t.Parallel()
			phrases := uniquePhrases(t, harness.Read(t, contract))
			backends := []func(testing.TB) *harness.Deployment{harness.SQLite, harness.Postgres, harness.ESDB}
			walkThrough(t, backends[i%len(backends)](t), exampleContract, contract, exampleSkill, skill, "within 30 days", phrases[0], "60 days' written notice", phrases[1])
		})
	}
}
