package cli

import (
	"github.com/spf13/cobra"

	"docket/domain/delivery"
	"docket/domain/tool"
	"docket/workers/webhooks"
)

func subscriptionNoun() *cobra.Command {
	secret := flag{name: "secret", help: "the name of the server's " + tool.SecretPrefix + "* `VARIABLE` that holds the signing secret"}.needed()
	known := listed("/subscriptions", func(d webhooks.Delivery) suggestion { return suggestion{string(d.ID), d.URL} })
	return noun("subscription", "Have events sent to other systems",
		change(command{name: "add", summary: "Send later events of some types, such as proposal.filed or 'job.*', to a URL",
			args: []arg{{name: "URL"}, {name: "TYPE", repeated: true}}, flags: []flag{secret}},
			"POST /subscriptions", body(func(c *call) delivery.Terms {
				return delivery.Terms{URL: c.args[0], Types: c.args[1:], Secret: c.text(secret)}
			})),
		list(command{name: "list", summary: "List subscriptions, and how far each has come"},
			"/subscriptions", "ID STATE LAG URL TYPES ERROR", func(d webhooks.Delivery) row { return row{d.ID, d.State, d.Lag, d.URL, commas(d.Types), d.Error} }),
		change(command{name: "remove", summary: "End a subscription", args: []arg{{name: "SUBSCRIPTION", complete: known}}}, "DELETE /subscriptions/{}", noBody),
	)
}
