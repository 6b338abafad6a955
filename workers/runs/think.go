package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"docket/commands"
	"docket/domain/event"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/agui"
)

// A Model is one that the operator has set.
type Model struct {
	model.Model
	Name string
	// Provider names the API that it speaks.
	Provider string
	// Window is how many tokens of instruction, tools and transcript it is sent at most.
	Window int
}

// DefaultWindow suits a small local model. A transcript is cut to fit it.
const DefaultWindow = 32_000

// Models is what answers each tier.
type Models struct {
	Tiers map[roster.Tier]Model
	// Remote dials coworkers' own endpoints, through the address guard.
	Remote *http.Client
	// Silence is how long one of those may send nothing, as in model.Settings.
	Silence time.Duration
}

// Names returns the name of each tier's model.
func (m Models) Names() map[roster.Tier]string {
	names := map[roster.Tier]string{}
	for tier, model := range m.Tiers {
		names[tier] = model.Name
	}
	return names
}

func (m Models) of(bot roster.Bot) (Model, bool) {
	if bot.Kind() == roster.Remote {
		at := model.Settings{URL: bot.Endpoint, Model: "the coworker " + string(bot.ID), Key: os.Getenv(bot.Secret), Silence: m.Silence}
		return Model{Model: agui.New(at, m.Remote), Name: "remote", Provider: "ag-ui", Window: 4 * DefaultWindow}, true
	}
	found, ok := m.Tiers[cmp.Or(bot.Tier, roster.Mid)]
	return found, ok
}

// think makes one call of the model.
func (w *worker) think(ctx context.Context, now moment) error {
	m, found := w.Models.of(now.bot)
	if !found {
		return w.record(ctx, now.Fail(run.NoModel, "%s", commands.ErrNoModel.Detail))
	}
	if secret := now.bot.Secret; secret != "" && os.Getenv(secret) == "" {
		return w.record(ctx, now.Fail(run.ModelError, "The coworker was not called, as its secret %s is not set on the server.", secret))
	}
	p, err := w.prompt(ctx, now, m)
	if err != nil {
		return err
	}
	var offered []string
	for _, t := range p.Tools {
		offered = append(offered, t.Name)
	}
	if err := w.record(ctx, now.Ask(m.Name, offered)); err != nil {
		return err
	}

	calling, done := w.within(ctx, now.TimeLeft(), 0)
	defer done()
	began, span := time.Now(), w.traceChat(ctx, m)
	say := func(words string) { w.Say(w.order.Ticket, words) }
	// A remote coworker is not asked twice, as it may have acted.
	overflows := func(err error) bool { return errors.Is(err, model.ErrOverflow) && now.bot.Kind() != roster.Remote }
	reply, err := m.Answer(calling, p.Request, say)
	for overflows(err) && p.shorten() {
		reply, err = m.Answer(calling, p.Request, say)
	}
	var result []event.Event
	switch took := time.Since(began); {
	case err == nil:
		result = now.Hear(reply, p.Size(), took)
	case errors.Is(calling.Err(), context.DeadlineExceeded):
		result = now.BreakOff(reply, p.Size(), took, now.OutOfTime())
	case overflows(err):
		result = now.Fail(run.ModelError, "This turn does not fit the context of the model %s, even with no earlier one. "+
			"Say less at once, give the model a larger context, or set its context_tokens to what it has: %v", m.Name, err)
	case calling.Err() == nil:
		result = now.BreakOff(reply, p.Size(), took, now.Fail(run.ModelError, "The model %s did not answer: %v", m.Name, err))
	}
	w.invocation.endChat(span, result)
	if result == nil {
		return ctx.Err() // if it is only the node that is stopping, the next step hands the run back
	}
	return w.record(ctx, result)
}

// A prompt is a request, and the turns that its transcript was cut from.
type prompt struct {
	model.Request
	unread  int
	earlier [][]run.Message
	present []run.Message
}

func (w *worker) prompt(ctx context.Context, now moment, m Model) (p prompt, err error) {
	p.Thread, p.Call, p.present = w.order.ID.Thread(), fmt.Sprintf("%s.%d.%d", w.order.ID, w.lease.Epoch, len(now.Messages)), now.Messages
	if now.bot.Kind() == roster.Remote {
		p.Context = now.Brief.Briefing
	} else if p.Instruction = now.Brief.Instruction; now.Brief.Briefing != "" {
		p.Instruction += "\n\n" + now.Brief.Briefing
	}
	if p.Tools, err = w.toolbox(ctx, now); err != nil {
		return p, err
	}
	room := m.Window*run.BytesPerToken - p.Size()
	if now.Brief.Program == nil && w.order.Lane == nil { // a buildout's step, or a lane, is told only its prompt
		p.unread, p.earlier, err = w.earlierTurns(ctx, room)
	}
	p.Messages = run.Fit(p.unread, p.earlier, p.present, room)
	return p, err
}

// shorten cuts the transcript by a third, for a model whose context is smaller than its window. It reports whether it could.
func (p *prompt) shorten() bool {
	before := run.SizeOf(p.Messages)
	p.Messages = run.Fit(p.unread, p.earlier, p.present, before*2/3)
	return run.SizeOf(p.Messages) < before
}

// earlierTurns reads the thread backwards until there is more than would fit.
func (w *worker) earlierTurns(ctx context.Context, room int) (unread int, turns [][]run.Message, err error) {
	if w.order.Anchor != "" {
		turns, err = w.earlierOnDocument(ctx)
		return 0, turns, err
	}
	ids, err := w.Commands.EarlierRuns(ctx, w.order.ID)
	for unread = len(ids); err == nil && unread > 0 && room > 0; unread-- {
		var earlier commands.Progress
		if earlier, err = w.Commands.Run(ctx, ids[unread-1]); err == nil {
			told := earlier.Told()
			turns, room = append(turns, told), room-run.SizeOf(told)
		}
	}
	slices.Reverse(turns)
	return unread, turns, err
}
