package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
)

// A command is the declaration from which its usage, its checks and its completion all follow.
type command struct {
	name, summary string
	args          []arg
	flags         []flag
	oneOf         []flag // exactly one of these must be given
	anyOf         []flag // at least one of these must be given
	offline       bool   // it needs no server and no token
	run           func(*call) error
}

// An arg is a positional argument. Only the last may be optional or repeated.
type arg struct {
	name               string
	complete           completer
	optional, repeated bool
}

func (a arg) String() string {
	usage := a.name
	if a.repeated {
		usage += "..."
	}
	if a.optional {
		usage = "[" + usage + "]"
	}
	return usage
}

// does completes a declaration that is no plain list, show or change.
func (d command) does(run func(*call) error) command {
	d.run = run
	return d
}

func (d command) build() *cobra.Command {
	cmd := &cobra.Command{Use: d.name, Short: d.summary, Args: d.checkArgs, ValidArgsFunction: d.completeArg}
	for _, a := range d.args {
		cmd.Use += " " + a.String()
	}
	for _, f := range d.flags {
		names := f.declare(cmd)
		if f.required {
			cmd.MarkFlagsOneRequired(names...)
		}
	}
	if names := declareAll(cmd, d.oneOf); names != nil {
		cmd.MarkFlagsOneRequired(names...)
		cmd.MarkFlagsMutuallyExclusive(names...)
	}
	if names := declareAll(cmd, d.anyOf); names != nil {
		cmd.MarkFlagsOneRequired(names...)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c := newCall(cmd.Context(), cmd, args)
		if !d.offline {
			if err := c.connect(); err != nil {
				return explain(err)
			}
		}
		if err := c.readFlags(d.flags, d.oneOf, d.anyOf); err != nil {
			return explain(err)
		}
		return explain(cmp.Or(d.run(c), c.out.Flush()))
	}
	return cmd
}

// argAt returns the declaration of the argument in a given place.
func (d command) argAt(i int) (arg, bool) {
	if last := len(d.args) - 1; i <= last || last >= 0 && d.args[last].repeated {
		return d.args[min(i, last)], true
	}
	return arg{}, false
}

func (d command) checkArgs(cmd *cobra.Command, args []string) error {
	if n := len(args); n < len(d.args) && !d.args[n].optional {
		return fmt.Errorf("%s is missing; usage: %s", d.args[n].name, cmd.UseLine())
	}
	for i, value := range args {
		if a, expected := d.argAt(i); !expected {
			return fmt.Errorf("%q is one argument too many; usage: %s", value, cmd.UseLine())
		} else if value == "" {
			return fmt.Errorf("%s is empty; usage: %s", a.name, cmd.UseLine())
		}
	}
	return nil
}

func (d command) completeArg(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	a, _ := d.argAt(len(args))
	return a.complete.offer(cmd, args, typed)
}
