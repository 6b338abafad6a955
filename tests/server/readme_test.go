package server

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/harness"
)

// walkThrough runs the README's script in a folder laid out as make run leaves a clone.
func walkThrough(t *testing.T, d *harness.Deployment, substitutions ...string) {
	clone := t.TempDir()
	for name, target := range map[string]string{
		"bin": filepath.Dir(harness.Binary), "data": d.Data, "examples": harness.Root("examples"), "README.md": harness.Root("README.md"),
	} {
		if err := os.Symlink(target, filepath.Join(clone, name)); err != nil {
			t.Fatal(err)
		}
	}
	harness.WalkThrough(t, d, clone, substitutions...)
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
			walkThrough(t, backends[i%len(backends)](t), harness.ExampleContract, contract, harness.ExampleSkill, skill, "within 30 days", phrases[0], "60 days' written notice", phrases[1])
		})
	}
}
