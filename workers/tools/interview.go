package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
)

// Roster returns the tools with which an interview reads the roster. They read as the person who is interviewed,
// and fetch when they are called, so an empty list is really empty.
func Roster(views *projections.Views, person access.Principal, in access.WorkspaceID) []Tool {
	scope := projections.Scope{Workspace: in, Page: projections.Page{Limit: new(maxListed)}}
	type reference struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	return []Tool{
		builtIn("list_bots", func(ctx context.Context, _ struct{}, _ string) (run.Result, error) {
			bots, err := views.Bots(ctx, person, scope)
			return inJSON(listingOf(bots, func(b projections.Bot) listed { return listed{string(b.ID), b.Name, b.Title} }), err)
		}),
		builtIn("read_bot", func(ctx context.Context, args reference, _ string) (run.Result, error) {
			wanted := cmp.Or(args.ID, args.Name)
			bots, err := views.Bots(ctx, person, scope)
			if err != nil {
				return run.Result{}, err
			}
			if i := slices.IndexFunc(bots.Items, func(b projections.Bot) bool { return strings.EqualFold(b.Name, wanted) }); i >= 0 {
				wanted = string(bots.Items[i].ID)
			}
			bot, err := views.Bot(ctx, person, roster.BotID(wanted))
			bot.Endpoint, bot.Secret = "", "" // an address may be a credential, and a card cannot use one
			return inJSON(bot, err)
		}),
		builtIn("list_bot_skills", func(ctx context.Context, _ struct{}, _ string) (run.Result, error) {
			skills, err := views.Skills(ctx, person, scope)
			return inJSON(listingOf(skills, func(s projections.Skill) listed { return listed{string(s.ID), s.Name, s.Description} }), err)
		}),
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

// SaveBot returns the tool that ends an interview. The card is the whole tool: once a person approves it, hire is called.
func SaveBot(svc *commands.Service, hire func(ctx context.Context, card roster.Card, cause string) (commands.Answer, error)) Tool {
	t := builtIn("save_bot", func(ctx context.Context, card roster.Card, cause string) (run.Result, error) {
		answer, err := hire(ctx, card, cause)
		if err != nil {
			return run.Result{}, err
		}
		bot, err := svc.Coworker(ctx, roster.BotID(answer.ID))
		granted := bot.Granted(roster.GrantSkill)
		return inJSON(hired{
			Bot: bot.ID, Name: card.Name, Link: "/api/v1/bots/" + answer.ID, Skills: granted,
			NotGranted: slices.DeleteFunc(card.Skills, func(s roster.Slug) bool { return slices.Contains(granted, string(s)) }),
			Note:       "The coworker exists. It is private, and can reach no tool or document until someone grants it one.",
		}, err)
	})
	return Tool{t.Definition, func(args jsontext.Value) (Call, error) {
		call, err := t.prepare(args)
		var card roster.Card
		_ = json.Unmarshal(args, &card) // prepare has said if it cannot be read
		call.Gate.Request = approval.Request{Kind: approval.BotCard, Needs: 1, Preview: card}
		return call, cmp.Or(err, card.Check())
	}}
}
