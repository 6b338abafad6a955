package cli

import (
	"fmt"
	"net/http"
	"strings"

	"docket/commands"
	"docket/domain/input"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/eventstore"
	"docket/transport/api"
	"docket/transport/client"
)

// installedCommands are for coworkers that were installed from a buildout.
func installedCommands() []command {
	var (
		number = flag{name: "number", kind: numberFlag, help: "the version's `NUMBER`; by default, the latest that can be installed"}
		given  = flag{name: "input", kind: proseFlag, help: "the `JSON` object that it runs on", required: true}
	)
	return []command{
		change(command{name: "upgrade", summary: "Pin an installed coworker to another version", args: []arg{botArg}, flags: []flag{number, bindFlag}},
			"POST /bots/{}/upgrade", func(c *call, r *client.Request) error {
				bindings, err := bindingsOf(c)
				r.Body = api.Upgrade{Number: c.number(number), Bindings: api.Bindings{Bindings: bindings}}
				return err
			}),
		change(command{name: "rollback", summary: "Undo an installed coworker's last upgrade", args: []arg{botArg}}, "POST /bots/{}/rollback", noBody),
		command{name: "run", summary: "Run an installed coworker on JSON, and print its output", args: []arg{botArg}, flags: []flag{given, keyFlag}}.
			does(func(c *call) error {
				var body api.RunInput
				if err := input.JSON([]byte(c.text(given)), &body.Input); err != nil {
					return fmt.Errorf("--input: %w", err)
				}
				a, err := client.Call[commands.Answer](c.ctx, c.api, client.Request{Method: http.MethodPost, Route: "/bots/{}/runs", IDs: c.args, Body: body, Key: c.text(keyFlag)})
				if err != nil {
					return err
				}
				return follow(c, a.Run.Thread(), func(eventstore.Position) (run.ID, bool, error) { return a.Run, false, nil })
			}),
	}
}

func printInstallation(c *call, in roster.Installation) {
	c.printSection("Installed from", fmt.Sprintf("%s %d (%s)", in.Buildout, in.Number, in.Digest))
	c.printSection("Asks for", grantLines(in.Asks))
}

func grantLines(grants []roster.Grant) string {
	var lines []string
	for _, g := range grants {
		lines = append(lines, fmt.Sprintf("%s %s", g.Kind, g.Ref))
	}
	return strings.Join(lines, "\n")
}
