//go:build agents

package agents_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// appending is a command that adds a line to a file.
func appending(file, line string) string { return fmt.Sprintf("echo '%s' >>%s", line, file) }

// The library is github.com/google/uuid, whose source is in the module cache because Docket builds on it.
func TestAJobOnARealLibraryEndsInABranchThatPassesItsTests(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		const isNil, isMax = "func (u UUID) IsNil() bool { return u == Nil }", "func (u UUID) IsMax() bool { return u == Max }"
		edits := map[string]string{
			"nil": appending("uuid.go", isNil),
			"max": appending("uuid.go", isMax),
			"tests": appending("ends_test.go", `package uuid; import "testing"; `+
				`func TestEnds(t *testing.T) { if !Nil.IsNil() || !Max.IsMax() || Max.IsNil() { t.Fail() } }`),
			"docs": appending("README.md", "IsNil and IsMax know the two ends."),
		}
		var conflicted, halfway atomic.Bool
		killed := make(chan struct{})
		s := newSite(t, p, func(r modeltest.Request, _ string) modeltest.Reply {
			task, edit := taskOf(r), edits[taskOf(r)]
			if strings.Contains(string(r.Raw), "conflicts with another lane") {
				conflicted.Store(true)
				edit = `sed -i -E '/^(<{7}|={7}|>{7})/d' uuid.go`
			}
			if task == "docs" && len(results(r)) > 0 { // it has made its edit, and has not handed it over
				halfway.Store(true)
				<-killed
			}
			return inTurn(r, p.shell(edit), receipt(r))
		})
		origin := t.TempDir()
		must(t, os.CopyFS(origin, os.DirFS(os.Getenv(libraryVariable))))
		git(t, origin, "init", "-q", "-b", "main")
		git(t, origin, "add", ".")
		git(t, origin, "commit", "-q", "-m", "Begin")
		git(t, origin, "clone", "-q", ".", s.work)

		host := s.start()
		task := func(id string, after ...string) obj {
			return obj{"task_id": id, "specialist": id, "prompt": "Do your part.", "depends_on": after, "checks": []string{"test"}}
		}
		id := s.Post("/jobs", obj{"objective": "Add IsNil and IsMax.", "lanes": []obj{task("nil"), task("max"), task("tests", "nil", "max"), task("docs", "nil", "max")}}).ID()
		s.await(id, func(harness.Reply) bool { return halfway.Load() })
		must(t, host.Process.Kill())
		close(killed)
		s.start()
		job := s.completed(id)

		if !conflicted.Load() {
			t.Error("neither lane was shown the conflict")
		}
		expect.Equal(t, "the branch's check", job.At("checks.0.passed").String(), "true")
		expect.Equal(t, "the host's branch", git(t, s.work, "rev-parse", "docket/"+id), job.Str("commit"))
		expect.Equal(t, "the host's checkout", git(t, s.work, "status", "--porcelain", "--ignored"), "")

		checkout := harness.Command(t.Context(), []string{"DOCKET_URL=" + s.URL, "DOCKET_TOKEN=" + s.Token}, "job", "checkout", id)
		checkout.Dir = origin
		if out, err := checkout.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		expect.List(t, "the lines added", strings.Fields(git(t, origin, "diff", "--numstat", "main")), "1", "0", "README.md", "1", "0", "ends_test.go", "2", "0", "uuid.go")
		expect.Contains(t, harness.Read(t, filepath.Join(origin, "uuid.go")), isNil, isMax)
		expect.Equal(t, "the lanes' commits", git(t, origin, "rev-list", "--count", "--no-merges", "main.."), "4")
	})
}
