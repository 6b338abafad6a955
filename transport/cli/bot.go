package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/roster"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

var botArg = arg{name: "BOT", complete: listed("/bots", func(b projections.Bot) suggestion { return suggestion{string(b.ID), b.Name} })}

func botNoun() *cobra.Command {
	var (
		title      = flag{name: "title", help: "its job `TITLE`"}
		role       = flag{name: "role", kind: proseFlag, help: "the `TEXT` that describes its role, and that a built-in coworker runs on"}
		visibility = flag{name: "visibility", help: "`WHO` sees it: private or public", complete: choices(roster.Private, roster.Public)}
		endpoint   = flag{name: "endpoint", help: "the `URL` of a remote coworker"}
		secret     = secretFlag("authorizes calls of the endpoint; for admins")
		tier       = flag{name: "tier", help: "the `TIER` of model that it runs on: cheap, mid or powerful", complete: choices(roster.Tiers...)}
		kind       = arg{name: "KIND", complete: choices(roster.GrantSkill, roster.GrantTool, roster.GrantFolio)}
	)
	return noun("bot", "Manage the roster of coworkers", append(installedCommands(),
		change(command{name: "create", summary: "Create a coworker, private by default and granted nothing",
			flags: []flag{nameFlag.needed(), title.needed(), role.needed(), visibility, endpoint, secret, tier, workspaceFlag}},
			"POST /bots", body(func(c *call) api.NewBot {
				return api.NewBot{InWorkspace: inWorkspace(c), Profile: roster.Profile{
					Name: c.text(nameFlag), Title: c.text(title), RoleDescription: c.text(role),
					Visibility: roster.Visibility(c.text(visibility)), Endpoint: c.text(endpoint), Secret: c.text(secret), Tier: roster.Tier(c.text(tier)),
				}}
			})),
		list(command{name: "list", summary: "List the roster", flags: []flag{workspaceFlag, archivedFlag}},
			"/bots", "ID NAME KIND VISIBILITY GRANTS TITLE", func(b projections.Bot) row {
				return row{b.ID, b.Name, b.Kind, b.Visibility, len(b.Grants), b.Title}
			}),
		show(command{name: "show", summary: "Show a coworker's profile and grants", args: []arg{botArg}, flags: []flag{asOfFlag}},
			"/bots/{}", printBot),
		change(command{name: "edit", summary: "Change a coworker's profile", args: []arg{botArg},
			anyOf: []flag{nameFlag, title, role, visibility, endpoint, secret, tier}},
			"PATCH /bots/{}", body(func(c *call) roster.ProfileEdit {
				return roster.ProfileEdit{
					Name: optional[string](c, nameFlag), Title: optional[string](c, title), RoleDescription: optional[string](c, role),
					Visibility: optional[roster.Visibility](c, visibility), Endpoint: optional[string](c, endpoint),
					Secret: optional[string](c, secret), Tier: optional[roster.Tier](c, tier),
				}
			})),
		change(command{name: "duplicate", summary: "Make a private copy of a coworker, granted nothing", args: []arg{botArg},
			flags: []flag{nameFlag, workspaceFlag}},
			"POST /bots/{}/duplicate", body(func(c *call) api.Duplicate { return api.Duplicate{Name: c.text(nameFlag), InWorkspace: inWorkspace(c)} })),
		change(command{name: "retire", summary: "Retire a coworker", args: []arg{botArg}}, "DELETE /bots/{}", noBody),
		change(command{name: "pause", summary: "Hold a coworker's runs at their next step", args: []arg{botArg}}, "POST /bots/{}/pause", noBody),
		change(command{name: "resume", summary: "Let a coworker's runs go on", args: []arg{botArg}}, "POST /bots/{}/resume", noBody),
		change(command{name: "grant", summary: "Grant a skill, a tool or a folio", args: []arg{botArg, kind, {name: "REF", complete: grantable}}},
			"POST /bots/{}/grants", body(func(c *call) roster.Grant { return roster.Grant{Kind: roster.GrantKind(c.args[1]), Ref: c.args[2]} })),
		change(command{name: "revoke", summary: "Revoke a grant", args: []arg{botArg, kind, {name: "REF", complete: asking(granted)}}},
			"DELETE /bots/{}/grants", func(c *call, r *client.Request) error {
				r.Query = url.Values{"kind": {c.args[1]}, "ref": {c.args[2]}}
				return nil
			}),
		changePrinting(command{name: "token", summary: "Give a coworker a token, and print its secret", args: []arg{botArg}, flags: tokenFlags},
			"POST /bots/{}/tokens", newToken, printSecret),
	)...)
}

func printBot(c *call, b projections.Bot) error {
	if b.Kind == roster.BuiltIn {
		b.Tier = cmp.Or(b.Tier, roster.Mid)
	}
	c.printRecord(record{
		{"ID", b.ID}, {"Name", b.Name}, {"Title", b.Title}, {"Kind", b.Kind}, {"Endpoint", b.Endpoint}, {"Secret", b.Secret}, {"Visibility", b.Visibility},
		{"Tier", b.Tier}, {"Origin", b.Origin}, {"Drafted by", b.By}, {"Approval", b.Approval},
		{"Duplicate of", b.DuplicateOf}, {"Protected", b.Protected}, {"Workspace", b.Workspace}, {"Owner", b.Owner},
		{"Version", b.Version}, {"Created", b.CreatedAt},
	})
	c.printSection("Role", b.RoleDescription)
	if b.Instruction != b.RoleDescription {
		c.printSection("Instruction", b.Instruction)
	}
	if in := b.Installation; in != nil {
		c.printSection("Installed from", fmt.Sprintf("%s %d (%s)", in.Buildout, in.Number, in.Digest))
		c.printSection("Asks for", grantLines(in.Asks))
	}
	c.printSection("Grants", grantLines(b.Grants))
	return nil
}

func grantable(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	byKind := map[roster.GrantKind]completer{roster.GrantSkill: skills, roster.GrantTool: tools, roster.GrantFolio: folios}
	return byKind[roster.GrantKind(args[1])].offer(cmd, nil, typed)
}

func granted(c *call) (suggestions []suggestion) {
	b, _ := client.Call[projections.Bot](c.ctx, c.api, c.request("/bots/{}"))
	for _, g := range b.Grants {
		if string(g.Kind) == c.args[1] {
			suggestions = append(suggestions, suggestion{value: g.Ref})
		}
	}
	return suggestions
}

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
				if err := c.decode(given, &body.Input); err != nil {
					return err
				}
				a, err := client.Call[commands.Answer](c.ctx, c.api, client.Request{Method: http.MethodPost, Route: "/bots/{}/runs", IDs: c.args, Body: body, Key: c.text(keyFlag)})
				if err != nil {
					return err
				}
				return watch(c, a.Run)
			}),
	}
}

func grantLines(grants []roster.Grant) string {
	return linePer(grants, func(g roster.Grant) string { return fmt.Sprintf("%s %s", g.Kind, g.Ref) })
}
