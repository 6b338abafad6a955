package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"docket/domain/access"
	"docket/projections"
	"docket/transport/api"
)

var (
	people    = listed("/people", func(p projections.Person) suggestion { return suggestion{string(p.ID), p.Name} })
	personArg = arg{name: "PERSON", complete: people}
	nameFlag  = flag{name: "name", help: "the `NAME` to give"}
)

func meCommand() command {
	return show(command{name: "me", summary: "Say who the token belongs to"}, "/me", func(c *call, me api.Me) error {
		c.printRecord(record{{"ID", me.ID}, {"Name", me.Name}, {"Kind", me.Kind}, {"Role", me.Role}, {"Token", me.Token}})
		role := func(id access.WorkspaceID) string { return fmt.Sprintf("%s  %s", id, me.Workspaces[id]) }
		c.printSection("Workspaces", linePer(slices.Sorted(maps.Keys(me.Workspaces)), role))
		return nil
	})
}

func personNoun() *cobra.Command {
	role := flag{name: "role", help: "their `ROLE`: admin, member or auditor (a new person is a member)", complete: choices(access.DeploymentRoles...)}
	to := flag{name: "to", complete: people, help: "the `PERSON` who takes over"}
	email := flag{name: "email", help: "the `ADDRESS` by which single sign-on may find them"}
	return noun("person", "Add, change and disable people, and hand over their work",
		change(command{name: "edit", summary: "Rename a person, or change their role", args: []arg{personArg}, anyOf: []flag{nameFlag, role}},
			"PATCH /people/{}", body(func(c *call) access.PersonEdit {
				return access.PersonEdit{Name: optional[string](c, nameFlag), Role: optional[access.DeploymentRole](c, role)}
			})),
		change(command{name: "handover", summary: "Hand a person's coworkers, hosts, buildouts and waiting approvals to another", args: []arg{personArg}, flags: []flag{to.needed()}},
			"POST /people/{}/handover", body(func(c *call) api.Successor { return api.Successor{To: access.PersonID(c.text(to))} })),
		change(command{name: "email", summary: "Say by which address single sign-on may find a person", args: []arg{personArg, {name: "ADDRESS", optional: true}}},
			"PUT /people/{}/email", body(func(c *call) access.EmailSet { return access.EmailSet{Email: access.Email(cmp.Or(c.args[1:]...))} })),
		change(command{name: "disable", summary: "End a person's sessions, tokens, sockets, runs and jobs", args: []arg{personArg}}, "POST /people/{}/disable", noBody),
		change(command{name: "enable", summary: "Let a person back in", args: []arg{personArg}}, "POST /people/{}/enable", noBody),
		change(command{name: "create", summary: "Add a person", flags: []flag{nameFlag.needed(), role, email}},
			"POST /people", body(func(c *call) api.NewPerson {
				return api.NewPerson{Name: c.text(nameFlag), Role: access.DeploymentRole(c.text(role)), Email: access.Email(c.text(email))}
			})),
		list(command{name: "list", summary: "List people"},
			"/people", "ID ROLE NAME EMAIL DISABLED", func(p projections.Person) row { return row{p.ID, p.Role, p.Name, p.Email, p.Disabled} }),
	)
}
