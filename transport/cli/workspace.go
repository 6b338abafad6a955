package cli

import (
	"github.com/spf13/cobra"

	"docket/domain/access"
	"docket/projections"
	"docket/transport/api"
)

var (
	workspaces    = listed("/workspaces", func(w projections.Workspace) suggestion { return suggestion{string(w.ID), w.Name} })
	workspaceArg  = arg{name: "WORKSPACE", complete: workspaces}
	workspaceFlag = flag{name: "workspace", query: "workspace_id", complete: workspaces, help: "the workspace's `ID`, if you have several"}
	guideFlag     = flag{name: "guide", kind: proseFlag, help: "the `TEXT` that guides coworkers who work here"}
)

func workspaceNoun() *cobra.Command {
	member := arg{name: "PERSON", complete: listed("/workspaces/{}/members", func(m projections.Member) suggestion {
		return suggestion{string(m.ID), m.Name}
	})}
	role := arg{name: "ROLE", complete: choices(access.Owner, access.Builder, access.Viewer)}
	separate := flag{name: "separate-promoter", kind: switchFlag, help: "nobody who wrote a buildout's version may promote it"}
	return noun("workspace", "Manage workspaces and their members",
		change(command{name: "create", summary: "Open a workspace", flags: []flag{nameFlag.needed(), guideFlag}},
			"POST /workspaces", body(cover)),
		list(command{name: "list", summary: "List workspaces", flags: []flag{archivedFlag}},
			"/workspaces", "ID NAME GUIDE", func(w projections.Workspace) row { return row{w.ID, w.Name, excerpt(w.Guide)} }),
		show(command{name: "show", summary: "Show a workspace", args: []arg{workspaceArg}},
			"/workspaces/{}", func(c *call, w projections.Workspace) error {
				c.printRecord(record{
					{"ID", w.ID}, {"Name", w.Name}, {"Version", w.Version}, {"Created", w.CreatedAt},
					{"Separate promoter", w.Rules.SeparatePromoter}, {"Playbooks", commas(w.Playbooks)}, {"Archived", ifSo(w.Archived)},
				})
				c.printSection("Guide", w.Guide)
				return nil
			}),
		change(command{name: "edit", summary: "Change a workspace's name or guide", args: []arg{workspaceArg}, anyOf: []flag{nameFlag, guideFlag}},
			"PATCH /workspaces/{}", body(coverEdit)),
		playbooksCommand("workspace", workspaceArg),
		archiveCommand("workspace", workspaceArg),
		unarchiveCommand("workspace", workspaceArg),
		change(command{name: "rules", summary: "Replace a workspace's rules with those given", args: []arg{workspaceArg}, flags: []flag{separate}},
			"PUT /workspaces/{}/rules", body(func(c *call) access.Rules { return access.Rules{SeparatePromoter: c.on(separate)} })),
		list(command{name: "members", summary: "List a workspace's members", args: []arg{workspaceArg}},
			"/workspaces/{}/members", "ID ROLE NAME", func(m projections.Member) row { return row{m.ID, m.Role, m.Name} }),
		change(command{name: "add-member", summary: "Add a member as owner, builder or viewer, or change their role", args: []arg{workspaceArg, personArg, role}},
			"PUT /workspaces/{}/members/{}", body(func(c *call) api.Membership { return api.Membership{Role: access.Role(c.args[2])} })),
		change(command{name: "remove-member", summary: "Remove a member", args: []arg{workspaceArg, member}},
			"DELETE /workspaces/{}/members/{}", noBody),
	)
}

func inWorkspace(c *call) api.InWorkspace {
	return api.InWorkspace{Workspace: access.WorkspaceID(c.text(workspaceFlag))}
}

func cover(c *call) access.Cover {
	return access.Cover{Name: c.text(nameFlag), Guide: c.text(guideFlag)}
}

func coverEdit(c *call) access.CoverEdit {
	return access.CoverEdit{Name: optional[string](c, nameFlag), Guide: optional[string](c, guideFlag)}
}
