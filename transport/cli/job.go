package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections"
)

func jobNoun() *cobra.Command {
	var (
		job   = arg{name: "JOB", complete: listed("/jobs", func(j projections.Job) suggestion { return suggestion{string(j.ID), j.Objective} })}
		named = []arg{job}
		work  = flag{name: "work", help: "the work `FOLDER` (default .)", complete: files}
		state = flag{name: "state", query: "state", help: "only those in a `STATE`",
			complete: choices(run.States...)}
	)
	return noun("job", "Split work into lanes, and run them on agent hosts",
		jobRun(),
		jobPlan(job),
		list(command{name: "list", summary: "List jobs", flags: []flag{state, workspaceFlag, archivedFlag}}, "/jobs", "ID STATE RUNG DONE OBJECTIVE", func(j projections.Job) row {
			done := slices.DeleteFunc(slices.Clone(j.Lanes), func(l projections.Lane) bool { return l.State != run.Succeeded })
			return row{j.ID, j.State, j.Substrate, fmt.Sprintf("%d/%d", len(done), len(j.Lanes)), excerpt(j.Objective)}
		}),
		show(command{name: "show", summary: "Show a job's branch, lanes, checks, drops, receipts and reviews", args: named}, "/jobs/{}", printJob),
		command{name: "watch", summary: "Show a job's lanes as they move, and fail unless it succeeds", args: named}.does(func(c *call) error { return watchJob(c, c.args[0]) }),
		outputCommand(job),
		jobDiff(job),
		jobArtifact(job),
		jobCheckout(job),
		change(command{name: "cancel", summary: "Cancel a job", args: named}, "POST /jobs/{}/cancel", noBody),
		changePrinting(command{name: "retry", summary: "Run again the lanes that failed or were cancelled", args: named, flags: []flag{watchJobFlag}},
			"POST /jobs/{}/retry", mayWatch, startedJob),
		show(command{name: "files", summary: "Write a job's receipts, diffs and artifacts from the log, under .guild/runs", args: named, flags: []flag{work}}, "/jobs/{}/files",
			func(c *call, files lane.Files) error { return writeJobFiles(c, cmp.Or(c.text(work), "."), files) }),
	)
}

func jobDiff(job arg) command {
	d := command{name: "diff", summary: "Print the diff of a job's branch, or of one lane", args: []arg{job, {name: "LANE", optional: true}}}
	return d.does(func(c *call) error {
		if len(c.args) == 1 {
			return download(d, "/jobs/{}/diff").run(c)
		}
		return download(d, "/jobs/{}/lanes/{}/diff").run(c)
	})
}

func jobArtifact(job arg) command {
	d := download(command{name: "artifact", summary: "Print a file that a lane's receipt names", args: []arg{job, {name: "LANE"}, {name: "PATH"}}}, "/jobs/{}/lanes/{}/artifacts")
	return d.does(func(c *call) error {
		c.query.Set("path", c.args[2])
		c.args = c.args[:2]
		return d.run(c)
	})
}
