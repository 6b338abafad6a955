package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"docket/domain/lane"
	"docket/host/wrapper"
)

var errTimeLimit = errors.New("time is up")

// deadline is when an attempt that starts now must end. As on the server, its repair round gets no time of its own.
func deadline(a lane.Assignment) time.Time {
	return time.Now().Add(time.Duration(a.TimeoutSeconds) * time.Second)
}

// where says for the record where an assignment runs.
func (j *job) where(a lane.Assignment) string {
	if box := j.config.route(a); box != nil {
		return "ssh " + box.SSH
	}
	if j.session != nil {
		return "tmux " + j.session.Name
	}
	return "process"
}

// launch has a wrapper run the agent until a deadline: on a box if there is one, or else in a pane or a plain process.
func (j *job) launch(ctx context.Context, a lane.Assignment, until time.Time, box *Route, files []lane.File, ask wrapper.Asker) wrapper.Outcome {
	if err := j.manifest.Offers(a); err != nil {
		return wrapper.Failed(lane.HostUnavailable, "The host cannot start the lane: %v.", err)
	}
	var (
		pane   wrapper.Link
		screen = io.Discard
		err    error
	)
	if j.session != nil {
		team := make([]string, len(a.Team))
		for i, specialist := range a.Team {
			team[i] = string(specialist)
		}
		if pane, err = j.session.Take(ctx, team, string(a.Specialist)); err != nil {
			return wrapper.Failed(lane.HostUnavailable, "The host cannot open a pane: %v", err)
		}
		defer pane.Close()
		screen = wrapper.Screen(pane)
		fmt.Fprintf(screen, "\n== %s, attempt %d ==\n", a.Task, a.Attempt)
	}
	j.announce(a, "started at tier %s, in %s", a.Tier, j.where(a))

	ctx, cancel := context.WithDeadlineCause(ctx, until, errTimeLimit)
	defer cancel()
	var outcome wrapper.Outcome
	switch order := (wrapper.Order{Work: j.config.Work, Job: a.Job, Assignment: &a, Agent: j.config.Agent}); {
	case box != nil:
		if order.Work, order.Files, order.Remote = box.Work, files, true; box.Agent != nil {
			order.Agent = *box.Agent
		}
		outcome, err = drive(ctx, box.command(), order, ask, screen)
	case pane != nil:
		outcome, err = wrapper.Drive(ctx, pane, order, ask, io.Discard)
	default:
		outcome, err = drive(ctx, []string{j.self, "host", "exec"}, order, ask, io.Discard)
	}
	switch {
	case err == nil && outcome.Failure == nil:
		return outcome
	case errors.Is(context.Cause(ctx), errTimeLimit):
		return wrapper.Failed(lane.TimeLimit, "The agent was stopped at its limit of %d seconds.", a.TimeoutSeconds)
	case err != nil:
		return wrapper.Failed(lane.HostUnavailable, "The lane could not be run in %s: %v", j.where(a), err)
	}
	return outcome
}

func drive(ctx context.Context, command []string, order wrapper.Order, ask wrapper.Asker, screen io.Writer) (wrapper.Outcome, error) {
	link, err := wrapper.Start(command, environment())
	if err != nil {
		return wrapper.Outcome{}, err
	}
	return wrapper.Drive(ctx, link, order, ask, screen)
}

// environment is the host's own, less its way to the server and any tmux that it runs in.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "DOCKET_TOKEN" || name == "DOCKET_URL" || name == "TMUX" || name == "TMUX_PANE"
	})
}
