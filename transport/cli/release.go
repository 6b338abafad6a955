package cli

import (
	"fmt"
	"strings"

	"docket/commands"
	"docket/domain/buildout"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

var bindFlag = flag{name: "bind", help: "`NAME=ID,...`: a document for a source, or a person for a human step"}

// releaseCommands take a version from QA to a workspace.
func releaseCommands() []command {
	var (
		hash    = flag{name: "hash", help: "the `HASH` of the gate that you reviewed", required: true}
		text    = flag{name: "text", kind: proseFlag, help: "the `TEXT` of what must be looked into", required: true}
		note    = flag{name: "note", kind: proseFlag, help: "the `TEXT` of what came of it"}
		reason  = flag{name: "reason", kind: proseFlag, help: "the `TEXT` that says why"}
		version = []arg{buildoutArg, numberArg}
		listing = func(listed bool) preparer {
			return body(func(*call) api.ListingChoice { return api.ListingChoice{Listed: listed} })
		}
	)
	return []command{
		show(command{name: "gate", summary: "Show a version's release gate, and how to promote it", args: version}, versionRoute+"/gate", printGate),
		change(command{name: "flag", summary: "Open a finding, which blocks promotion", args: version, flags: []flag{text}},
			"POST "+versionRoute+"/findings", body(func(c *call) api.NewFinding { return api.NewFinding{Text: c.text(text)} })),
		change(command{name: "resolve", summary: "Resolve a finding", args: []arg{buildoutArg, numberArg, {name: "FINDING"}}, flags: []flag{note}},
			"POST "+versionRoute+"/findings/{}/resolve", body(func(c *call) api.Resolution { return api.Resolution{Note: c.text(note)} })),
		change(command{name: "promote", summary: "Publish a version whose gate is clear", args: version, flags: []flag{hash}},
			"POST "+versionRoute+"/promote", body(func(c *call) api.Promotion { return api.Promotion{Hash: c.text(hash)} })),
		changePrinting(command{name: "install", summary: "Install a version as a coworker, granted nothing", args: version, flags: []flag{bindFlag, workspaceFlag}},
			"POST "+versionRoute+"/install", func(c *call, r *client.Request) error {
				bindings, err := bindingsOf(c)
				r.Body = api.Install{InWorkspace: inWorkspace(c), Bindings: api.Bindings{Bindings: bindings}}
				return err
			}, printing(func(a commands.Answer) any { return a.Bot })),
		change(command{name: "deprecate", summary: "End new installs of a version", args: version, flags: []flag{reason}},
			"POST "+versionRoute+"/deprecate", body(func(c *call) api.Decision { return api.Decision{Reason: c.text(reason)} })),
		change(command{name: "offer", summary: "List a version in the marketplace", args: version}, "PUT "+versionRoute+"/listing", listing(true)),
		change(command{name: "withdraw", summary: "Take a version out of the marketplace", args: version}, "PUT "+versionRoute+"/listing", listing(false)),
		list(command{name: "marketplace", summary: "List the versions that workspaces offer"},
			"/marketplace", "BUILDOUT NUMBER PASSED NAME DESCRIPTION", func(l projections.Listing) row {
				return row{l.Buildout, l.Number, fmt.Sprintf("%d/%d", l.Progress.Passed, l.Progress.Total), l.Name, excerpt(l.Manifest.Description)}
			}),
	}
}

func bindingsOf(c *call) (map[string]string, error) {
	bindings := map[string]string{}
	for pair := range strings.FieldsFuncSeq(c.text(bindFlag), func(r rune) bool { return r == ',' }) {
		name, id, _ := strings.Cut(pair, "=")
		if name, id = strings.TrimSpace(name), strings.TrimSpace(id); name == "" || id == "" {
			return nil, fmt.Errorf("--bind: %q is not NAME=ID", pair)
		}
		bindings[name] = id
	}
	return bindings, nil
}

func openFindings(g buildout.Gate) string {
	return linePer(g.Findings, func(f buildout.Finding) string { return fmt.Sprintf("%s  %s: %s", f.ID, f.Kind, safeLine(f.Text)) })
}

func printGate(c *call, g buildout.Gate) error {
	c.printRecord(record{{"Digest", g.Digest}, {"Results", passing(g)}, {"Hash", g.Hash}})
	c.printSection("Blocked", strings.Join(g.Blockers, "\n"))
	c.printSection("Failing cases", failing(g.Results.Cases))
	var changes []string
	for _, d := range g.Diff {
		changes = append(changes, safeLine(d.Path))
		if d.Before != nil {
			changes = append(changes, indent(1)+"- "+string(d.Before))
		}
		if d.After != nil {
			changes = append(changes, indent(1)+"+ "+string(d.After))
		}
	}
	c.printSection("Regressed", linePer(g.Regressions, func(r buildout.Result) string { return safeLine(caseTitle(r)) }))
	c.printSection("Open findings", openFindings(g))
	c.printSection("Changes from the highest published version", strings.Join(changes, "\n"))
	if g.Clear {
		c.printSection("To publish it", fmt.Sprintf("docket buildout promote %s %s --hash %s", c.args[0], c.args[1], g.Hash))
	}
	return nil
}
