package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"docket/domain/access"
)

func workNoun() *cobra.Command {
	return noun("work", "Pause and resume every coworker's runs",
		show(command{name: "status", summary: "Say whose runs are paused"}, "/work", printPauses),
		change(command{name: "pause", summary: "Hold every run at its next step"}, "POST /work/pause", noBody),
		change(command{name: "resume", summary: "Let runs go on, but for coworkers paused by name"}, "POST /work/resume", noBody),
	)
}

func printPauses(c *call, p access.Pauses) error {
	state := "running"
	if p.Restored {
		state = "paused since the log was restored, or storage was lost; `docket work resume` lets it go on"
	} else if p.All {
		state = "paused"
	}
	c.printRecord(record{{"Work", state}})
	c.printSection("Paused coworkers", strings.Join(p.Bots, "\n"))
	return nil
}
