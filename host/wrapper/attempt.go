package wrapper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/bus"
)

// exitGrace is how long an agent has between SIGTERM and SIGKILL.
const exitGrace = 2 * time.Second

func (o Order) carryOut(ctx context.Context, ask Asker, screen io.Writer) Outcome {
	if err := bus.Write(o.Work, o.Job, o.Files); err != nil {
		return unready(err)
	}
	if o.Assignment == nil {
		return Outcome{}
	}
	agent, err := adapter.New(o.Agent)
	if err != nil {
		return unready(err)
	}
	launch := adapter.Launch{Assignment: *o.Assignment}
	if launch.Work, err = filepath.Abs(o.Work); err != nil {
		return unready(err)
	}
	launch.Bus = filepath.Join(launch.Work, bus.Folder(o.Job))
	if launch.Self, err = os.Executable(); err != nil {
		return unready(err)
	}
	if launch.Scratch, err = os.MkdirTemp("", "docket-lane-"); err != nil {
		return unready(err)
	}
	defer os.RemoveAll(launch.Scratch)
	if o.Remote {
		if err := settleIn(ctx, agent, launch); err != nil {
			return unready(err)
		}
	}
	if err := agent.Preflight(ctx, launch); err != nil {
		return unready(err)
	}
	process, err := agent.Dispatch(launch)
	if err != nil {
		return unready(err)
	}
	address, stop, err := takeQuestions(ctx, ask)
	if err != nil {
		return unready(err)
	}
	defer stop()
	process.Env = append(process.Env, AskVariable+"="+address)
	return collect(launch, func() ending {
		stdout, err := execute(ctx, process, launch.Work, screen)
		message, unreadable := agent.Collect(launch, []byte(stdout))
		return ending{message, err, unreadable}
	})
}

func unready(err error) Outcome {
	return Failed(lane.HostUnavailable, "The host cannot start the lane: %v", err)
}

// settleIn does on another box what the host did on its own when it started.
func settleIn(ctx context.Context, agent adapter.Adapter, launch adapter.Launch) error {
	manifest, err := agent.Capabilities(ctx)
	if err != nil {
		return err
	}
	manifest.Support.Tmux = true // the pane is on the host
	if err := manifest.Offers(launch.Assignment); err != nil {
		return err
	}
	return agent.Bootstrap(launch.Work)
}

// execute runs an agent, and leaves nothing behind that it started.
func execute(ctx context.Context, p adapter.Process, work string, screen io.Writer) (string, error) {
	stdout, stderr := &tail{limit: maxOutput}, &tail{limit: maxComplaint}
	cmd := exec.CommandContext(ctx, p.Argv[0], p.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = work, p.Env, strings.NewReader(p.Stdin)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(stdout, screen), io.MultiWriter(stderr, screen)
	cmd.SysProcAttr, cmd.WaitDelay = ownGroup(), exitGrace
	cmd.Cancel = func() error { return interruptGroup(cmd.Process) }

	runtime.LockOSThread() // the agent is bound to the thread that starts it
	defer runtime.UnlockOSThread()
	bind(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return "", err
	}
	err := cmd.Wait()
	killGroup(cmd.Process)
	killStrays()
	// The delay runs out when something that the agent left running holds its output open.
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return stdout.String(), fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}
