package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/run"
)

// maxUnanswered bounds the turns that wait in one conversation or document.
const maxUnanswered = 100

// ErrNoModel refuses a turn that nothing could answer.
var ErrNoModel = fault.New(fault.Conflict, "no_model",
	"No model is set. An admin can add one in the console, under Settings and then Models, or with docket model set. "+
		"Or start the server with DOCKET_MODEL_URL (ending in /v1) and DOCKET_MODEL.")

func newRunID(thread string) run.ID { return run.NewID(thread, strings.ToLower(rand.Text()[:12])) }

// StartConversation opens a conversation with a coworker: in its workspace or, for one of the package's, in the caller's.
func (svc *Service) StartConversation(ctx context.Context, call Call, id roster.BotID, in access.WorkspaceID) (Answer, error) {
	t := call.creating(run.Conversations)
	return execute(ctx, svc, call, t, func(*run.Conversation) (outcome, error) {
		bot, err := svc.Coworker(ctx, id)
		if err = cmp.Or(err, bot.VisibleTo(call.By)); err != nil {
			return outcome{}, err
		}
		workspace, err := svc.buildIn(ctx, call.By, cmp.Or(bot.Workspace, in))
		if err != nil {
			return outcome{}, err
		}
		return decided([]event.Event{run.ConversationStarted{ID: run.ConversationID(t.id), Bot: id, Person: call.By.Person, Workspace: workspace}}, nil)
	})
}

// Say adds a turn to a conversation. It answers with the run that will reply.
func (svc *Service) Say(ctx context.Context, call Call, id run.ConversationID, text string) (Answer, error) {
	turn := newRunID(string(id))
	return execute(ctx, svc, call, on(run.Conversations, id), func(c *run.Conversation) (outcome, error) {
		events, err := c.Say(call.By, turn, text)
		if err != nil {
			return outcome{}, err
		}
		bot, err := svc.Coworker(ctx, c.Bot)
		return outcome{events: events, id: string(turn), run: turn}.unless(err, bot.VisibleTo(call.By), svc.readyForTurn(ctx, c.Bot, turn))
	})
}

func (svc *Service) readyForTurn(ctx context.Context, id roster.BotID, turn run.ID) error {
	bot, err := svc.Coworker(ctx, id)
	if err != nil {
		return err
	}
	needsModel := bot.Kind() == roster.BuiltIn
	if pin := bot.Installation; pin != nil {
		version, err := svc.Version(ctx, buildout.ID(pin.Buildout), pin.Number)
		if err != nil {
			return err
		}
		needsModel = version.Bundle.Body.NeedsModel()
	}
	if needsModel {
		if has, err := svc.HasModel(ctx); !has {
			return cmp.Or(err, error(ErrNoModel))
		}
	}
	waiting, err := svc.directory.Unanswered(ctx, turn.Thread())
	if waiting >= maxUnanswered {
		return fault.New(fault.Conflict, "too_many_pending", "%d turns are still unanswered here. Wait for them, or cancel some.", waiting)
	}
	return err
}

// EarlierRuns returns the runs that came before one in its conversation, oldest first.
func (svc *Service) EarlierRuns(ctx context.Context, id run.ID) ([]run.ID, error) {
	return inspect(ctx, svc, on(run.Conversations, id.Thread()), func(c *run.Conversation) ([]run.ID, error) { return c.Before(id), nil })
}

// CallTool starts the run in which a coworker's token calls one tool. A tool that it was not granted is refused there, on the record.
func (svc *Service) CallTool(ctx context.Context, call Call, name string, arguments jsontext.Value) (Answer, error) {
	t := call.creating(run.Conversations)
	turn := newRunID(t.id)
	return execute(ctx, svc, call, t, func(*run.Conversation) (outcome, error) {
		bot, err := svc.Coworker(ctx, roster.BotID(call.By.ID))
		if err != nil {
			return outcome{}, err
		} else if !bot.Active || !call.By.Holds(access.Builder, bot.Workspace) {
			return outcome{}, fault.Denied("Calling a tool needs a coworker whose owner is a builder of its workspace.")
		}
		events, err := run.StartDirectCall(run.ConversationStarted{ID: run.ConversationID(t.id), Bot: bot.ID, Person: call.By.Person, Workspace: bot.Workspace}, turn, name, arguments)
		return outcome{events: events, id: string(turn), run: turn}, err
	})
}
