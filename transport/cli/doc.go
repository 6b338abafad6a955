package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

var docArg = arg{name: "DOC", complete: listed("/documents", func(d projections.DocumentCover) suggestion {
	return suggestion{string(d.ID), d.Title}
})}

func docNoun() *cobra.Command {
	var (
		title    = flag{name: "title", help: "its `TITLE`"}
		fallback = flag{name: "title", query: "title", help: "a `TITLE` for a file that gives none"}
		at       = flag{name: "folio", query: "folio", complete: folios, help: "only what is anchored at this `FOLIO`, or would change it"}
	)
	return noun("doc", "Import, read and edit documents", append(slices.Concat(folioCommands(), standardCommands()),
		docxCommand(),
		changePrinting(command{name: "import", summary: "Import a Markdown or Word file, a folio to each clause", args: []arg{fileArg},
			flags: []flag{fallback, workspaceFlag, projectFlag}},
			"POST /documents", uploadDocument, printImport),
		change(command{name: "create", summary: "Start a blank document", flags: []flag{title.needed(), guideFlag, workspaceFlag, projectFlag}},
			"POST /documents", body(func(c *call) api.NewDocument {
				return api.NewDocument{Title: c.text(title), Guide: c.text(guideFlag), Project: access.ProjectID(c.text(projectFlag)), InWorkspace: inWorkspace(c)}
			})),
		list(command{name: "list", summary: "List documents", flags: []flag{workspaceFlag, projectFlag, archivedFlag}},
			"/documents", "ID VERSION CREATED TITLE", func(d projections.DocumentCover) row { return row{d.ID, d.Version, d.CreatedAt, d.Title} }),
		show(command{name: "show", summary: "Show a document's tree of folios", args: []arg{docArg}, flags: []flag{asOfFlag}},
			"/documents/{}", printDocument),
		download(command{name: "export", summary: "Print a document as Markdown", args: []arg{docArg}, flags: []flag{asOfFlag}}, "/documents/{}/markdown"),
		show(command{name: "blame", summary: "Say who last changed each clause, and who accepted it", args: []arg{docArg}}, "/documents/{}/blame", printBlame),
		archiveCommand("document", docArg),
		unarchiveCommand("document", docArg),
		command{name: "find", summary: "Print the id of the one folio that contains some text", args: []arg{docArg, {name: "TEXT"}}}.does(find),
		list(command{name: "thread", summary: "List a document's comments and proposals in order", args: []arg{docArg}, flags: []flag{at}},
			"/documents/{}/thread", "ID TIME KIND STATE ANCHOR AUTHOR TEXT", func(e projections.Entry) row {
				return row{e.ID, e.Time, e.Kind, e.State, e.Anchor, cmp.Or(e.Author.Name, e.Author.ID), cmp.Or(e.Text, e.Memo)}
			}),
	)...)
}

func (c *call) document(id folio.DocumentID) (projections.Document, error) {
	return get[projections.Document](c, "/documents/{}", string(id))
}

func printDocument(c *call, d projections.Document) error {
	c.printRecord(record{{"ID", d.ID}, {"Title", d.Title}, {"Workspace", d.Workspace}, {"Project", d.Project}, {"Version", d.Version}, {"Archived", ifSo(d.Archived)}})
	c.printLine("")
	t := newTable(c.out, "FOLIO KIND OUTLINE")
	childDepth := map[folio.ID]int{}
	for _, f := range d.Folios {
		depth := childDepth[f.ParentID]
		childDepth[f.ID] = depth + 1
		t.add(row{f.ID, f.Kind, indent(depth) + lockMark(f) + strings.TrimSpace(f.Label+" "+cmp.Or(gist(f), string(f.Place.Role)))})
	}
	t.print()
	return nil
}

// gist is a folio's name and the start of what it says.
func gist(f projections.Folio) string {
	start := excerpt(f.Text)
	if f.Kind == folio.Data {
		start = excerpt(string(f.Fields))
	}
	if start == "" {
		return f.Name
	}
	if strings.HasPrefix(strings.ReplaceAll(start, "*", ""), f.Name) { // an import names a clause by its first words
		return start
	}
	return f.Name + ": " + start
}

const maxCandidates = 20

func find(c *call) error {
	d, err := c.document(folio.DocumentID(c.args[0]))
	if err != nil {
		return err
	}
	switch found := containing(d.Folios, c.args[1]); {
	case len(found) == 0:
		return fmt.Errorf("no folio contains %q; the document has these:%s", c.args[1], candidates(d.Folios))
	case len(found) > 1:
		return fmt.Errorf("%d folios contain %q; give more of the text, or take an id from these:%s", len(found), c.args[1], candidates(found))
	case c.json:
		return c.printJSON(found[0])
	default:
		c.printLine(string(found[0].ID))
		return nil
	}
}

// containing prefers blocks, which are what can be edited. A numbered heading counts as one, or a block that
// refers to a section would be found in its place.
// Case and white space do not count, so a phrase is found across a line break.
func containing(all []projections.Folio, text string) []projections.Folio {
	plain := func(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), " ")) }
	text = plain(text)
	var blocks, others []projections.Folio
	for i, f := range all {
		repeated := i+1 < len(all) && all[i+1].Name == f.Name
		switch {
		case !strings.Contains(plain(f.Text), text) && !strings.Contains(plain(f.Name), text):
		case f.Kind.IsBlock(), f.Kind == folio.Module && (f.Label != "" || markdown.NameOf(f.Name) != "") && !repeated:
			blocks = append(blocks, f)
		default:
			others = append(others, f)
		}
	}
	if len(blocks) > 0 {
		return blocks
	}
	return others
}

func candidates(found []projections.Folio) string {
	var lines strings.Builder
	for _, f := range found[:min(len(found), maxCandidates)] {
		fmt.Fprintf(&lines, "\n  %s  %s", f.ID, safeLine(gist(f)))
	}
	if more := len(found) - maxCandidates; more > 0 {
		fmt.Fprintf(&lines, "\n  and %d more; `docket doc show` lists them all", more)
	}
	return lines.String()
}

func printBlame(c *call, blame projections.List[projections.Blame]) error {
	name := c.namer()
	newTable(c.out, "FOLIO CHANGED BY PROPOSAL ACCEPTED-BY VIA CLAUSE").print(each(blame.Items, func(b projections.Blame) row {
		return row{b.ID, b.Time, name(b.ChangedBy.ID), b.Proposal, name(b.AcceptedBy), b.Via, gist(b.Folio)}
	})...)
	return nil
}

// namer returns a way to name the people and coworkers round the document in the first argument.
// Someone who has left, or whom the caller may not see, keeps their id.
func (c *call) namer() func(id string) string {
	names := map[string]string{}
	d, _ := client.Call[projections.DocumentCover](c.ctx, c.api, c.request("/documents/{}"))
	members, _ := getAll[projections.Member](c, client.Request{Route: "/workspaces/{}/members", IDs: []string{string(d.Workspace)}})
	for _, member := range members {
		names[string(member.ID)] = member.Name
	}
	return func(id string) string {
		if _, asked := names[id]; !asked && id != "" {
			bot, _ := get[projections.Bot](c, "/bots/{}", id)
			names[id] = bot.Name
		}
		return cmp.Or(names[id], id)
	}
}
