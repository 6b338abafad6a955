package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/lane"
	"docket/projections"
	"docket/transport/api"
)

var hosts = listed("/hosts", func(h projections.Host) suggestion { return suggestion{string(h.ID), h.Name} })

func hostNoun() *cobra.Command {
	named := []arg{{name: "HOST", complete: hosts}}
	sharing := func(shared bool) preparer {
		return body(func(*call) api.Sharing { return api.Sharing{Shared: &shared} })
	}
	host := noun("host", "Run an agent host on this machine, or look after the workspace's hosts",
		changePrinting(command{name: "create", summary: "Add a host, and print its token", args: []arg{{name: "NAME"}}, flags: []flag{workspaceFlag}},
			"POST /hosts", body(func(c *call) api.NewHost { return api.NewHost{Name: c.args[0], InWorkspace: inWorkspace(c)} }), printNewHost),
		list(command{name: "list", summary: "List the support matrix", flags: []flag{workspaceFlag, archivedFlag}},
			"/hosts", "ID NAME KIND LABEL STATE RUNG LIVE SHARED REPOSITORIES", func(h projections.Host) row {
				return row{h.ID, h.Name, h.Kind, h.Label, h.PublicState, h.Substrate, h.Live, h.Shared, commas(cmp.Or(h.Manifest, new(lane.Manifest)).RepositoryNames())}
			}),
		show(command{name: "show", summary: "Show what a host can do, and the evidence for it", args: named}, "/hosts/{}", printHost),
		changePrinting(command{name: "token", summary: "Print a new token for a host", args: named}, "POST /hosts/{}/tokens", noBody, printSecret),
		change(command{name: "share", summary: "Let your host take the jobs of everyone in its workspace", args: named}, "PUT /hosts/{}/sharing", sharing(true)),
		change(command{name: "unshare", summary: "Keep a host to its owner's jobs, and fail others' lanes that have not begun", args: named}, "PUT /hosts/{}/sharing", sharing(false)),
		change(command{name: "retire", summary: "Retire a host, and end its tokens", args: named}, "DELETE /hosts/{}", noBody),
	)
	addHostAgent(host)
	return host
}

func printNewHost(c *call, a commands.Answer) error {
	if a.Token == "" {
		return fmt.Errorf("an earlier attempt made the host, and a secret is shown only once; `docket host token %s` makes another", a.ID)
	}
	c.note("Host id: %s", a.ID)
	c.printLine(a.Token)
	return nil
}

func printHost(c *call, h projections.Host) error {
	about := record{
		{"ID", h.ID}, {"Name", h.Name}, {"Owner", h.Owner}, {"Shared", h.Shared},
		{"Kind", h.Kind}, {"Label", h.Label}, {"Public state", h.PublicState}, {"Live", h.Live}, {"Rung", h.Substrate},
	}
	if h.Evidence != nil {
		about = append(about, record{{"Last verified", h.Evidence.Time}, {"Evidence", "event " + h.Evidence.Event}}...)
	}
	m := cmp.Or(h.Manifest, new(lane.Manifest))
	c.printRecord(append(about, record{
		{"Version", m.Version}, {"Tiers", commas(m.Tiers)}, {"Permissions", commas(m.Permissions)},
		{"Sandbox", m.Sandbox}, {"Repositories", commas(m.RepositoryNames())}, {"Checks", commas(m.Checks)},
	}...))
	var surfaces []string
	for _, concern := range lane.Concerns {
		if rung := m.Surfaces[concern]; rung != "" {
			surfaces = append(surfaces, fmt.Sprintf("%-16s %s", concern, rung))
		}
	}
	c.printSection("Surfaces", strings.Join(surfaces, "\n"))
	return nil
}
