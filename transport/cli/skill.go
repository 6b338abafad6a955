package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"docket/projections"
	"docket/transport/client"
)

var skills = listed("/skills", func(s projections.Skill) suggestion { return suggestion{string(s.ID), s.Description} })

func skillNoun() *cobra.Command {
	slug := arg{name: "SLUG", complete: skills}
	replace := flag{name: "replace", kind: switchFlag, query: "replace", help: "as a workspace's owner, replace a colleague's skill of the same name"}
	return noun("skill", "Add and read the skills that coworkers can be granted",
		change(command{name: "add", summary: "Add a SKILL.md, or replace your skill of the same name",
			args: []arg{{name: "FILE|DIR", complete: files}}, flags: []flag{workspaceFlag, replace}},
			"POST /skills", func(c *call, r *client.Request) error {
				path := c.args[0]
				if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
					path = filepath.Join(path, "SKILL.md")
				}
				return c.upload(r, "text/markdown", path)
			}),
		list(command{name: "list", summary: "List skills", flags: []flag{workspaceFlag, archivedFlag}},
			"/skills", "SLUG WORKSPACE DESCRIPTION", func(s projections.Skill) row { return row{s.ID, s.Workspace, excerpt(s.Description)} }),
		archiveCommand("skill", slug, workspaceFlag),
		unarchiveCommand("skill", slug, workspaceFlag),
		show(command{name: "show", summary: "Show a skill", args: []arg{slug}, flags: []flag{workspaceFlag}},
			"/skills/{}", func(c *call, s projections.Skill) error {
				c.printRecord(record{
					{"Slug", s.ID}, {"Name", s.Name}, {"Protected", s.Protected}, {"Workspace", s.Workspace}, {"Author", s.Author},
					{"Edited by", s.Editor}, {"Version", s.Version}, {"Created", s.CreatedAt}, {"Archived", ifSo(s.Archived)},
				})
				c.printSection("Description", s.Description)
				c.printSection("Instructions", s.Instructions)
				return nil
			}),
	)
}
