package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/run"
	"docket/domain/suite"
	"docket/projections"
	"docket/transport/api"
)

var runArg = arg{name: "RUN", complete: listed("/runs", func(r projections.Run) suggestion { return suggestion{string(r.ID), r.Text} })}

// The types of a run's steps.
var (
	modelCalled       = run.ModelCalled{}.EventType()
	modelAnswered     = run.ModelAnswered{}.EventType()
	toolCalled        = run.ToolCalled{}.EventType()
	toolReturned      = run.ToolReturned{}.EventType()
	approvalRequested = approval.Requested{}.EventType()
	approvalClosed    = approval.Closed{}.EventType()
	resumed           = run.Resumed{}.EventType()
)

func runNoun() *cobra.Command {
	var (
		state = flag{name: "state", query: "state", help: "only those in a `STATE`: queued, running, waiting, succeeded, failed or cancelled",
			complete: choices(run.States...)}
		bot = flag{name: "bot", query: "bot_id", complete: botArg.complete, help: "only those of the coworker with this `ID`"}

		description = flag{name: "description", help: "the `TEXT` that says what the case shows"}
		kind        = flag{name: "kind", help: "the case's `KIND`: happy, edge or abuse", complete: choices(suite.Happy, suite.Edge, suite.Abuse)}
	)
	return noun("run", "Read, follow, cancel and resume coworkers' runs",
		list(command{name: "list", summary: "List runs", flags: []flag{state, bot, workspaceFlag, archivedFlag}},
			"/runs", "ID STATE BOT CREATED TOKENS TEXT", func(r projections.Run) row {
				return row{r.ID, r.State, r.Bot, r.CreatedAt, r.Usage.Total(), excerpt(r.Text)}
			}),
		show(command{name: "show", summary: "Show a run's steps and usage", args: []arg{runArg}}, "/runs/{}", printRun),
		change(command{name: "cancel", summary: "Cancel a run", args: []arg{runArg}}, "POST /runs/{}/cancel", noBody),
		turn(command{name: "resume", summary: "Have a failed turn go on from where it stopped, and print the answer", args: []arg{runArg}}, "/runs/{}/resume", noBody),
		changePrinting(command{name: "save", summary: "Save a buildout's run as a case of its next version, and print that number", args: []arg{runArg}, flags: []flag{description, kind}},
			"POST /runs/{}/case", body(func(c *call) api.NewCase {
				return api.NewCase{Description: c.text(description), Kind: suite.Kind(c.text(kind))}
			}), printNumber),
		command{name: "watch", summary: "Print a run's answer, until it ends or waits for a person", args: []arg{runArg}}.
			does(func(c *call) error { return watch(c, run.ID(c.args[0])) }),
	)
}

func printRun(c *call, r projections.Run) error {
	c.printRecord(record{
		{"ID", r.ID}, {"State", r.State}, {"Failure", r.ErrorCode}, {"Bot", r.Bot}, {"Person", r.Person}, {"Anchor", r.Anchor},
		{"Instruction", r.Digest}, {"Usage", tokensUsed(r.Usage)}, {"Created", r.CreatedAt},
	})
	c.printSection("Text", r.Text)
	c.printSection(markPartial("Output", r.Partial), r.Output)
	c.printSection("Error", r.Error)
	for _, s := range r.Steps {
		c.printSection("Reasoning", s.Reasoning)
	}
	c.printLine("")
	t := newTable(c.out, "TIME STEP SUBJECT RESULT TEXT")
	for _, s := range r.Steps {
		result := cmp.Or(string(s.Outcome), string(s.State))
		if s.Type == modelAnswered {
			result = markPartial(tokensUsed(s.Usage), s.Partial)
		}
		t.add(row{s.Time, s.Type, cmp.Or(s.Model, s.Tool, string(s.Approval), s.Step), result, excerpt(s.Text)})
		for _, asked := range s.Calls {
			t.add(row{s.Time, indent(1) + "asks for", asked.Tool, "", excerpt(asked.Arguments)})
		}
		for _, dropped := range s.Dropped {
			t.add(row{s.Time, indent(1) + "asks for", dropped.Tool, "not made", excerpt(dropped.Arguments)})
		}
	}
	t.print()
	return nil
}

func markPartial(label string, partial bool) string {
	if partial {
		return label + " (partial)"
	}
	return label
}

func tokensUsed(u run.Usage) string {
	text := fmt.Sprintf("%d tokens in, %d out", u.Input, u.Output)
	if u.Estimated {
		text += " (estimated)"
	}
	return text
}

// remarkOn says in a line what a step did, unless it is only the model's speaking.
func remarkOn(s projections.RunStep) string {
	if s.Tool == run.AskPerson { // the steps of its approval say it all
		return ""
	}
	switch s.Type {
	case toolCalled:
		return "Calling " + s.Tool + "."
	case toolReturned:
		return remarkOnResult(s)
	case approvalRequested:
		return fmt.Sprintf("Asked for approval %s.", s.Approval)
	case approvalClosed:
		return fmt.Sprintf("Approval %s: %s.", s.Approval, s.State)
	case resumed:
		return "The run failed here, and was resumed."
	}
	return ""
}

// remarkOnResult goes by the tool's name, so that a connector cannot claim to have filed or made anything.
func remarkOnResult(s projections.RunStep) string {
	var result struct {
		Proposal string `json:"proposal_id"`
		Name     string `json:"name"`
		Link     string `json:"link"`
		Detail   string `json:"detail"`
	}
	_ = json.Unmarshal([]byte(s.Text), &result) // a connector's result need not be JSON
	switch {
	case s.Outcome != run.OK:
		return fmt.Sprintf("%s: %s (%s)", s.Tool, excerpt(result.Detail), s.Outcome)
	case s.Tool == "file_proposal":
		return fmt.Sprintf("Filed proposal %s.", result.Proposal)
	case s.Tool == "save_bot":
		return fmt.Sprintf("Created %s: %s", result.Name, result.Link)
	}
	return ""
}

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
