package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"docket/commands/secrets"
	"docket/domain/input"
	"docket/domain/secret"
	"docket/transport/client"
)

var storedSecrets = listed("/secrets", func(s secrets.Status) suggestion { return suggestion{s.Name, commas(s.Hosts)} })

// secretFlag names a secret, for something that is to use it.
func secretFlag(holds string) flag {
	return flag{name: "secret", complete: storedSecrets, help: "the `NAME` of the stored secret, or of the server's " + secret.VariablePrefix + "* variable, that " + holds}
}

func secretNoun() *cobra.Command {
	hosts := flag{name: "hosts", help: "the `HOSTS` that it may be sent to, with commas between them: HOST, HOST:PORT, https://HOST, *.DOMAIN or program:CONNECTOR"}.needed()
	named := []arg{{name: "NAME", complete: storedSecrets}}
	set := change(command{name: "set", summary: "Store a secret, whose value comes from standard input or a prompt", args: named, flags: []flag{hosts}},
		"PUT /secrets/{}", func(c *call, r *client.Request) error {
			value, err := c.readSecret()
			each := strings.FieldsFunc(c.text(hosts), func(r rune) bool { return r == ',' || r == ' ' })
			d := secret.Deposit{Value: value}
			for _, host := range each {
				d.Hosts = append(d.Hosts, secret.Host(host))
			}
			r.Body = d
			return err
		}).build()
	checkArgs := set.Args
	set.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 { // the usual complaint would print it
			return fmt.Errorf("the value is never an argument, which other users could see; pipe it in, or type it when asked; usage: %s", cmd.UseLine())
		}
		return checkArgs(cmd, args)
	}
	cmd := noun("secret", "Keep tokens and keys for connectors, coworkers, models and webhooks",
		list(command{name: "list", summary: "List the stored secrets, without their values"},
			"/secrets", "NAME STATE HOSTS PROBLEM", func(s secrets.Status) row { return row{s.Name, s.State, commas(s.Hosts), s.Problem} }),
		change(command{name: "remove", summary: "Delete a secret", args: named}, "DELETE /secrets/{}", noBody),
	)
	cmd.AddCommand(set)
	return cmd
}

// readSecret asks a person at a terminal, without showing what they type, and otherwise reads all of standard input.
func (c *call) readSecret() (string, error) {
	stdin, isFile := c.cmd.InOrStdin().(*os.File)
	if !isFile || !term.IsTerminal(int(stdin.Fd())) {
		data, err := io.ReadAll(io.LimitReader(c.cmd.InOrStdin(), 4*secret.MaxValue)) // what is cut here is too long for the server too
		if err != nil {
			return "", err
		}
		return input.Text(data)
	}
	// In raw mode Ctrl+C ends the reading, and so the terminal is always put back.
	before, err := term.MakeRaw(int(stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(stdin.Fd()), before) }() // there is nothing more to try
	value, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{stdin, c.cmd.ErrOrStderr()}, "").ReadPassword("Value (not shown): ")
	if err != nil {
		return "", fmt.Errorf("no value was given: %w", err)
	}
	return value, nil
}
