package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

type flagKind int

const (
	wordFlag   flagKind = iota
	proseFlag           // text, which --NAME-file can give instead
	numberFlag          // a whole number, 0 or more
	switchFlag
)

// A flag is declared once, and is then the key to its own value in a call.
type flag struct {
	name, help string
	kind       flagKind
	query      string // the query parameter that it sets, unless the request has a JSON body
	complete   completer
	required   bool
}

func (f flag) needed() flag {
	f.required = true
	return f
}

func (f flag) fileName() string { return f.name + "-file" }

// declare returns the names by which the flag can be given.
func (f flag) declare(cmd *cobra.Command) []string {
	help := f.help
	if f.required {
		help += " (required)"
	}
	switch f.kind {
	case switchFlag:
		cmd.Flags().Bool(f.name, false, help)
	case numberFlag:
		cmd.Flags().Uint32(f.name, 0, help)
	case wordFlag, proseFlag:
		cmd.Flags().String(f.name, "", help)
	}
	_ = cmd.RegisterFlagCompletionFunc(f.name, f.complete.offer) // fails only for a flag that is not declared
	if f.kind != proseFlag {
		return []string{f.name}
	}
	cmd.Flags().String(f.fileName(), "", "read --"+f.name+" from a `FILE`, or from stdin with -")
	cmd.MarkFlagsMutuallyExclusive(f.name, f.fileName())
	return []string{f.name, f.fileName()}
}

func declareAll(cmd *cobra.Command, flags []flag) (names []string) {
	for _, f := range flags {
		names = append(names, f.declare(cmd)...)
	}
	return names
}

// readFlags notes the value of each flag that was given.
func (c *call) readFlags(groups ...[]flag) error {
	set := c.cmd.Flags()
	for _, f := range slices.Concat(groups...) {
		if set.Changed(f.name) {
			c.given[f.name] = set.Lookup(f.name).Value.String()
		} else if f.kind == proseFlag && set.Changed(f.fileName()) {
			text, err := c.readText(set.Lookup(f.fileName()).Value.String())
			if err != nil {
				return fmt.Errorf("--%s: %w", f.fileName(), err)
			}
			// A file's last line end is no part of the text, and would show in every diff.
			c.given[f.name] = strings.TrimRight(text, "\n")
		}
		if value := c.text(f); f.query != "" && value != "" {
			c.query.Set(f.query, value)
		}
	}
	return nil
}

func (c *call) text(f flag) string { return c.given[f.name] }

func (c *call) on(f flag) bool { return c.text(f) == "true" }

func (c *call) number(f flag) int {
	n, _ := strconv.Atoi(c.text(f)) // a flag that was left out is 0
	return n
}

// optional tells a flag that was left out, which is nil, from one that was given empty.
func optional[T ~string](c *call, f flag) *T {
	if value, given := c.given[f.name]; given {
		return new(T(value))
	}
	return nil
}
