package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/erasure"
	"docket/platform/wait"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

var whyFlag = flag{name: "reason", help: "the `REASON`, which is kept for good"}.needed()

func erasureNoun() *cobra.Command {
	var (
		stream = arg{name: "STREAM"}
		copies = flag{name: "copies", kind: switchFlag, help: "also erase the copies that Docket holds, whole"}
		state  = flag{name: "state", query: "state", help: "only those in a `STATE`", complete: choices(erasure.Pending, erasure.Done)}
		known  = listed("/erasures", func(e projections.Erasure) suggestion { return suggestion{string(e.ID), e.Stream} })
	)
	preview := show(command{name: "preview", summary: "Say what erasing something, such as conversation-ID, would take, and what else holds a copy", args: []arg{stream}},
		"/erasures/preview", printPreview)
	return noun("erasure", "Erase something for good, and keep the proof",
		preview.does(func(c *call) error {
			c.query.Set("stream", c.args[0])
			c.args = nil
			return preview.run(c)
		}),
		changePrinting(command{name: "order", summary: "Erase something and all that belongs to it, and wait until that is done", args: []arg{stream}, flags: []flag{whyFlag, copies}},
			"POST /erasures", body(func(c *call) erasure.Request {
				return erasure.Request{Stream: c.args[0], Reason: c.text(whyFlag), Copies: c.on(copies)}
			}), awaitErasure),
		list(command{name: "list", summary: "List erasures", flags: []flag{state}}, "/erasures", "ID STATE ORDERED STREAM STREAMS REASON", func(e projections.Erasure) row {
			return row{e.ID, e.State, e.CreatedAt, e.Stream, len(e.Streams), excerpt(e.Reason)}
		}),
		show(command{name: "show", summary: "Show an erasure, and all that it covers", args: []arg{{name: "ERASURE", complete: known}}}, "/erasures/{}", func(c *call, e projections.Erasure) error {
			c.printRecord(record{{"ID", e.ID}, {"State", e.State}, {"Obstacle", e.Obstacle}, {"Ordered", e.CreatedAt}, {"By", e.Person}, {"Reason", e.Reason}, {"Done", e.DoneAt}})
			c.printSection("Streams", strings.Join(e.Streams, "\n"))
			return nil
		}),
	)
}

func printPreview(c *call, p commands.Preview) error {
	c.printSection("This would go", strings.Join(p.Streams, "\n"))
	c.printSection("These hold a copy", linePer(p.Copies, func(held erasure.Copy) string {
		if !held.Erasable {
			return strings.TrimSpace(fmt.Sprintf("%s: %s, which is out of Docket's reach %s", held.Stream, held.How, held.URL))
		}
		return fmt.Sprintf("%s: %s", held.Stream, held.How)
	}))
	c.printSection("With --copies, this would go too", strings.Join(p.Copied, "\n"))
	if p.OnHold {
		c.note("A legal hold covers it, so it cannot be erased now.")
	}
	return nil
}

func awaitErasure(c *call, a commands.Answer) error {
	c.printLine(a.ID)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		switch e, err := get[projections.Erasure](c, "/erasures/{}", a.ID); {
		case err != nil || e.State == erasure.Done:
			return err
		case e.Obstacle != "":
			return errors.New("the erasure is ordered, and cannot finish yet: " + safeLine(e.Obstacle))
		case !wait.Sleep(c.ctx, pause):
			return c.ctx.Err()
		}
	}
}

func holdNoun() *cobra.Command {
	known := listed("/holds", func(h erasure.Hold) suggestion { return suggestion{string(h.ID), h.Stream} })
	return noun("hold", "Keep things from being erased",
		change(command{name: "place", summary: "Place a legal hold on something, such as person-ID or workspace-ID", args: []arg{{name: "STREAM"}}, flags: []flag{whyFlag}},
			"POST /holds", body(func(c *call) erasure.HoldTerms { return erasure.HoldTerms{Stream: c.args[0], Reason: c.text(whyFlag)} })),
		list(command{name: "list", summary: "List the holds in force"}, "/holds", "ID PLACED STREAM REASON", func(h erasure.Hold) row { return row{h.ID, h.Time, h.Stream, h.Reason} }),
		change(command{name: "release", summary: "Release a hold", args: []arg{{name: "HOLD", complete: known}}}, "DELETE /holds/{}", noBody),
	)
}

func retentionNoun() *cobra.Command {
	workspace := arg{name: "WORKSPACE", complete: workspaceFlag.complete}
	return noun("retention", "Say how long a workspace keeps conversations",
		show(command{name: "show", summary: "Print the number of days, or 0 if they are kept for good", args: []arg{workspace}}, "/workspaces/{}/retention", func(c *call, r erasure.Retention) error {
			c.printLine(strconv.Itoa(r.ConversationDays))
			return nil
		}),
		change(command{name: "set", summary: "Erase each conversation some days after its last turn, or with 0 never", args: []arg{workspace, {name: "DAYS"}}},
			"PUT /workspaces/{}/retention", func(c *call, r *client.Request) error {
				days, err := strconv.Atoi(c.args[1])
				if r.Body = (api.NewRetention{ConversationDays: &days}); err != nil {
					return fmt.Errorf("DAYS must be a whole number, not %q", c.args[1])
				}
				return nil
			}),
	)
}
