package cli

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/buildout"
	"docket/domain/suite"
	"docket/projections"
	"docket/transport/client"
)

const versionRoute = "/buildouts/{}/versions/{}"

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
	version := []arg{buildoutArg, numberArg}
	return noun("buildout", "Write, build, publish and install buildouts", append(releaseCommands(),
		pushCommand(),
		command{name: "template", summary: "Print a bundle to start from, or list them", args: []arg{{name: "NAME", optional: true}}, offline: true}.does(printTemplate),
		change(command{name: "create", summary: "Create a buildout from a bundle", args: []arg{fileArg}, flags: []flag{workspaceFlag}},
			"POST /buildouts", uploadBundle),
		changePrinting(command{name: "version", summary: "Start a buildout's next version, and print its number", args: []arg{buildoutArg, fileArg}},
			"POST /buildouts/{}/versions", uploadBundle, printNumber),
		change(command{name: "revise", summary: "Replace the bundle of a version in Planning", args: []arg{buildoutArg, numberArg, fileArg}},
			"PUT "+versionRoute, uploadBundle),
		show(command{name: "show", summary: "Show a version and its bundle", args: version, flags: []flag{asOfFlag}},
			versionRoute, printVersion),
		changePrinting(command{name: "evals", summary: "Replace a version's suite with a promptfoo file", args: []arg{buildoutArg, numberArg, fileArg}},
			"PUT "+versionRoute+"/evals", uploadSuite, printUpload),
		command{name: "build", summary: "Freeze a version and run its suite", args: version, flags: []flag{waitFlag, junitFlag}}.
			does(func(c *call) error { return build(c, c.args) }),
		change(command{name: "cancel", summary: "Cancel a version's build", args: version}, "POST "+versionRoute+"/cancel", noBody),
		download(command{name: "export", summary: "Print a version's bundle as a file", args: version}, versionRoute+"/bundle"),
		change(command{name: "discard", summary: "Take an unpublished version off the board for good", args: version}, "POST "+versionRoute+"/discard", noBody),
		archiveCommand("buildout", buildoutArg),
		unarchiveCommand("buildout", buildoutArg),
		boardCommand("list"),
	)...)
}

func boardCommand(name string) command {
	stage := flag{name: "stage", query: "stage", help: "only the cards in a `STAGE`: planning, building, qa or publishing",
		complete: choices(buildout.Stages...)}
	only := flag{name: "buildout", query: "buildout_id", complete: buildouts, help: "only the versions of the buildout with this `ID`"}
	return list(command{name: name, summary: "List the board: a card for each version of a buildout", flags: []flag{stage, only, workspaceFlag, archivedFlag}},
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

var printNumber = printing(func(a commands.Answer) any { return a.Number })

func uploadSuite(c *call, r *client.Request) error {
	file, format, err := c.readSuite(c.args[2])
	mediaTypes := map[suite.Format]string{suite.CSV: "text/csv", suite.JSON: "application/json", suite.YAML: "application/yaml"}
	r.Body = client.File{MediaType: mediaTypes[format], Content: file}
	return err
}

func printUpload(c *call, a commands.Answer) error {
	if a.Cases != nil {
		c.printLine(fmt.Sprint(*a.Cases, " cases"))
	}
	if len(a.Unsupported) > 0 {
		c.note("Docket cannot run %s, which will stop the build.", commas(a.Unsupported))
	}
	return nil
}

func printTemplate(c *call) error {
	templates, err := buildout.Templates()
	if err != nil {
		return err
	}
	if len(c.args) == 0 {
		newTable(c.out, "NAME DESCRIPTION").print(each(templates, func(t buildout.Template) row { return row{t.Name, t.Description} })...)
		return nil
	}
	for _, t := range templates {
		if t.Name == c.args[0] {
			_, err := c.out.WriteString(t.YAML)
			return err
		}
	}
	return fmt.Errorf("there is no template called %q; `docket buildout template` lists them", c.args[0])
}

func printVersion(c *call, v projections.Version) error {
	r := record{
		{"Buildout", v.Buildout}, {"Name", v.Name}, {"Number", v.Number}, {"Stage", v.Stage}, {"Owner", v.Owner},
		{"Workspace", v.Workspace}, {"Digest", v.Digest}, {"Version", v.Version}, {"Updated", v.UpdatedAt},
		{"Release", v.Release}, {"Last build", v.Failure}, {"Archived", ifSo(v.Archived)},
	}
	for _, t := range v.Transitions {
		r = append(r, record{{"Entered " + string(t.Stage), t.Time}}...)
	}
	if v.Results.Total > 0 {
		r = append(r, record{{"Passed", fmt.Sprintf("%d of %d", v.Results.Passed, v.Results.Total)}}...)
	}
	c.printRecord(r)
	c.printSection("Failing cases", failing(v.Results.Cases))
	return c.printJSONSection("Bundle", v.Bundle)
}
