package cli

import (
	"github.com/spf13/cobra"

	"docket/projections"
	"docket/transport/api"
)

var (
	projects    = listed("/projects", func(p projections.Project) suggestion { return suggestion{string(p.ID), p.Name} })
	projectArg  = arg{name: "PROJECT", complete: projects}
	projectFlag = flag{name: "project", query: "project_id", complete: projects, help: "the project's `ID`, if there are several"}
)

func projectNoun() *cobra.Command {
	return noun("project", "Manage the projects that documents are filed in",
		change(command{name: "create", summary: "Open a project", flags: []flag{nameFlag.needed(), guideFlag, workspaceFlag}},
			"POST /projects", body(func(c *call) api.NewProject { return api.NewProject{Cover: cover(c), InWorkspace: inWorkspace(c)} })),
		list(command{name: "list", summary: "List projects", flags: []flag{workspaceFlag, archivedFlag}},
			"/projects", "ID WORKSPACE NAME GUIDE", func(p projections.Project) row { return row{p.ID, p.Workspace, p.Name, excerpt(p.Guide)} }),
		show(command{name: "show", summary: "Show a project", args: []arg{projectArg}},
			"/projects/{}", func(c *call, p projections.Project) error {
				c.printRecord(record{
					{"ID", p.ID}, {"Name", p.Name}, {"Workspace", p.Workspace}, {"Version", p.Version}, {"Created", p.CreatedAt},
					{"Playbooks", commas(p.Playbooks)}, {"Archived", ifSo(p.Archived)},
				})
				c.printSection("Guide", p.Guide)
				return nil
			}),
		change(command{name: "edit", summary: "Change a project's name or guide", args: []arg{projectArg}, anyOf: []flag{nameFlag, guideFlag}},
			"PATCH /projects/{}", body(coverEdit)),
		playbooksCommand("project", projectArg),
		archiveCommand("project", projectArg),
		unarchiveCommand("project", projectArg),
	)
}
