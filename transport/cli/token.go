package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/access"
	"docket/projections"
	"docket/transport/client"
	"docket/transport/session"
)

var (
	tokenArg = arg{name: "TOKEN_ID", complete: listed("/tokens", func(t projections.Token) suggestion {
		return suggestion{string(t.ID), t.Name}
	})}
	tokenNameFlag = flag{name: "name", help: "a `NAME` that says what the token is for"}
	expiresFlag   = flag{name: "expires", help: "end it at a `MOMENT`: the start of a day in UTC, or a time"}
	readOnlyFlag  = flag{name: "read-only", kind: switchFlag, help: "let it issue no command"}
	tokenFlags    = []flag{tokenNameFlag, expiresFlag, readOnlyFlag}
)

var holderArg = arg{name: personArg.name, complete: personArg.complete, optional: true}

// forHolder names the person in the arguments or, with none, the caller.
func forHolder(c *call, r *client.Request) error {
	if err := newToken(c, r); err != nil || len(c.args) > 0 {
		return err
	}
	me, err := c.me()
	r.IDs = []string{me.ID}
	return err
}

func signInCommand() command {
	return changePrinting(command{name: "sign-in", summary: "Print a link that signs a person in to the console once, by default yourself", args: []arg{holderArg}},
		"POST /people/{}/sign-in-links", forHolder, func(c *call, a commands.Answer) error {
			if a.Token != "" {
				a.Token = c.api.Address() + session.LinkPath(a.Token)
			}
			return printSecret(c, a)
		})
}

func tokenNoun() *cobra.Command {
	return noun("token", "Issue, list and revoke tokens",
		changePrinting(command{name: "create", summary: "Give a person a token, by default yourself, and print its secret",
			args: []arg{holderArg}, flags: tokenFlags},
			"POST /people/{}/tokens", forHolder, printSecret),
		list(command{name: "list", summary: "List tokens"},
			"/tokens", "ID KIND HOLDER CREATED NAME READ-ONLY EXPIRES", func(t projections.Token) row {
				return row{t.ID, t.Holder.Kind, t.Holder.ID, t.CreatedAt, t.Name, t.ReadOnly, t.Expires}
			}),
		change(command{name: "revoke", summary: "Revoke a token", args: []arg{tokenArg}}, "DELETE /tokens/{}", noBody),
	)
}

func newToken(c *call, r *client.Request) error {
	terms := access.TokenTerms{Name: c.text(tokenNameFlag), ReadOnly: c.on(readOnlyFlag)}
	if when := c.text(expiresFlag); when != "" {
		if len(when) == len(time.DateOnly) {
			when += "T00:00:00Z"
		}
		if terms.Expires.UnmarshalText([]byte(when)) != nil {
			return errors.New("--expires must be a day such as 2030-01-31, or a time such as 2030-01-31T12:00:00Z")
		}
	}
	r.Body = terms
	return nil
}

func printSecret(c *call, a commands.Answer) error {
	if a.Token == "" {
		return fmt.Errorf("an earlier attempt issued token %s, and a secret is shown only once; if you do not have it, revoke that token and make another", a.ID)
	}
	c.note("Token id: %s", a.ID)
	c.printLine(a.Token)
	return nil
}
