package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"docket/domain/run"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

var conversationArg = arg{name: "CONVERSATION", complete: listed("/conversations", func(k projections.Conversation) suggestion {
	return suggestion{string(k.ID), string(k.Bot)}
})}

func conversationNoun() *cobra.Command {
	return noun("conversation", "Talk with a coworker",
		change(command{name: "start", summary: "Start a conversation with a coworker", args: []arg{botArg}, flags: []flag{workspaceFlag}},
			"POST /bots/{}/conversations", body(inWorkspace)),
		list(command{name: "list", summary: "List conversations", flags: []flag{workspaceFlag, archivedFlag}},
			"/conversations", "ID BOT PERSON CREATED", func(k projections.Conversation) row { return row{k.ID, k.Bot, k.Person, k.CreatedAt} }),
		command{name: "show", summary: "Show a conversation's transcript", args: []arg{conversationArg}}.does(showTranscript),
		archiveCommand("conversation", conversationArg),
		unarchiveCommand("conversation", conversationArg),
		turn(command{name: "say", summary: "Say something, and print the answer", args: []arg{conversationArg, {name: "TEXT"}}},
			"/conversations/{}/turns", body(func(c *call) api.Utterance { return api.Utterance{Text: c.args[1]} })),
	)
}

func showTranscript(c *call) error {
	request := c.request("/conversations/{}")
	t, err := client.Call[projections.Transcript](c.ctx, c.api, request)
	for err == nil && t.Next != "" {
		var page projections.Transcript
		request.Query.Set("after", t.Next)
		page, err = client.Call[projections.Transcript](c.ctx, c.api, request)
		t.Items, t.Next = append(t.Items, page.Items...), page.Next
	}
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(t)
	}
	c.printRecord(record{{"ID", t.ID}, {"Bot", t.Bot}, {"Person", t.Person}, {"Workspace", t.Workspace}, {"Created", t.CreatedAt}, {"Archived", ifSo(t.Archived)}})
	for _, r := range t.Items {
		printTurn(c, r)
	}
	return nil
}

func printTurn(c *call, r projections.Run) {
	c.printSection("Person", r.Text)
	for _, s := range r.Steps {
		if s.Type == modelAnswered {
			c.printSection(markPartial("Coworker", s.Partial), s.Text)
		}
		if remark := remarkOn(s); remark != "" {
			c.printLine("")
			c.printLine(remark)
		}
		c.printSection("Card", cardIn(s.Preview))
	}
	if r.State != run.Succeeded {
		c.printLine("")
		c.printLine(fmt.Sprintf("Run %s: %s", r.ID, cmp.Or(r.Error, string(r.State))))
	}
}
