package cli

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"docket/platform/wait"
	"docket/projections"
	"docket/projections/projector"
	"docket/transport/client"
)

const pollEvery = 200 * time.Millisecond

var (
	allFlag    = flag{name: "all", kind: switchFlag, help: "rebuild every projection"}
	noWaitFlag = flag{name: "no-wait", kind: switchFlag, help: "start the rebuild and return"}
)

type statuses = projections.List[projector.Status]

func projectionNoun() *cobra.Command {
	names := arg{name: "NAME", optional: true, repeated: true, complete: listed("/projections", func(s projector.Status) suggestion {
		return suggestion{s.Name, string(s.State)}
	})}
	return noun("projection", "Watch and rebuild the read models",
		list(command{name: "list", summary: "List the projections and how far each has come"},
			"/projections", "NAME STATE POSITION LAG GENERATION ERROR", func(s projector.Status) row {
				return row{s.Name, s.State, s.Position, s.Lag, s.Generation, s.Error}
			}),
		command{name: "rebuild", summary: "Rebuild projections from the log while they go on serving",
			args: []arg{names}, flags: []flag{allFlag, noWaitFlag}}.does(rebuild),
	)
}

func rebuild(c *call) error {
	if c.on(allFlag) == (len(c.args) > 0) {
		return errors.New("name the projections to rebuild, or give --all, but not both; `docket projection list` has the names")
	}
	// Asking first means that one wrong name starts none of the rebuilds.
	chosen, err := chosenProjections(c)
	if err != nil {
		return err
	}
	for i, s := range chosen.Items {
		r := client.Request{Method: http.MethodPost, Route: "/projections/{}/rebuild", IDs: []string{s.Name}}
		if chosen.Items[i], err = client.Call[projector.Status](c.ctx, c.api, r); err != nil {
			return err
		}
	}
	if !c.on(noWaitFlag) {
		if chosen, err = awaitLive(c); err != nil {
			return err
		}
	}
	if err := failures(chosen); err != nil {
		return err
	}
	if c.json {
		return c.printJSON(chosen)
	}
	for _, s := range chosen.Items {
		c.printLine(s.Name)
	}
	return nil
}

// chosenProjections returns the status of those that the arguments name, or with none of all.
func chosenProjections(c *call) (statuses, error) {
	all, err := get[statuses](c, "/projections")
	if err != nil || len(c.args) == 0 {
		return all, err
	}
	for _, name := range c.args {
		if !slices.ContainsFunc(all.Items, func(s projector.Status) bool { return s.Name == name }) {
			return all, fmt.Errorf("there is no projection called %q; `docket projection list` has the names", name)
		}
	}
	all.Items = slices.DeleteFunc(all.Items, func(s projector.Status) bool { return !slices.Contains(c.args, s.Name) })
	return all, nil
}

// awaitLive draws the rebuilds' progress until all are live or one has failed.
func awaitLive(c *call) (statuses, error) {
	const full = 100
	stderr := c.cmd.ErrOrStderr()
	bar := progressbar.NewOptions(full, progressbar.OptionSetWriter(stderr), progressbar.OptionSetDescription("Rebuilding"),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionSetPredictTime(false))
	defer fmt.Fprintln(stderr)
	for {
		chosen, err := chosenProjections(c)
		if err != nil || failures(chosen) != nil {
			return chosen, err
		}
		done, progress := true, 0.0
		for _, s := range chosen.Items {
			done, progress = done && s.State == projector.Live, progress+s.Progress/float64(len(chosen.Items))
		}
		// A bar that cannot be drawn is no reason to stop waiting.
		if done {
			_ = bar.Finish()
			return chosen, nil
		}
		_ = bar.Set(min(int(progress*full), full-1))
		if !wait.Sleep(c.ctx, pollEvery) {
			return chosen, errors.New("stopped waiting; the rebuild goes on, and `docket projection list` shows it")
		}
	}
}

func failures(list statuses) (err error) {
	for _, s := range list.Items {
		if s.State == projector.Failed {
			err = errors.Join(err, fmt.Errorf("the rebuild of %s failed: %s", s.Name, s.Error))
		}
	}
	return err
}
