package cli

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/transport/client"
)

var asOfFlag = flag{name: "as-of", query: "as_of", help: "as it stood at a `MOMENT`: a position, a day or a time"}

// show declares a command that prints one thing.
func show[T any](d command, route string, describe func(*call, T) error) command {
	return d.does(func(c *call) error { return present(c, c.request(route), describe) })
}

// download declares a command that prints a file as it arrives. Only a terminal gets it escaped.
func download(d command, route string) command {
	return d.does(func(c *call) error {
		if !isTerminal(c.cmd.OutOrStdout()) {
			return c.api.Download(c.ctx, c.request(route), c.out)
		}
		file, err := c.api.Send(c.ctx, c.request(route))
		fmt.Fprint(c.out, safeText(strings.ReplaceAll(string(file), "\r\n", "\n")))
		return err
	})
}

// present makes a request and prints its answer: as it came with --json, and otherwise in words.
func present[T any](c *call, r client.Request, describe func(*call, T) error) error {
	if c.json {
		raw, err := client.Call[jsontext.Value](c.ctx, c.api, r)
		if err != nil {
			return err
		}
		return c.printJSON(raw)
	}
	answer, err := client.Call[T](c.ctx, c.api, r)
	if err != nil {
		return err
	}
	return describe(c, answer)
}

// A record is labelled values, one to a line.
type record []struct {
	label string
	value any
}

// printRecord leaves out what is empty.
func (c *call) printRecord(r record) {
	t := newTable(c.out, "")
	for _, line := range r {
		if value := display(line.value); value != "" {
			t.add(row{line.label + ":", value})
		}
	}
	t.print()
}

// printSection prints the whole of a long text under a heading, unless it is empty. It keeps every line of a user's text
// off the margin, where it could pass for Docket's own.
func (c *call) printSection(heading, text string) {
	if text != "" {
		fmt.Fprintf(c.out, "\n%s:\n%s\n", heading, indent(1)+strings.ReplaceAll(safeText(text), "\n", "\n"+indent(1)))
	}
}

func (c *call) printJSONSection(heading string, v any) error {
	data, err := json.Marshal(v, jsontext.WithIndent("  "))
	c.printSection(heading, replaceUnsafe(string(data), "\n", jsonEscape))
	return err
}
