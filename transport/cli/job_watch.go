package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"docket/commands"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/client"
	"docket/transport/live"
)

var watchJobFlag = flag{name: "watch", kind: switchFlag, help: "show the lanes as they move, and fail unless the job succeeds"}

// mayWatch refuses a command before it starts a job that it could not then watch.
func mayWatch(c *call, _ *client.Request) error {
	if c.json && c.on(watchJobFlag) {
		return errors.New("--json and --watch do not go together; run it with --json, and then `docket job watch ID --json`")
	}
	return nil
}

func startedJob(c *call, a commands.Answer) error {
	if c.printLine(a.ID); c.on(watchJobFlag) {
		return watchJob(c, a.ID)
	}
	return nil
}

// progressOf says in a line how a lane stands.
func progressOf(j projections.Job, l projections.Lane) string {
	words := string(l.State)
	switch {
	case l.Error != "":
		first, _, _ := strings.Cut(l.Error, "\n")
		words += ": " + first
	case l.ID == lane.LeadTask && planWaits(j):
		words = fmt.Sprintf("its plan waits for a person: docket job plan %s", j.ID)
	case l.Approval != "":
		words = "waiting for a person: docket approval show " + string(l.Approval)
	case l.ID == lane.LeadTask && l.Role == lane.Plan && len(j.Lanes) > 0 && !l.State.Over():
		words = "will report when the lanes have ended"
	case l.State == run.Queued && l.Role == "" && l.DependsOn != nil:
		words += " behind " + commas(l.DependsOn)
	case l.Role != "" && l.Role != lane.Work && !l.State.Over():
		words += fmt.Sprintf(" (%s)", l.Role)
	case l.State == run.Running:
		words += fmt.Sprintf(" at %s, attempt %d", l.Tier, l.Attempts)
	}
	return safeLine(words)
}

// watchJob prints a line whenever a lane has moved. It reads the job again at each of its events, so it needs to know none of them.
func watchJob(c *call, id string) error {
	var (
		job   projections.Job
		shown = map[lane.TaskID]string{}
	)
	look := func() (err error) {
		first := job.ID == ""
		now, err := get[projections.Job](c, "/jobs/{}", id)
		if err != nil {
			return err
		}
		if job = now; first && !c.json {
			c.printLine(fmt.Sprintf("On host %s, rung %s, in %s.", job.Host, job.Substrate, cmp.Or(job.Repository, "no repository")))
			c.printSection("Drops", dropsOf(job))
		}
		for _, l := range withLead(job) {
			if progress := progressOf(job, l); progress != shown[l.ID] && !c.json {
				shown[l.ID] = progress
				c.printLine(fmt.Sprintf("%-20s %s", l.ID, progress))
			}
		}
		if err = c.out.Flush(); err == nil && job.State.Over() {
			return errAtRest
		}
		return err
	}
	err := client.Follow(c.ctx, c.api, client.Feed[live.Event]{
		Subscription: client.Subscription{Topics: "jobs"},
		Ready:        func(string) error { return look() },
		Event: func(e live.Event) error {
			if e.Stream == lane.Jobs.Stream(id) && e.Version > job.Version {
				return look()
			}
			return nil
		},
		Dropped: c.noteDropped,
	})
	switch {
	case c.ctx.Err() != nil:
		return fmt.Errorf("stopped watching; the job goes on, and `docket job watch %s` shows it", id)
	case !errors.Is(err, errAtRest):
		return err
	case c.json:
		err = c.printJSON(job)
	default:
		err = printJob(c, job)
	}
	if job.State != run.Succeeded {
		return fmt.Errorf("the job ended as %s", job.State)
	}
	return err
}
