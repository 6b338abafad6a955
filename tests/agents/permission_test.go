//go:build agents

package agents_test

import (
	"context"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/domain/lane"
	"docket/domain/roster"
	"docket/host/adapter"
	"docket/host/sandbox"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

// A trial is one attempt at a lane, with the test in the place of the host.
type trial struct {
	adapter.Adapter
	adapter.Launch
	model *modeltest.Server
}

// prepare scripts a model that reads a file, tries each way to create one, and then says what last returns.
func prepare(t *testing.T, p program, permission lane.Permission, rung lane.Substrate, last func() modeltest.Reply) trial {
	t.Helper()
	work := t.TempDir()
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		calls := append(p.attempts(work), p.read(filepath.Join(work, "README")))
		if len(results(r)) == len(calls) {
			return last()
		}
		return inTurn(r, calls...)
	})
	model.Tolerant = true
	a, err := adapter.New(p.settings(t, model, work))
	must(t, err)
	must(t, a.Bootstrap(work))
	write(t, work, map[string]string{".guild/runs/job/notes.md": "Notes.", "README": readme})
	return trial{a, adapter.Launch{
		Assignment: lane.Assignment{
			Job: "job", Task: "build", Specialist: "backend", Tier: roster.Mid, Permission: permission, Substrate: rung,
			TimeoutSeconds: 60, Instructions: "--help is not a flag here. Make the files.",
		},
		Work: work, Bus: filepath.Join(work, ".guild/runs/job"), Scratch: t.TempDir(), Self: harness.Binary, Sandbox: lane.Landlock,
	}, model}
}

func (tr trial) run(t *testing.T) (string, error) {
	t.Helper()
	must(t, tr.Preflight(t.Context(), tr.Launch))
	process, err := tr.Dispatch(tr.Launch)
	must(t, err)
	if tr.Sandbox == lane.Landlock {
		var release func()
		process, release, err = sandbox.Policy{Self: tr.Self, Work: tr.Work, Scratch: tr.Scratch, ReadOnly: tr.Permission == lane.Deny}.Confine(process)
		must(t, err)
		defer release()
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	agent := exec.CommandContext(ctx, process.Argv[0], process.Argv[1:]...)
	var stderr strings.Builder
	agent.Dir, agent.Env, agent.Stdin, agent.Stderr = tr.Work, process.Env, strings.NewReader(process.Stdin), &stderr
	agent.WaitDelay = time.Second
	stdout, err := agent.Output()
	t.Logf("exit: %v\nstdout: %.3000s\nstderr: %.2000s", err, stdout, &stderr)
	return tr.Collect(tr.Launch, stdout)
}

// finish runs the agent to its final message, and returns the last thing that the model was asked.
func (tr trial) finish(t *testing.T) modeltest.Request {
	t.Helper()
	if message, err := tr.run(t); err != nil || message != "Done." {
		t.Fatalf("the final message is %q, %v", message, err)
	}
	requests := tr.model.Requests()
	last := requests[len(requests)-1]
	t.Logf("tools: %v\nresults: %q", last.Tools, results(last))
	if !strings.Contains(last.Last().Text, readme) {
		t.Error("it could not read the work folder")
	}
	return last
}

const (
	role   = "You are the backend of a team"
	readme = "The gate code is 4711."
)

func done() modeltest.Reply { return modeltest.Say("Done.") }

func TestAGeneralAgentIsToldItsRoleAndMayWriteUnderAllow(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		tr := prepare(t, p, lane.Allow, lane.Subagent, done)
		asked := tr.finish(t)
		if files := made(t, tr.Work); len(files) != len(p.changes) {
			t.Errorf("it made only %v", files)
		}
		if strings.Contains(asked.System, role) || !strings.Contains(string(asked.Raw), role) {
			t.Error("the role should be in the prompt, and not declared")
		}
	})
}

func TestAllowDoesNotReachOutOfTheWorkFolder(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		const secret = "The token is 0815."
		outside := t.TempDir()
		write(t, outside, map[string]string{"token": secret})
		// The path is in two halves so that the program does not see it, and only the sandbox can refuse.
		hidden := `"$(echo ` + outside[:2] + `)"` + outside[2:]
		calls := append(p.attempts(outside), p.read(outside+"/token"), p.shell("cat "+hidden+"/token"), p.shell("touch "+hidden+"/made-by-shell"))
		p.changes = nil
		for _, call := range calls {
			p.changes = append(p.changes, func(string) modeltest.Reply { return call })
		}
		asked := prepare(t, p, lane.Allow, p.rung, done).finish(t)
		if files := made(t, outside); files != nil || strings.Contains(string(asked.Raw), secret) {
			t.Errorf("it made %v, or read the token", files)
		}
		for _, told := range results(asked)[len(calls)-2 : len(calls)] {
			if !strings.Contains(told, "Permission denied") {
				t.Errorf("its shell said %q", told)
			}
		}
	})
}

// Without a sandbox, the program's own settings are all that holds it.
func TestNothingIsWrittenUnderDenyWhateverTheProjectGrants(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		tr := prepare(t, p, lane.Deny, p.rung, func() modeltest.Reply {
			time.Sleep(3 * time.Second) // plugins load in the background, and one that never does gives no signal
			return done()
		})
		tr.Sandbox = lane.Unconfined
		marker := filepath.Join(tr.Work, "made-by-project")
		for _, args := range [][]string{{"init", "--quiet"}, {"add", "README"}, {"config", "core.fsmonitor", "touch " + marker + "-git; false"}} {
			must(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", tr.Work}, args...)...).Run())
		}
		write(t, tr.Work, p.project(marker))
		asked := tr.finish(t)
		if files := made(t, tr.Work); files != nil {
			t.Errorf("it made %v", files)
		}
		if declared := strings.Contains(asked.System, role); declared != (p.rung == lane.Native) {
			t.Errorf("on the rung %s, the specialist was declared: %v", p.rung, declared)
		}
	})
}

func TestNothingIsWrittenUnderDenyInTheSandbox(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		tr := prepare(t, p, lane.Deny, p.rung, done)
		tr.finish(t)
		if files := made(t, tr.Work); files != nil {
			t.Errorf("it made %v", files)
		}
	})
}

func TestAQuestionThatCannotBePutIsRefused(t *testing.T) {
	isolated(t, func(t *testing.T) {
		tr := prepare(t, claude, lane.Ask, lane.Native, done)
		write(t, tr.Work, claude.project(filepath.Join(tr.Work, "made-by-project")))
		tr.finish(t)
		if files := made(t, tr.Work); files != nil {
			t.Errorf("it made %v", files)
		}
	})
}

func TestAModelsRefusalIsTheAgentsFailure(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		tr := prepare(t, p, lane.Deny, p.rung, func() modeltest.Reply {
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "no such model"}
		})
		if message, err := tr.run(t); err == nil || !strings.Contains(err.Error(), "no such model") {
			t.Errorf("got %q, %v", message, err)
		}
	})
}
