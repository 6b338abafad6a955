package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"docket/domain/approval"
	"docket/domain/roster"
	"docket/projections"
)

const everyState = "all"

func approvalNoun() *cobra.Command {
	var (
		// It has no completer, as that would let someone decide what they have not read.
		hash     = flag{name: "hash", help: "the `HASH` that docket approval show printed"}.needed()
		reason   = flag{name: "reason", help: "`TEXT` that says why"}
		decision = body(func(c *call) approval.Verdict { return approval.Verdict{Hash: c.text(hash), Reason: c.text(reason)} })
	)
	return noun("approval", "Read and decide what waits for a person",
		inboxCommand(),
		show(command{name: "show", summary: "Show all that an approval covers, and how to decide it", args: approvalArgs("")}, "/approvals/{}", printApproval),
		change(command{name: "approve", summary: "Agree to exactly what was shown", args: approvalArgs(approval.Pending), flags: []flag{hash, reason}},
			"POST /approvals/{}/approve", decision),
		change(command{name: "deny", summary: "Refuse it; the run goes on without", args: approvalArgs(approval.Pending), flags: []flag{hash, reason}},
			"POST /approvals/{}/deny", decision),
	)
}

func inboxCommand() command {
	state := flag{name: "state", help: "only those in a `STATE`: pending (the default), approved, denied, expired or cancelled; or all",
		complete: choices(approval.Pending, approval.Approved, approval.Denied, approval.Expired, approval.Cancelled, everyState)}
	inbox := list(command{name: "list", summary: "List approvals, by default the pending ones", flags: []flag{state, workspaceFlag}},
		"/approvals", "ID KIND STATE BOT EXPIRES ABOUT", func(a projections.Approval) row {
			return row{a.ID, a.Kind, a.State, a.Bot, a.Expires, subjectOf(a)}
		})
	return inbox.does(func(c *call) error {
		if wanted := cmp.Or(c.text(state), string(approval.Pending)); wanted != everyState {
			c.query.Set("state", wanted)
		}
		return inbox.run(c)
	})
}

// approvalArgs name an approval. Completion offers those in a state, or with none all of them.
func approvalArgs(state approval.State) []arg {
	return []arg{{name: "APPROVAL", complete: asking(func(c *call) []suggestion {
		c.query.Set("state", string(state))
		return suggestFrom(c, c.request("/approvals"), func(a projections.Approval) suggestion { return suggestion{string(a.ID), subjectOf(a)} })
	})}}
}

// subjectOf names the tool that would be called, the coworker that would be made, or the lane.
func subjectOf(a projections.Approval) string {
	var about struct {
		Tool string `json:"tool"`
		Name string `json:"name"`
	}
	_ = json.Unmarshal(a.Preview, &about) // any other preview goes unnamed
	return cmp.Or(about.Tool, about.Name, string(a.Task))
}

func printApproval(c *call, a projections.Approval) error {
	c.printRecord(record{
		{"ID", a.ID}, {"Kind", a.Kind}, {"State", a.State}, {"Run", a.Run}, {"Job", a.Job}, {"Lane", a.Task}, {"Bot", a.Bot}, {"Person", a.Person},
		{"Approver", a.Approver}, {"Approvals", fmt.Sprintf("%d of %d", len(a.Given), a.Needs)}, {"Approved by", commas(a.Given)},
		{"Created", a.CreatedAt}, {"Expires", a.Expires}, {"Hash", a.Hash},
	})
	c.printSection("Reason", a.Reason)
	if card := cardIn(a.Preview); card != "" {
		c.printSection("Card", card)
	} else if err := c.printJSONSection("Preview", a.Preview); err != nil {
		return err
	}
	if a.State == approval.Pending {
		c.printLine("")
		c.printLine("To decide, run one of:")
		for _, verb := range []string{"approve", "deny"} {
			c.printLine(fmt.Sprintf("docket approval %s %s --hash %s", verb, a.ID, a.Hash))
		}
	}
	return nil
}

// cardIn spells out a preview that is a card, and gives nothing for any other.
func cardIn(preview jsontext.Value) string {
	card, isCard := roster.CardIn(preview)
	if !isCard {
		return ""
	}
	return fmt.Sprintf("Name:    %s\nJob:     %s\nSkills:  %s\nRole description:\n%s", safeLine(card.Name), safeLine(card.Title),
		safeLine(cmp.Or(commas(card.Skills), "none")), indent(1)+strings.ReplaceAll(card.RoleDescription, "\n", "\n"+indent(1)))
}
