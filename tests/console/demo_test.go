package console

import (
	"bufio"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"docket/tests/browser"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestInChromiumTheDemoFillsEveryAreaAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	program, temporary := filepath.Join(t.TempDir(), "demo"), t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", program, "docket/examples/demo")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	demo := exec.CommandContext(t.Context(), program, "-docket", harness.Binary, "-examples", harness.Root("examples"), "-listen", "127.0.0.1:0")
	demo.Env, demo.Stderr = append(harness.CleanEnv(), "TMPDIR="+temporary, "DOCKET_DB=postgres://not.this.one"), t.Output()
	demo.Cancel = func() error { return demo.Process.Signal(syscall.SIGTERM) }
	out, _ := demo.StdoutPipe()
	if err := demo.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = demo.Wait()
		left, _ := os.ReadDir(temporary)
		expect.Equal(t, "what is left", len(left), 0)
	})
	line, _ := bufio.NewReader(out).ReadString('\n')
	link, err := url.Parse(strings.TrimSpace(strings.TrimPrefix(line, "Open ")))
	if err != nil || link.Host == "" {
		t.Fatalf("the demo printed %q", line)
	}

	tab := browser.Open(t, "http://"+link.Host)
	tab.Go(link.Path + "#" + link.Fragment)
	tab.See("#proposals ins", "45")
	tab.See("#gates", "version 2")
	tab.See(".approval", "List every period of time.")
	tab.See(".approval", "Review the work")
	tab.Look("demo-inbox")
	tab.Click("a", "Review the work")
	tab.See(".lines mark", "90")
	tab.Look("demo-review")
	tab.Click("button", "Approve")
	tab.See(".heading .badge", "succeeded")
	tab.Click(".rail a", "Jobs")
	tab.Click("main a", "before it is signed")
	tab.See("#report", "30 days; 12 months; 60 days")
	tab.See("#lane-references", "Of 4 references to clauses, 0 lead nowhere.")
	tab.Look("demo-job")
	tab.Click("a", "See the changes")
	tab.See(".file", "report.md")
	tab.Click(".rail a", "Buildouts")
	tab.See("main", "contract-answers")
	tab.Look("demo-board")
	tab.Click(".rail a", "Roster")
	tab.See("main", "Terms Checker")
	tab.Click(".rail a", "Documents")
	tab.Click("main a", "Services Agreement")
	tab.See("main ins", "Late payment")
	tab.Look("demo-document")
}
