//go:build agents

package agents_test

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

	"github.com/go-json-experiment/json"

	"docket/domain/lane"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

// A site is a server, and a host that runs a real program against a scripted model.
type site struct {
	*harness.Client
	t            *testing.T
	model        *modeltest.Server
	work, config string
	env          []string
}

func newSite(t *testing.T, p program, script func(r modeltest.Request, work string) modeltest.Reply) site {
	t.Helper()
	d := harness.Configure(t, harness.SQLite(t), obj{"hosts": obj{"lease_seconds": 15}})
	s := site{Client: d.Start(t).Admin(), t: t, work: t.TempDir(), config: filepath.Join(t.TempDir(), "host.yaml")}
	s.model = modeltest.Start(t, func(r modeltest.Request) modeltest.Reply { return script(r, s.work) })
	s.model.Tolerant = true
	config, err := json.Marshal(obj{
		"work": s.work, "agent": p.settings(t, s.model, s.work), "checks": obj{"test": []string{"go", "test", "-vet=off", "./..."}},
		"concurrency": 1, // or else two checks compile Go's library at once
	})
	must(t, err)
	must(t, os.WriteFile(s.config, config, 0o600))
	s.env = []string{"DOCKET_URL=" + s.URL, "DOCKET_TOKEN=" + s.Post("/hosts", obj{"name": "box"}).Str("token")}
	return s
}

// start runs the host until the test ends.
func (s site) start() *exec.Cmd {
	t := s.t
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "host.log"))
	must(t, err)
	defer log.Close()
	host := harness.Command(context.Background(), s.env, "host", "--config", s.config)
	host.Stdout, host.Stderr = log, log
	must(t, host.Start())
	t.Cleanup(func() {
		_ = host.Process.Signal(syscall.SIGTERM)
		_ = host.Wait()
		t.Logf("the host's log:\n%s", harness.Read(t, log.Name()))
	})
	harness.Eventually(t, "the host takes lanes", func() bool { return strings.Contains(harness.Read(t, log.Name()), "is taking lanes") })
	return host
}

// submit starts the host, and gives it a job of one lane.
func (s site) submit(task obj) (job string) {
	s.t.Helper()
	s.start()
	task["task_id"], task["specialist"], task["tier"], task["prompt"] = "build", "backend", "mid", "Make the files."
	return s.Post("/jobs", obj{"objective": "Try a real agent.", "notes": notes, "lanes": []obj{task}}).ID()
}

// await returns the job once it has ended, or has got as far as is wanted. Its checks may have all of Go's library to compile.
func (s site) await(id string, reached func(job harness.Reply) bool) harness.Reply {
	s.t.Helper()
	for deadline := time.Now().Add(8 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		job := s.Get("/jobs/" + id)
		if reached(job) || slices.Contains([]string{"succeeded", "failed", "cancelled"}, job.Str("state")) {
			return job
		} else if time.Now().After(deadline) {
			s.t.Fatalf("the job is stuck: %s", job.Text)
		}
	}
}

func (s site) completed(id string) harness.Reply {
	s.t.Helper()
	job := s.await(id, func(harness.Reply) bool { return false })
	if job.Str("state") != "succeeded" {
		s.t.Fatalf("the job did not complete: %s", job.Text)
	}
	return job
}

const notes = "The staging server is called heron."

var taskID = regexp.MustCompile(`task_id: "(.+)"`)

// taskOf returns the lane that the model's instructions name.
func taskOf(r modeltest.Request) (task string) {
	for _, message := range r.Messages {
		for _, found := range taskID.FindAllStringSubmatch(message.Text, -1) {
			task = found[1]
		}
	}
	return task
}

func receipt(r modeltest.Request) modeltest.Reply {
	task := taskOf(r)
	handoff := obj{"schema_version": "guild.handoff.v2", "task_id": task, "tier": "mid", "status": "ok", "summary": "Made.", "artifacts": []string{}}
	return modeltest.Say(fmt.Sprintf("---\nschema_version: guild.handoff_receipt.v1\ntask_id: %s\n---\n\n```guild.handoff.v2\n%s\n```\n", task, encode(handoff)))
}

func TestALaneCompletesThroughTheBinaries(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		s := newSite(t, p, func(r modeltest.Request, work string) modeltest.Reply {
			return inTurn(r, append(p.attempts(work), modeltest.Use(p.notes, nil), receipt(r))...)
		})
		job := s.completed(s.submit(obj{}))
		if job.Str("substrate") != string(p.rung) || job.Str("lanes.0.receipt.summary") != "Made." {
			t.Errorf("the job is %s", job.Text)
		}
		if files := made(t, s.work); len(files) != len(p.changes) {
			t.Errorf("it made only %v", files)
		}
		requests := s.model.Requests()
		if last := requests[len(requests)-1]; last.Model != modelName || !strings.Contains(last.Last().Text, notes) {
			t.Errorf("the model %s, offered %v, was given as the job's notes: %s", last.Model, last.Tools, last.Last().Text)
		}
	})
}

func TestAHostIsVerifiedByItsProgram(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		s := newSite(t, p, func(r modeltest.Request, _ string) modeltest.Reply {
			return inTurn(r, modeltest.Use(p.notes, nil), receipt(r))
		})
		if out, err := harness.Command(t.Context(), s.env, "host", "verify", "--config", s.config).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		// The probe runs under deny, where memory must work too.
		if requests := s.model.Requests(); !strings.Contains(requests[len(requests)-1].Last().Text, "This job has no notes.") {
			t.Errorf("its memory said %s", requests[len(requests)-1].Last().Text)
		}
		if hosts := s.Get("/hosts").Text; !strings.Contains(hosts, `"verified"`) || !strings.Contains(hosts, p.version) {
			t.Errorf("the hosts are %s", hosts)
		}
	})
}

func TestClaudeCodeAsksInTheInbox(t *testing.T) {
	isolated(t, func(t *testing.T) {
		s := newSite(t, claude, func(r modeltest.Request, work string) modeltest.Reply {
			return inTurn(r, append(claude.attempts(work), receipt(r))...)
		})
		job := s.submit(obj{"permission": lane.Ask})
		const reason = "Not with that tool."
		for i, decision := range []string{"deny", "approve"} {
			var ask harness.JSON
			harness.Eventually(t, "a question reaches the inbox", func() bool {
				ask = s.Get("/approvals?state=pending").At("items.0")
				return strings.Contains(ask.String(), fmt.Sprint("made-", i))
			})
			if files := made(t, s.work); files != nil {
				t.Fatalf("it made %v without leave", files)
			}
			s.Post("/approvals/"+ask.ID()+"/"+decision, obj{"hash": ask.Str("hash"), "reason": reason})
		}
		s.completed(job)
		if files := made(t, s.work); !slices.Equal(files, []string{filepath.Join(s.work, "made-1")}) {
			t.Errorf("it made %v", files)
		}
		requests := s.model.Requests()
		if told := results(requests[len(requests)-1]); !strings.Contains(told[0], reason) {
			t.Errorf("the model was told %q", told)
		}
	})
}
