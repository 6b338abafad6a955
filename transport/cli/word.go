package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/folio"
	"docket/domain/folio/word"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

// uploadDocument sends a file as Word's if its name or its first bytes say that it is no text, and the server then names what it is.
func uploadDocument(c *call, r *client.Request) error {
	content, err := c.readUpTo(c.args[0], word.MaxSize)
	mediaType := "text/markdown"
	if slices.Contains([]string{".docx", ".doc", ".pdf", ".rtf", ".odt"}, strings.ToLower(filepath.Ext(c.args[0]))) || bytes.HasPrefix(content, []byte("PK\x03\x04")) {
		mediaType = word.MediaType
	}
	if mediaType != word.MediaType && len(content) > maxFileSize {
		err = errFileTooLarge(c.args[0], maxFileSize)
	}
	r.Body = client.File{MediaType: mediaType, Content: content}
	return err
}

func printImport(c *call, a commands.Answer) error {
	if c.printLine(a.ID); len(a.Unsupported) > 0 {
		c.note("Kept in the file, and not among the folios: %s.", strings.Join(a.Unsupported, ", "))
	}
	return nil
}

var errBinaryToTerminal = errors.New("a Word file is no text: send it to a file, with > NAME.docx")

// downloadWord is download for a route that answers with a Word file.
func downloadWord(d command, route string) command {
	return d.does(func(c *call) error {
		if isTerminal(c.cmd.OutOrStdout()) {
			return errBinaryToTerminal
		}
		return c.api.Download(c.ctx, c.request(route), c.out)
	})
}

func docxCommand() command {
	clean := flag{name: "clean", kind: switchFlag, help: "give Docket's text with no tracked changes"}
	export := downloadWord(command{name: "docx", summary: "Write a document as a Word file, with our changes tracked", args: []arg{docArg}, flags: []flag{clean}}, "/documents/{}/docx")
	return export.does(func(c *call) error {
		if c.on(clean) {
			c.query.Set("changes", "accepted")
		}
		return export.run(c)
	})
}

func roundNoun() *cobra.Command {
	number, from := arg{name: "ROUND"}, flag{name: "from", kind: numberFlag, query: "from", help: "the `ROUND` to compare it with (default the one before)"}
	send := changePrinting(command{name: "send", summary: "Record the present export as sent, and write that file", args: []arg{docArg}},
		"POST /documents/{}/rounds", noBody, func(c *call, a commands.Answer) error {
			c.note("Recorded as round %d.", a.Number)
			return c.api.Download(c.ctx, client.Request{Route: "/documents/{}/rounds/{}/docx", IDs: []string{c.args[0], fmt.Sprint(a.Number)}}, c.out)
		})
	return noun("round", "Exchange Word files with the other side",
		send.does(func(c *call) error {
			if !c.json && isTerminal(c.cmd.OutOrStdout()) {
				return errBinaryToTerminal
			}
			return send.run(c)
		}),
		changePrinting(command{name: "receive", summary: "Upload a Word file that came back, and say what they did", args: []arg{docArg, fileArg}},
			"POST /documents/{}/rounds", func(c *call, r *client.Request) error {
				content, err := c.readUpTo(c.args[1], word.MaxSize)
				r.Body = client.File{MediaType: word.MediaType, Content: content}
				return err
			}, func(c *call, a commands.Answer) error { return showRound(c, fmt.Sprint(a.Number)) }),
		list(command{name: "list", summary: "List the files that were sent and received", args: []arg{docArg}},
			"/documents/{}/rounds", "ROUND DIRECTION TIME PROPOSALS UNDISCLOSED", func(r folio.RoundReport) row {
				return row{r.Number, r.Direction, r.Time, r.Proposals, r.Undisclosed}
			}),
		command{name: "show", summary: "Show what a round brought, and what became of our changes", args: []arg{docArg, number}}.does(func(c *call) error {
			return showRound(c, c.args[1])
		}),
		downloadWord(command{name: "file", summary: "Write a round's Word file", args: []arg{docArg, number}}, "/documents/{}/rounds/{}/docx"),
		show(command{name: "diff", summary: "Compare a round with another", args: []arg{docArg, number}, flags: []flag{from}},
			"/documents/{}/rounds/{}/diff", func(c *call, differences projections.List[api.Difference]) error {
				for _, d := range differences.Items {
					c.printSection(cmp.Or(d.Label, "Paragraph"), diffOf(projections.Entry{Change: folio.Change{Op: folio.EditText}, Diff: d.Diff}))
				}
				return nil
			}),
	)
}

func showRound(c *call, number string) error {
	rounds, err := getAll[folio.RoundReport](c, client.Request{Route: "/documents/{}/rounds", IDs: c.args[:1]})
	i := slices.IndexFunc(rounds, func(r folio.RoundReport) bool { return fmt.Sprint(r.Number) == number })
	if i < 0 {
		return cmp.Or(err, fmt.Errorf("the document has no round %q", number))
	}
	r := rounds[i]
	if c.json {
		return c.printJSON(r)
	}
	c.printRecord(record{{"Round", r.Number}, {"Direction", r.Direction}, {"Time", r.Time}, {"Proposals", r.Proposals}, {"Undisclosed", r.Undisclosed}})
	c.printSection("Our changes", linePer(r.Responses, func(v folio.Response) string {
		return safeLine(fmt.Sprintf("%s  %s  [-%s-]{+%s+}", v.Folio, v.Outcome, v.Deleted, v.Inserted))
	}))
	c.printSection("Warnings", strings.Join(r.Warnings, "\n"))
	c.printSection("Kept as it is", strings.Join(r.Kept, "\n"))
	return nil
}
