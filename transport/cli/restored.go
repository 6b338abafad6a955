package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/restore"
	"docket/projections"
	"docket/transport/client"
)

func restoredNoun() *cobra.Command {
	allTokens := flag{name: "all-tokens", kind: switchFlag, help: "confirm every token"}
	allApprovals := flag{name: "all-approvals", kind: switchFlag, help: "confirm every approval"}
	return noun("restored", "Confirm the tokens and approvals that a restore brought back",
		show(command{name: "list", summary: "List those that nobody has confirmed"}, "/restored", func(c *call, r projections.Restored) error {
			c.printSection("Tokens", linePer(r.Tokens, func(t projections.Token) string {
				return safeLine(fmt.Sprintf("%s  %s %s  %s", t.ID, t.Holder.Kind, t.Holder.ID, t.Name))
			}))
			c.printSection("Approvals", linePer(r.Approvals, func(a projections.Approval) string { return fmt.Sprintf("%s  %s", a.ID, a.Kind) }))
			if len(r.Tokens)+len(r.Approvals) == 0 {
				c.note("Nothing waits to be confirmed.")
			}
			return nil
		}),
		change(command{name: "confirm", summary: "Say that tokens were not revoked since the backup, and approvals not decided",
			args: []arg{{name: "ID", optional: true, repeated: true}}, flags: []flag{allTokens, allApprovals}},
			"POST /restored/confirm", func(c *call, r *client.Request) error {
				asked := restore.Confirmation{AllTokens: c.on(allTokens), AllApprovals: c.on(allApprovals)}
				for _, id := range c.args {
					if strings.Contains(id, ".") {
						asked.Approvals = append(asked.Approvals, approval.ID(id))
					} else {
						asked.Tokens = append(asked.Tokens, access.TokenID(id))
					}
				}
				if r.Body = asked; len(c.args) == 0 && !asked.AllTokens && !asked.AllApprovals {
					return errors.New("name what to confirm, or give --all-tokens or --all-approvals")
				}
				return nil
			}),
	)
}
