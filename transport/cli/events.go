package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/domain/folio"
	"docket/domain/run"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/client"
	"docket/transport/live"
)

const eventHeadings = "POSITION TIME TYPE STREAM ACTOR ID"

func eventRow(e eventstore.Event) row {
	return row{e.Position, e.Time, e.Type, e.Stream, e.Actor.ID, e.ID}
}

var (
	topicsFlag = flag{name: "topics", complete: topics, help: "`TOPICS` with commas between: " + live.TopicChoices + " (default all)"}
	resumeFlag = flag{name: "after", help: "start after a `POSITION`, or from the start with 0 (default now)"}
	countFlag  = flag{name: "count", kind: numberFlag, help: "exit after `N` events"}
)

func eventsNoun() *cobra.Command {
	filters := []flag{
		{name: "type", query: "type", complete: choices(slices.Concat(projections.EventFamilies(), projections.EventTypes())...),
			help: "only events of a `TYPE`, such as bot.created, or of a family, such as 'version.*'"},
		{name: "workspace", query: "workspace_id", complete: workspaces, help: "only the events of the workspace with this `ID`"},
		{name: "stream", query: "stream", help: "only one `STREAM`, such as document-ID"},
		{name: "actor", query: "actor", complete: people, help: "only what the actor with this `ID` did"},
		{name: "correlation", query: "correlation", help: "only events with this correlation `ID`"},
		{name: "from", query: "from", help: "from a `MOMENT`, itself included: a position, a day or a time"},
		{name: "to", query: "to", help: "up to a `MOMENT`, itself included"},
		{name: "order", query: "order", complete: choices(projections.OldestFirst, projections.NewestFirst), help: "`ORDER`: asc (the default), or desc for the newest first"},
	}
	format := flag{name: "format", query: "format", complete: choices("csv", "cloudevents"), help: "`FORMAT`: csv (the default) or cloudevents"}
	return noun("events", "Read and follow the history",
		list(command{name: "list", summary: "List events, oldest first", flags: filters}, "/events", eventHeadings, eventRow),
		show(command{name: "show", summary: "Show an event and its data", args: []arg{{name: "EVENT"}}}, "/events/{}", printEvent),
		list(command{name: "why", summary: "List an event's chain of causes, first cause first", args: []arg{{name: "EVENT"}}},
			"/events/{}/why", eventHeadings, eventRow),
		download(command{name: "export", summary: "Print the filtered history as CSV or CloudEvents", flags: append(filters, format)}, "/events/export"),
		command{name: "tail", summary: "Print events as they happen, reconnecting with no gap and no repeat",
			flags: []flag{topicsFlag, resumeFlag, countFlag}}.does(tail),
	)
}

func printEvent(c *call, e eventstore.Event) error {
	c.printRecord(record{
		{"ID", e.ID}, {"Type", e.Type}, {"Schema", e.Schema}, {"Stream", e.Stream}, {"Version", e.Version}, {"Position", e.Position},
		{"Time", e.Time}, {"Workspace", e.WorkspaceID}, {"Actor", e.Actor.Kind + " " + e.Actor.ID}, {"On behalf of", e.Actor.OnBehalfOf},
		{"Via", e.Actor.Via}, {"Correlation", e.CorrelationID}, {"Causation", e.CausationID},
	})
	if e.Erased {
		c.printSection("Data", "Erased.")
		return nil
	}
	return c.printJSONSection("Data", e.Data)
}

var errEnough = errors.New("enough events")

func tail(c *call) error {
	t, printed := newTable(c.out, eventHeadings), 0
	t.widths = []int{16, 20, 21, 46, 36, 36} // the usual ones, as no batch is there to be measured
	err := client.Follow(c.ctx, c.api, client.Feed[live.Event]{
		Subscription: client.Subscription{Topics: c.text(topicsFlag), After: c.text(resumeFlag)},
		Ready: func(after string) error {
			c.note("Following events after position %s.", after)
			return nil
		},
		Dropped: c.noteDropped,
		ViewChanged: func() {
			c.note("What you may see has changed. `docket events list` has any earlier events that have come into view.")
		},
		Event: func(e live.Event) error {
			if !c.json {
				t.print(eventRow(e.Event))
			} else if err := c.printJSON(e); err != nil {
				return err
			}
			if printed++; printed == c.number(countFlag) {
				return errEnough
			}
			return c.out.Flush()
		},
	})
	if errors.Is(err, errEnough) || c.ctx.Err() != nil {
		return nil
	}
	return err
}

func (c *call) noteDropped(cause error) { c.note("The connection was lost (%v). Reconnecting.", cause) }

// topics completes the last of a list with commas between.
func topics(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	whole := each(live.NamedTopics, func(topic string) string { return before + topic })
	named, directive := choices(whole...)(cmd, args, typed)
	documents, _ := listed("/documents", func(d projections.DocumentCover) suggestion {
		return suggestion{before + folio.Documents.Name + ":" + string(d.ID), d.Title}
	})(cmd, args, typed)
	conversations, _ := listed("/conversations", func(k projections.Conversation) suggestion {
		return suggestion{before + run.Conversations.Name + ":" + string(k.ID), string(k.Bot)}
	})(cmd, args, typed)
	return slices.Concat(named, documents, conversations), directive
}
