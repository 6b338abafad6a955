package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"docket/domain/lane"
	"docket/platform/wait"
	"docket/transport/client"
)

// outputPoll is how often output is asked for. It is no event, so the live feed does not carry it.
const outputPoll = 500 * time.Millisecond

// outputCommand is `docket job output`.
func outputCommand(job arg) command {
	var (
		follow = flag{name: "follow", kind: switchFlag, help: "go on printing, through any further attempts, until the lane ends"}
		lease  = flag{name: "lease", help: "the attempt with this `LEASE`, as docket job show lists it (default the latest)"}
	)
	return command{name: "output", summary: "Print the end of what a lane's agent has said and done", args: []arg{job, {name: "LANE"}}, flags: []flag{follow, lease}}.
		does(func(c *call) error {
			if c.json && c.on(follow) {
				return errors.New("--json and --follow do not go together")
			}
			return printOutput(c, lane.Lease(c.text(lease)), c.on(follow))
		})
}

func printOutput(c *call, lease lane.Lease, follow bool) error {
	var (
		begun   lane.Lease
		printed int64
	)
	for {
		out, err := client.Call[lane.Output](c.ctx, c.api, client.Request{Route: "/jobs/{}/lanes/{}/output", IDs: c.args, Query: url.Values{"lease": {string(lease)}}})
		switch _, away := errors.AsType[*client.Unreachable](err); {
		case c.ctx.Err() != nil:
			return nil
		case away && follow && begun != "":
			wait.Sleep(c.ctx, outputPoll)
			continue
		case err != nil:
			return err
		case c.json:
			return c.printJSON(out)
		}
		if out.Lease != begun {
			if begun != "" {
				c.printLine(fmt.Sprintf("== %s, lease %s ==", out.Role, out.Lease))
			}
			if begun, printed = out.Lease, 0; out.Run != "" {
				c.note("A coworker has this attempt. To read it, run: docket run show %s", out.Run)
			}
		}
		if out.Offset > printed {
			c.printLine(fmt.Sprintf("[%d bytes are no longer kept]", out.Offset-printed))
		}
		fmt.Fprint(c.out, safeText(out.Since(printed)))
		printed, lease = max(printed, out.End()), cmp.Or(out.Next, out.Lease)
		if err := c.out.Flush(); err != nil || !follow || out.Over && out.Next == "" {
			return err
		}
		if out.Next == "" {
			wait.Sleep(c.ctx, outputPoll)
		}
	}
}

// printUsage ends `docket job show`.
func printUsage(c *call, t lane.Telemetry) {
	lines := linePer(t.Attempts, func(a lane.AttemptUsage) string {
		return safeLine(fmt.Sprintf("%s, %s, lease %s: %s", a.Task, a.Role, a.Lease, a.Usage))
	})
	if len(t.Attempts) > 1 {
		lines += "\nIn all: " + safeLine(t.Usage.String())
	}
	c.printSection("Usage", lines)
}
