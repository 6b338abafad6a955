package host

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"docket/domain/lane"
	"docket/host/wrapper"
)

// where says for the record where an assignment runs.
func (j *job) where(a lane.Assignment) string {
	if box := j.config.route(a); box != nil {
		return "ssh " + box.SSH
	}
	if j.session != nil && a.Role != lane.Merge {
		return "tmux " + j.session.Name
	}
	return "process"
}

// play has a wrapper run one round of the agent. The first round launches the wrapper.
func (at *attempt) play(ctx context.Context, round lane.Assignment, files []lane.File, ask wrapper.Asker, output io.Writer) (wrapper.Outcome, error) {
	if at.run != nil {
		at.run.Repair(round)
	} else if err := at.launch(ctx, files, wrapper.Driver{Ask: ask, Supply: at.supply, Screen: output}); err != nil {
		return wrapper.Outcome{}, err
	}
	outcome, err := at.run.Outcome()
	if err != nil {
		return outcome, fmt.Errorf("%s: %w", at.job.where(round), err)
	}
	if at.order.Remote && outcome.Parcel != nil {
		outcome = outcome.With(at.adopt(ctx, outcome))
	}
	if outcome.Failure != nil {
		return outcome, reportedFailure{*outcome.Failure}
	}
	return outcome, nil
}

// launch starts a wrapper: on a box if the lane is routed to one, or else in a pane or a plain process.
func (at *attempt) launch(ctx context.Context, files []lane.File, driver wrapper.Driver) error {
	j := at.job
	if err := j.manifest.Offers(at.Assignment); err != nil {
		return err
	}
	if err := at.prepare(); err != nil {
		return err
	}
	at.order.Files = files
	pane, err := at.takePane(ctx)
	if err != nil {
		return fmt.Errorf("opening a pane: %w", err)
	}
	j.announce(at.Assignment, "started at tier %s, in %s", at.Tier, j.where(at.Assignment))

	link := pane
	if box := j.config.route(at.Assignment); box != nil {
		if box.direct(&at.order); pane != nil {
			driver.Screen = io.MultiWriter(driver.Screen, wrapper.Screen(pane))
		}
		link, err = wrapper.Start(box.command(), environment())
	} else if pane == nil {
		link, err = wrapper.Start(j.wrapperCommand(), environment())
	}
	if err != nil {
		return err
	}
	at.run = wrapper.Drive(ctx, link, at.order, driver)
	at.cleanUps = append(at.cleanUps, at.run.Close)
	return nil
}

// takePane returns nil on the lower rungs.
func (at *attempt) takePane(ctx context.Context) (wrapper.Link, error) {
	if at.job.session == nil {
		return nil, nil
	}
	team := make([]string, len(at.Team))
	for i, specialist := range at.Team {
		team[i] = string(specialist)
	}
	pane, err := at.job.session.Take(ctx, team, string(at.Specialist))
	if err != nil {
		return nil, err
	}
	at.cleanUps = append(at.cleanUps, func() { _ = pane.Close() })
	fmt.Fprintf(wrapper.Screen(pane), "\n== %s, attempt %d ==\n", at.Task, at.Attempt)
	return pane, nil
}

func (h *Host) wrapperCommand() []string { return []string{h.self, "host", "exec"} }

// runOnce has a new wrapper carry out an order in which no agent runs.
func runOnce(ctx context.Context, command []string, order wrapper.Order) (wrapper.Outcome, error) {
	link, err := wrapper.Start(command, environment())
	if err != nil {
		return wrapper.Outcome{}, err
	}
	run := wrapper.Drive(ctx, link, order, wrapper.Driver{Ask: nobodyToAsk, Screen: io.Discard})
	defer run.Close()
	outcome, err := run.Outcome()
	if err == nil && outcome.Failure != nil {
		err = reportedFailure{*outcome.Failure}
	}
	return outcome, err
}

// environment is the host's own, less its way to the server and any tmux that it runs in.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "DOCKET_TOKEN" || name == "DOCKET_URL" || name == "TMUX" || name == "TMUX_PANE"
	})
}
