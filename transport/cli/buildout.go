package cli

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/buildout"
	"docket/projections"
	"docket/transport/client"
)

var (
	buildouts   = listed("/board", func(k projections.Card) suggestion { return suggestion{string(k.Buildout), k.Name} })
	buildoutArg = arg{name: "BUILDOUT", complete: buildouts}
	numberArg   = arg{name: "NUMBER", complete: asking(func(c *call) []suggestion {
		return suggestFrom(c, client.Request{Route: "/board", Query: url.Values{"buildout_id": {c.args[0]}}}, func(k projections.Card) suggestion {
			return suggestion{strconv.Itoa(k.Number), string(k.Stage)}
		})
	})}
)

func buildoutNoun() *cobra.Command {
	return noun("buildout", "Create buildouts and their versions from bundles",
		change(command{name: "create", summary: "Create a buildout from a bundle", args: []arg{fileArg}, flags: []flag{workspaceFlag}},
			"POST /buildouts", uploadBundle),
		changePrinting(command{name: "version", summary: "Start a buildout's next version, and print its number", args: []arg{buildoutArg, fileArg}},
			"POST /buildouts/{}/versions", uploadBundle, func(c *call, a commands.Answer) error {
				c.printLine(strconv.Itoa(a.Number))
				return nil
			}),
		change(command{name: "revise", summary: "Replace the bundle of a version in Planning", args: []arg{buildoutArg, numberArg, fileArg}},
			"PUT /buildouts/{}/versions/{}", uploadBundle),
		show(command{name: "show", summary: "Show a version and its bundle", args: []arg{buildoutArg, numberArg}, flags: []flag{asOfFlag}},
			"/buildouts/{}/versions/{}", printVersion),
		boardCommand("list"),
	)
}

func boardCommand(name string) command {
	stage := flag{name: "stage", query: "stage", help: "only the cards in a `STAGE`: planning, building, qa or publishing",
		complete: choices(buildout.Planning, buildout.Building, buildout.QA, buildout.Publishing)}
	only := flag{name: "buildout", query: "buildout_id", complete: buildouts, help: "only the versions of the buildout with this `ID`"}
	return list(command{name: name, summary: "List the board: a card for each version of a buildout", flags: []flag{stage, only, workspaceFlag}},
		"/board", "BUILDOUT NUMBER STAGE OWNER UPDATED NAME", func(k projections.Card) row {
			return row{k.Buildout, k.Number, k.Stage, k.Owner, k.UpdatedAt, k.Name}
		})
}

// uploadBundle sends the file that is the last argument.
func uploadBundle(c *call, r *client.Request) error {
	path := c.args[len(c.args)-1]
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return c.upload(r, "application/json", path)
	}
	return c.upload(r, "application/yaml", path)
}

func printVersion(c *call, v projections.Version) error {
	r := record{
		{"Buildout", v.Buildout}, {"Name", v.Name}, {"Number", v.Number}, {"Stage", v.Stage}, {"Owner", v.Owner},
		{"Workspace", v.Workspace}, {"Digest", v.Digest}, {"Version", v.Version}, {"Updated", v.UpdatedAt},
	}
	for _, t := range v.Transitions {
		r = append(r, record{{"Entered " + string(t.Stage), t.Time}}...)
	}
	c.printRecord(r)
	return c.printJSONSection("Bundle", v.Bundle)
}
