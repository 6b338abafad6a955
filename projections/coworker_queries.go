package projections

import (
	"context"

	"docket/domain/access"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/eventstore"
)

// A ConversationCover is what tells a conversation from the others in a list.
type ConversationCover struct {
	Conversation
	Opening string    // the first thing that was said
	Turns   int       // how many there are
	State   run.State // of the last, if there is one
}

var conversationCovers = source[ConversationCover]{
	columns: conversations.columns + `, (SELECT count(*) FROM {runs} r WHERE r.thread = t.resource),
		coalesce((SELECT r.work FROM {runs} r WHERE r.thread = t.resource ORDER BY r.position LIMIT 1), ''),
		coalesce((SELECT r.state FROM {runs} r WHERE r.thread = t.resource ORDER BY r.position DESC LIMIT 1), '')`,
	from: conversations.from,
	fields: func(c *ConversationCover) ([]any, func() int) {
		var first run.Order
		into, _ := conversations.fields(&c.Conversation)
		return append(into, &c.Turns, asJSON(&first), &c.State), func() int {
			c.Opening = first.Text
			return len(c.Opening)
		}
	},
}

// ConversationCovers lists the conversations with one coworker or, with none named, with any.
func (v *Views) ConversationCovers(ctx context.Context, by access.Principal, with roster.BotID, q ArchivePage) (List[ConversationCover], error) {
	return noted(ctx, v, by, func() (List[ConversationCover], error) {
		return conversationCovers.list(ctx, v, v.runs, visibleTo(by, "t").with(q.Archived.filter(by, "t", byItself("t"))).andIf("t.bot", string(with)), q.Page)
	})
}

// BotEvents lists a coworker's own stream, from either end. It outlasts the coworker.
func (v *Views) BotEvents(ctx context.Context, by access.Principal, id roster.BotID, page Page) (List[eventstore.Event], error) {
	return events.list(ctx, v, v.history, keysOf(by).filter().and("t.stream = ?", roster.Bots.Stream(string(id))), page)
}
