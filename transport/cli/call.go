package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"docket/domain/fault"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

const defaultURL = "http://127.0.0.1:8470"

var errNoToken = errors.New("no token: set DOCKET_TOKEN or pass --token. The server's first start writes the admin's to admin.token in its data folder")

// The variables are read later, and are not these flags' defaults, because help prints a default.
func declareCommonFlags(flags *pflag.FlagSet) {
	flags.String("url", "", "the server's address (default $DOCKET_URL, or "+defaultURL+")")
	flags.String("token", "", "your token (default $DOCKET_TOKEN)")
	flags.Bool("json", false, "print the API's JSON")
}

// A call is one run of a command.
type call struct {
	ctx  context.Context
	cmd  *cobra.Command
	api  *client.Client
	out  *bufio.Writer // keeps its first error for Flush
	json bool

	args      []string
	given     map[string]string // flags, by name
	query     url.Values
	stdinUsed bool
	atStake   []projections.Entry // the proposals that the command may accept by moving on
}

func newCall(ctx context.Context, cmd *cobra.Command, args []string) *call {
	return &call{
		ctx: ctx, cmd: cmd, out: bufio.NewWriter(cmd.OutOrStdout()), json: cmd.Flag("json").Value.String() == "true",
		args: args, given: map[string]string{}, query: url.Values{},
	}
}

func (c *call) connect() (err error) {
	token := c.token()
	if token == "" {
		return errNoToken
	}
	if strings.ContainsFunc(token, isUnsafe) {
		return errors.New("the token has a line break or a control character in it; check DOCKET_TOKEN or --token")
	}
	if c.api, err = client.New(c.address(), token); err != nil {
		return fmt.Errorf("%w; check DOCKET_URL or --url", err)
	}
	return nil
}

func (c *call) token() string {
	return strings.TrimSpace(cmp.Or(c.cmd.Flag("token").Value.String(), os.Getenv("DOCKET_TOKEN")))
}

func (c *call) address() string {
	return cmp.Or(c.cmd.Flag("url").Value.String(), os.Getenv("DOCKET_URL"), defaultURL)
}

func (c *call) me() (api.Me, error) {
	return get[api.Me](c, "/me")
}

// request takes a route's ids from the arguments, and its query from the flags.
func (c *call) request(route string) client.Request {
	return client.Request{Route: route, IDs: c.args, Query: c.query}
}

// get reads one thing, whose route takes the given ids.
func get[T any](c *call, route string, ids ...string) (T, error) {
	return client.Call[T](c.ctx, c.api, client.Request{Route: route, IDs: ids})
}

// getAll reads every page of a list. With an error, it returns the items that came before it.
func getAll[T any](c *call, r client.Request) (items []T, _ error) {
	for page, err := range client.Pages[T](c.ctx, c.api, r, 0) {
		if err != nil {
			return items, err
		}
		items = append(items, page.Items...)
	}
	return items, nil
}

// note tells the user something without disturbing what a script reads.
func (c *call) note(format string, args ...any) {
	fmt.Fprintln(c.cmd.ErrOrStderr(), safeLine(fmt.Sprintf(format, args...)))
}

// explain is the one wording of failures. An error may quote what any user wrote, so it too is made safe.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	if refusal, ok := errors.AsType[*client.Refusal](err); ok {
		detail := refusal.Detail
		if refusal.Code != "" {
			detail += " (" + refusal.Code + ")"
		}
		return withFields(detail, refusal.Errors)
	}
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return withFields(err.Error(), f.Fields)
	}
	message := safeText(err.Error())
	if _, away := errors.AsType[*client.Unreachable](err); away {
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			message += "\nStart the server with `docket serve`, or point DOCKET_URL or --url at one that is running."
		} else {
			message += "\nCheck DOCKET_URL and the server. If this was a change, it may have been made."
		}
	}
	return errors.New(message)
}

func withFields(detail string, fields []fault.Field) error {
	lines := []string{safeLine(detail)}
	for _, f := range fields {
		lines = append(lines, safeLine("  "+f.Field+": "+f.Message))
	}
	return errors.New(strings.Join(lines, "\n"))
}
