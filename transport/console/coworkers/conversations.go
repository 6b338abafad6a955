package coworkers

import (
	"slices"

	"docket/domain/access"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

// A list of conversations follows the whole log, since a new one has a topic that nobody could yet have named.

func conversationsPage(v *ui.Visit) (ui.Page, error) {
	covers, err := v.Views.ConversationCovers(v.Ctx, v.By, "", v.Chosen(v.Newest()))
	return page("Conversations", allConversations(covers), "all"), err
}

func coworkersConversationsPage(v *ui.Visit, c coworker) (ui.Page, error) {
	covers, err := v.Views.ConversationCovers(v.Ctx, v.By, c.ID, v.Chosen(v.Newest()))
	return page("Conversations with "+c.Name, conversationsWith(c, covers), "all"), err
}

type chat struct {
	projections.Conversation
	with    coworker
	present bool // the coworker is still there for the visitor
	name    string
	pauses  access.Pauses
	turns   []turn // oldest first
	earlier string // the next of the turns before those
	speaks  bool   // the visitor may add a turn
}

func chatPage(v *ui.Visit) (ui.Page, error) {
	t, err := v.Views.Transcript(v.Ctx, v.By, ui.Path[run.ConversationID](v, "id"), v.Newest())
	if err != nil {
		return ui.Page{}, err
	}
	c := chat{Conversation: t.Conversation, name: nameOf(v, t.Bot), earlier: t.Next}
	if c.with, c.present, err = find(v, t.Bot); err != nil {
		return ui.Page{}, err
	}
	c.speaks = c.present && !t.Archived && t.Person == v.By.Person && v.Builds(t.Workspace) && !c.with.lacksModel(v)
	busy := false
	for _, r := range slices.Backward(t.Items) {
		next, err := turnOf(v, r)
		if err != nil {
			return ui.Page{}, err
		}
		next.behind, busy = busy, busy || !r.State.Over()
		c.turns = append(c.turns, next)
	}
	c.pauses, err = pausesFor(v)
	return page("Conversation with "+c.name, chatOf(c), run.Conversations.Name+":"+string(t.ID)), err
}

func (c chat) archivable(v *ui.Visit) ui.Archivable {
	return ui.Archivable{What: "conversation", ID: string(c.ID), Archived: c.Archived, Workspace: c.Workspace, May: v.Writes()}
}
