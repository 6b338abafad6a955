package runs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/approval"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
)

// interviewTools are for holders of the bot-creator skill, and only where there is a person to interview.
// They read as that person, and fetch when they are called, so an empty list is really empty.
func (w *worker) interviewTools(now moment) []usable {
	if !w.order.InConversation() || !slices.Contains(now.bot.Granted(roster.GrantSkill), string(roster.BotCreator)) {
		return nil
	}
	scope := projections.Scope{Workspace: w.order.Workspace, Page: projections.Page{Limit: new(maxListed)}}
	type reference struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	return []usable{
		builtInTool("list_bots", func(ctx context.Context, _ struct{}, _ string) (any, error) {
			bots, err := w.Views.Bots(ctx, now.person, scope)
			return listingOf(bots, func(b projections.Bot) listed { return listed{string(b.ID), b.Name, b.Title} }), err
		}),
		builtInTool("read_bot", func(ctx context.Context, args reference, _ string) (any, error) {
			wanted := cmp.Or(args.ID, args.Name)
			bots, err := w.Views.Bots(ctx, now.person, scope)
			if err != nil {
				return nil, err
			}
			if i := slices.IndexFunc(bots.Items, func(b projections.Bot) bool { return strings.EqualFold(b.Name, wanted) }); i >= 0 {
				wanted = string(bots.Items[i].ID)
			}
			bot, err := w.Views.Bot(ctx, now.person, roster.BotID(wanted))
			bot.Endpoint, bot.Secret = "", "" // an address may be a credential, and a card cannot use one
			return bot, err
		}),
		builtInTool("list_bot_skills", func(ctx context.Context, _ struct{}, _ string) (any, error) {
			skills, err := w.Views.Skills(ctx, now.person, scope)
			return listingOf(skills, func(s projections.Skill) listed { return listed{string(s.ID), s.Name, s.Description} }), err
		}),
		w.saveBot(now),
	}
}

const maxListed = 150

type listed struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

type listing struct {
	Items []listed `json:"items"`
	Note  string   `json:"note,omitempty"`
}

func listingOf[T any](list projections.List[T], describe func(T) listed) (l listing) {
	for _, item := range list.Items {
		entry := describe(item)
		entry.Summary = run.Shorten(entry.Summary, 300)
		l.Items = append(l.Items, entry)
	}
	if list.Next != "" {
		l.Note = "There are more, which are left out for length."
	} else if len(l.Items) == 0 {
		l.Note = "The list was read, and there are none."
	}
	return l
}

// hired is the answer to an approved card. It is all that is needed to draw the finished card again.
type hired struct {
	Bot        roster.BotID  `json:"bot_id"`
	Name       string        `json:"name"`
	Link       string        `json:"link"`
	Skills     []string      `json:"skills"`
	NotGranted []roster.Slug `json:"skills_not_granted"`
	Note       string        `json:"note"`
}

// saveBot does nothing of its own: the card is the whole tool. What follows approval is the person's act, not the coworker's.
func (w *worker) saveBot(now moment) usable {
	t := builtInTool("save_bot", func(ctx context.Context, card roster.Card, cause string) (any, error) {
		person, approval := now.person, string(now.Clearance().ID)
		person.Via = "approval:" + approval
		answer, err := w.Commands.Hire(ctx, w.call(person, "hire/"+approval, cause), w.order.Workspace, card, roster.Draft{By: w.order.Bot, Approval: approval})
		if err != nil {
			return nil, err
		}
		bot, err := w.Commands.Coworker(ctx, roster.BotID(answer.ID))
		granted := bot.Granted(roster.GrantSkill)
		return hired{
			Bot: bot.ID, Name: card.Name, Link: "/api/v1/bots/" + answer.ID, Skills: granted,
			NotGranted: slices.DeleteFunc(card.Skills, func(s roster.Slug) bool { return slices.Contains(granted, string(s)) }),
			Note:       "The coworker exists. It is private, and can reach no tool or document until someone grants it one.",
		}, err
	})
	return usable{t.Definition, func(ctx context.Context, args jsontext.Value) (run.Gate, action, error) {
		var card roster.Card
		if err := json.Unmarshal(args, &card); err != nil {
			return run.Gate{}, nil, fault.InField("arguments", "cannot be read: %v", err)
		}
		gate, act, err := t.prepare(ctx, args)
		gate.Kind, gate.Needs, gate.Preview = approval.BotCard, 1, card
		return gate, act, cmp.Or(err, card.Check())
	}}
}
