package tutorials

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"docket/tests/harness"
)

// A step is a page's bash block, with the lines of the text block that shows its output.
type step struct {
	commands string
	shown    []string
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func stepsOf(page string) (steps []step) {
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		switch language, content := block[1], block[2]; language {
		case "bash":
			steps = append(steps, step{commands: content})
		case "text":
			steps[len(steps)-1].shown = slices.Collect(strings.Lines(content))
		}
	}
	return steps
}

// missing returns the first shown line that the output lacks. The lines must come in order, but others may come between them.
// An ellipsis stands for anything within a line, and the width of a space does not matter.
func (s step) missing(output string) (line string, found bool) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	printed := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range s.shown {
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(line)), "…", ".*") + "$")
		at := slices.IndexFunc(printed, func(p string) bool { return pattern.MatchString(squeeze(p)) })
		if at < 0 {
			return line, true
		}
		printed = printed[at+1:]
	}
	return "", false
}

// clone returns a folder laid out as make run leaves a clone, with the scripted agent beside docket.
func clone(t *testing.T, d *harness.Deployment) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{
		"bin/docket": harness.Binary, "bin/claude": harness.Root("tests/tutorials/testdata/agent.sh"), "data": d.Data, "examples": harness.Root("examples"),
	} {
		if err := os.Symlink(target, filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// follow starts a server, types a tutorial's steps into one shell, and compares what each prints with what the page shows.
// The shell has a home of its own and none of the developer's variables. Substitutions are pairs, of the page's words and the reader's own.
func follow(t *testing.T, d *harness.Deployment, page string, substitutions ...string) *harness.Node {
	t.Helper()
	const endOfStep = "-- end of step --"
	steps := stepsOf(strings.NewReplacer(substitutions...).Replace(harness.Read(t, harness.Root("docs/tutorials", page))))
	script := "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n"
	for _, s := range steps {
		script += fmt.Sprintf("%secho '%s'\n", s.commands, endOfStep)
	}
	node := d.Start(t)

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	shell.Cancel = func() error { return shell.Process.Signal(syscall.SIGTERM) } // so that the trap runs
	shell.Dir, shell.WaitDelay = clone(t, d), 10*time.Second
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "DOCKET_URL=" + node.URL, "ANTHROPIC_API_KEY=scripted"}
	output, err := shell.CombinedOutput()

	printed := strings.Split(string(output), endOfStep)
	for i, s := range steps {
		if i == len(printed)-1 {
			t.Fatalf("%s\nfailed (%v), and printed:\n%s", s.commands, err, printed[i])
		}
		t.Logf("%s%s", s.commands, printed[i])
		if line, found := s.missing(printed[i]); found {
			t.Errorf("the page shows a line that this step did not print: %s", line)
		}
	}
	return node
}

func TestAStepMustPrintWhatItsPageShows(t *testing.T) {
	t.Parallel()
	s := stepsOf("```sh\nmake run\n```\n\n```bash\ndocket job show\n```\n\n```text\nID: …\nState: done.\n```\n")[0]
	for output, want := range map[string]string{
		"ID:    7\nHost: a\nState: done.\n": "",
		"State: done.\nID: 7\n":             "State: done.\n",
		"ID: 7\nState: done!\n":             "State: done.\n",
		"Job ID: 7\nState: done.\n":         "ID: …\n",
	} {
		if got, _ := s.missing(output); got != want {
			t.Errorf("%q lacks %q, want %q", output, got, want)
		}
	}
}
