package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/host/bus"
	"docket/projections"
	"docket/transport/client"
	"docket/transport/live"
)

func jobNoun() *cobra.Command {
	var (
		named = []arg{{name: "JOB", complete: listed("/jobs", func(j projections.Job) suggestion { return suggestion{string(j.ID), j.Objective} })}}
		watch = flag{name: "watch", kind: switchFlag, help: "show the lanes as they move, and fail unless the job succeeds"}
		host  = flag{name: "host", query: "host_id", help: "run it on this `HOST`, whatever the file says", complete: hosts}
		work  = flag{name: "work", help: "the work `FOLDER` (default .)", complete: files}
		state = flag{name: "state", query: "state", help: "only those in a `STATE`",
			complete: choices(run.States...)}
	)
	submit := changePrinting(command{name: "run", summary: "Start the job in a YAML or JSON file", args: []arg{fileArg}, flags: []flag{watch, host, workspaceFlag}},
		"POST /jobs", func(c *call, r *client.Request) error {
			if c.json && c.on(watch) {
				return errors.New("--json and --watch do not go together; run it with --json, and then `docket job watch ID --json`")
			}
			return c.upload(r, "application/yaml", c.args[0])
		}, func(c *call, a commands.Answer) error {
			if c.printLine(a.ID); c.on(watch) {
				return watchJob(c, a.ID)
			}
			return nil
		})
	return noun("job", "Split work into lanes, and run them on agent hosts",
		submit,
		list(command{name: "list", summary: "List jobs", flags: []flag{state, workspaceFlag}}, "/jobs", "ID STATE RUNG DONE OBJECTIVE", func(j projections.Job) row {
			done := slices.DeleteFunc(slices.Clone(j.Lanes), func(l projections.Lane) bool { return l.State != run.Succeeded })
			return row{j.ID, j.State, j.Substrate, fmt.Sprintf("%d/%d", len(done), len(j.Lanes)), excerpt(j.Objective)}
		}),
		show(command{name: "show", summary: "Show a job's lanes, drops, receipts and reviews", args: named}, "/jobs/{}", printJob),
		command{name: "watch", summary: "Show a job's lanes as they move, and fail unless it succeeds", args: named}.does(func(c *call) error { return watchJob(c, c.args[0]) }),
		change(command{name: "cancel", summary: "Cancel a job", args: named}, "POST /jobs/{}/cancel", noBody),
		show(command{name: "files", summary: "Write a job's files again from the log, under .guild/runs", args: named, flags: []flag{work}}, "/jobs/{}/files",
			func(c *call, files lane.Files) error {
				if err := bus.Write(cmp.Or(c.text(work), "."), lane.JobID(c.args[0]), files.Items); err != nil {
					return err
				}
				for _, f := range files.Items {
					c.printLine(f.Path)
				}
				return nil
			}),
	)
}

func printJob(c *call, j projections.Job) error {
	c.printRecord(record{{"ID", j.ID}, {"State", j.State}, {"Host", j.Host}, {"Rung", j.Substrate}, {"Created", j.CreatedAt}})
	c.printSection("Objective", j.Objective)
	c.printSection("Drops", dropsOf(j))
	for _, l := range j.Lanes {
		lines := []string{progressOf(l)}
		if l.Receipt != nil {
			lines = append(lines, "Receipt: "+safeLine(l.Receipt.Summary))
			for _, artifact := range l.Receipt.Artifacts {
				lines = append(lines, "Artifact: "+safeLine(artifact))
			}
		}
		for _, r := range l.Reviews {
			lines = append(lines, safeLine(fmt.Sprintf("Review %d: %s. %s", r.Round, r.Decision, strings.Join(r.Findings, " "))))
			if !r.Independent {
				lines = append(lines, indent(1)+"Not independent: "+safeLine(r.Dependence))
			}
		}
		c.printSection(fmt.Sprintf("Lane %s (%s)", l.ID, l.Specialist), strings.Join(lines, "\n"))
	}
	return nil
}

func dropsOf(j projections.Job) string {
	return linePer(j.Drops, func(d lane.Degraded) string {
		return safeLine(fmt.Sprintf("%s %s: %s -> %s. %s %s", cmp.Or(string(d.Task), "host "+string(d.Host)), d.What, d.From, d.To, d.Reason, d.Effect))
	})
}

// progressOf says in a line how a lane stands.
func progressOf(l projections.Lane) string {
	words := string(l.State)
	switch {
	case l.Error != "":
		words += ": " + l.Error
	case l.Approval != "":
		words = "waiting for a person: docket approval show " + string(l.Approval)
	case l.State == run.Queued && l.Role == "":
		words += " behind " + commas(l.DependsOn)
	case l.Role == lane.Review && !l.State.Over():
		words += " (review)"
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
			c.printLine(fmt.Sprintf("On host %s, rung %s.", job.Host, job.Substrate))
			c.printSection("Drops", dropsOf(job))
		}
		for _, l := range job.Lanes {
			if progress := progressOf(l); progress != shown[l.ID] && !c.json {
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
