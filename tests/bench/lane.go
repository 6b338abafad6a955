package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"docket/tests/harness"
)

const repositoryFiles = 5000

// instantAgent changes one file, and hands over its receipt.
const instantAgent = `echo changed >>pkg0/file0.go
printf -- '---\nschema_version: guild.handoff_receipt.v1\ntask_id: edit\n---\n\n~~~guild.handoff.v2\n%s\n~~~\n' \
	'{"schema_version":"guild.handoff.v2","task_id":"edit","tier":"mid","status":"ok","summary":"Changed.","artifacts":[]}'`

// measureLane times whole jobs of one lane, which bounds what a worktree and a sandbox add.
func measureLane(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	home, err := os.MkdirTemp("", "docket-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	work := filepath.Join(home, "work")
	if err := makeRepository(ctx, work); err != nil {
		return err
	}
	stop, err := d.startHost(ctx, home, work)
	if err != nil {
		return err
	}
	defer stop()

	job := func() (float64, error) {
		sc := script{ctx: ctx}
		took, err := timed(func() error {
			lanes := []harness.Obj{{"task_id": "edit", "specialist": "backend", "prompt": "Change a file."}}
			sc.await(d.server, "/jobs/"+sc.post(d.server, "/jobs", harness.Obj{"objective": "Change a file.", "lanes": lanes}).ID(), "state", "succeeded")
			return sc.err
		})()
		time.Sleep(time.Second) // the host removes the worktree after it has reported
		return took, err
	}
	worktree := func() (float64, error) {
		tree := filepath.Join(home, "tree")
		defer func() { _ = git(ctx, work, "worktree", "remove", tree) }()
		return timed(func() error { return git(ctx, work, "worktree", "add", "--detach", tree) })()
	}
	medians, err := inTurn(*runs, job, worktree)
	if err == nil {
		compare("ms for a whole lane on 5,000 files, beside git worktree add", medians[0], medians[1], target{})
		compare("the same, beside a second", medians[0], 1000, atMost(1))
	}
	return err
}

func git(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "user.name=Bench", "-c", "user.email=bench@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return nil
}

// makeRepository commits files of 8 KiB, twenty to a folder, and packs them as a clone has them.
func makeRepository(ctx context.Context, dir string) error {
	for n := range repositoryFiles {
		path := filepath.Join(dir, fmt.Sprintf("pkg%d/file%d.go", n/20, n%20))
		var text strings.Builder
		for line := 0; text.Len() < 8<<10; line++ {
			fmt.Fprintf(&text, "func value%d() int { return %d }\n", line, n*line)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			return err
		}
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Begin"}, {"gc"}} {
		if err := git(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

func (d *deployment) startHost(ctx context.Context, home, work string) (stop func(), err error) {
	sc := script{ctx: ctx}
	host, config := sc.post(d.server, "/hosts", harness.Obj{"name": "bench"}), filepath.Join(home, "host.yaml")
	settings := harness.Obj{"work": work, "tmux": false, "agent": harness.Obj{"kind": "command", "command": []string{"sh", "-c", instantAgent}}}
	if err := os.WriteFile(config, []byte(harness.JSON{Value: settings}.String()), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, *binary, "host", "--config", config)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DOCKET_URL=" + d.url, "DOCKET_TOKEN=" + host.Str("token")}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stop = func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() }
	if sc.await(d.server, "/hosts/"+host.ID(), "manifest.sandbox", "landlock"); sc.err != nil {
		stop()
	}
	return stop, sc.err
}
