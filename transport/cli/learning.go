package cli

import (
	"github.com/spf13/cobra"

	"docket/domain/lane"
	"docket/projections"
)

func learningNoun() *cobra.Command {
	var (
		named = []arg{{name: "LEARNING", complete: listed("/learnings", func(l projections.Learning) suggestion { return suggestion{string(l.ID), l.Text} })}}
		flags = []flag{
			{name: "repository", query: "repository", help: "only those about a `REPOSITORY`"},
			{name: "state", query: "state", help: "only those in a `STATE`", complete: choices(lane.LearningStates...)},
			{name: "job", query: "job_id", help: "only those that a `JOB` proposed"},
			{name: "given-to", query: "given_to", help: "only those that a `JOB` was given"},
			workspaceFlag,
		}
	)
	return noun("learning", "Decide what later jobs on a repository are told",
		// The text is whole, as it is what a person accepts.
		list(command{name: "list", summary: "List what lanes have learnt", flags: flags}, "/learnings", "ID STATE REPOSITORY TEXT", func(l projections.Learning) row {
			return row{l.ID, l.State, l.Repository, l.Text}
		}),
		change(command{name: "accept", summary: "Serve a learning to later jobs on its repository", args: named}, "POST /learnings/{}/accept", noBody),
		change(command{name: "reject", summary: "Turn a learning down, or withdraw one that was accepted", args: named}, "POST /learnings/{}/reject", noBody),
	)
}
