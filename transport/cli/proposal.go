package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"docket/domain/folio"
	"docket/domain/input"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

var (
	changeFlag  = flag{name: "change", complete: files, help: "a `FILE` with any change as JSON, such as an insertion; - is stdin"}
	removalFlag = flag{name: "remove", kind: switchFlag, help: "propose to remove the folio, with everything beneath it"}
)

func proposalNoun() *cobra.Command {
	var (
		anchor = flag{name: "anchor", complete: folios, help: "the `FOLIO` whose scope the change must keep to (default the same folio)"}
		memo   = flag{name: "memo", kind: proseFlag, help: "`TEXT` that says why"}
		base   = flag{name: "base-revision", kind: numberFlag, help: "the folio's `REVISION` as you read it: the proposal is refused if that has moved on"}
		reason = flag{name: "reason", help: "`TEXT` that says why"}
		state  = flag{name: "state", query: "state", help: "only those in a `STATE`: pending, accepted, rejected or stale",
			complete: choices(folio.Pending, folio.Accepted, folio.Rejected, folio.Stale)}
		decision = body(func(c *call) api.Decision { return api.Decision{Reason: c.text(reason)} })
	)
	return noun("proposal", "File, review and decide proposals",
		change(command{name: "file", summary: "Propose a change to a folio", args: []arg{folioArg},
			oneOf: []flag{textFlag, fieldsFlag, removalFlag, changeFlag}, flags: []flag{anchor, memo, base}},
			"POST /documents/{}/proposals", func(c *call, r *client.Request) error {
				ch, err := proposed(c)
				proposal := api.NewProposal{Filing: folio.Filing{Anchor: cmp.Or(folio.ID(c.text(anchor)), c.folio()), Change: ch, Memo: c.text(memo)}}
				if optional[string](c, base) != nil {
					proposal.Base = new(int64(c.number(base)))
				}
				r.Body = proposal
				return cmp.Or(err, inDocumentOf(r, c.folio()))
			}),
		list(command{name: "list", summary: "List a document's proposals", args: []arg{docArg}, flags: []flag{state}},
			"/documents/{}/proposals", "ID STATE CHANGE FOLIO FILED MEMO", func(p projections.Entry) row {
				return row{p.ID, p.State, p.Change.Op, p.Change.Target(), p.Time, excerpt(p.Memo)}
			}),
		show(command{name: "show", summary: "Show a proposal and all that it would change", args: proposalArgs("")},
			"/documents/{}/proposals/{}", showProposal),
		change(command{name: "accept", summary: "Accept a proposal, and so apply it", args: proposalArgs(folio.Pending), flags: []flag{reason}},
			"POST /documents/{}/proposals/{}/accept", decision),
		change(command{name: "reject", summary: "Reject a proposal", args: proposalArgs(folio.Pending), flags: []flag{reason}},
			"POST /documents/{}/proposals/{}/reject", decision),
	)
}

// proposalArgs name a document and one of its proposals. Completion offers those in a state, or with none all of them.
func proposalArgs(state folio.State) []arg {
	return []arg{docArg, {name: "PROPOSAL", complete: asking(func(c *call) []suggestion {
		c.query.Set("state", string(state))
		return suggestFrom(c, c.request("/documents/{}/proposals"), func(p projections.Entry) suggestion {
			return suggestion{p.ID, cmp.Or(p.Memo, string(p.Change.Op))}
		})
	})}}
}

// proposed reads the change from the flags. One from a file is about FOLIO, unless it names a folio itself.
func proposed(c *call) (ch folio.Change, err error) {
	if c.on(removalFlag) {
		return folio.Change{Op: folio.Remove, FolioID: c.folio()}, nil
	}
	path := optional[string](c, changeFlag)
	if path == nil {
		return rewriting(c)
	}
	text, err := c.readText(*path)
	if err == nil {
		err = input.JSON([]byte(text), &ch)
	}
	switch {
	case err != nil:
		return ch, fmt.Errorf("--change: %w", err)
	case ch.Op != folio.Insert:
		ch.FolioID = cmp.Or(ch.FolioID, c.folio())
	case ch.ParentID == "":
		ch.AfterID = cmp.Or(ch.AfterID, c.folio())
	}
	return ch, nil
}

func printProposal(c *call, p projections.Entry) error {
	c.printRecord(record{
		{"ID", p.ID}, {"State", p.State}, {"Author", p.Author.Kind + " " + p.Author.ID}, {"Filed", p.Time},
		{"Name in the Word file", p.Author.Name}, {"Undisclosed", ifSo(p.Undisclosed)}, {"Anchor", p.Anchor},
		{"Change", p.Change.Op}, {"Folio", p.Change.FolioID}, {"After", p.Change.AfterID}, {"Parent", p.Change.ParentID},
		{"Decided by", p.DecidedBy}, {"Decided", p.DecidedAt}, {"Via", p.Via}, {"Document version", p.Version},
	})
	c.printSection("Memo", p.Memo)
	c.printSection("Reason", p.Reason)
	c.printSection("Diff", diffOf(p))
	c.printSection("Renumbering", renumberingOf(p.Renumbering))
	return nil
}
