package cli

import (
	"github.com/spf13/cobra"

	"docket/domain/delivery"
	"docket/workers/webhooks"
)

func subscriptionNoun() *cobra.Command {
	secret := secretFlag("holds the signing key").needed()
	overlap := flag{name: "overlap-seconds", kind: numberFlag, help: "sign with the old key as well for `N` seconds (default a day)"}
	known := listed("/subscriptions", func(d webhooks.Delivery) suggestion { return suggestion{string(d.ID), d.URL} })
	return noun("subscription", "Have events sent to other systems",
		change(command{name: "add", summary: "Send later events of some types, such as proposal.filed or 'job.*', to a URL",
			args: []arg{{name: "URL"}, {name: "TYPE", repeated: true}}, flags: []flag{secret}},
			"POST /subscriptions", body(func(c *call) delivery.Terms {
				return delivery.Terms{URL: c.args[0], Types: c.args[1:], Secret: c.text(secret)}
			})),
		list(command{name: "list", summary: "List subscriptions, and how far each has come"},
			"/subscriptions", "ID STATE LAG URL TYPES ERROR", func(d webhooks.Delivery) row { return row{d.ID, d.State, d.Lag, d.URL, commas(d.Types), d.Error} }),
		change(command{name: "rotate", summary: "Sign with another key, and for a while with both", args: []arg{{name: "SUBSCRIPTION", complete: known}}, flags: []flag{secret, overlap}},
			"POST /subscriptions/{}/rotate", body(func(c *call) delivery.Rotation {
				r := delivery.Rotation{Secret: c.text(secret)}
				if c.text(overlap) != "" {
					r.Seconds = new(c.number(overlap))
				}
				return r
			})),
		change(command{name: "remove", summary: "End a subscription", args: []arg{{name: "SUBSCRIPTION", complete: known}}}, "DELETE /subscriptions/{}", noBody),
	)
}
