package runner

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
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
		return Model{Model: agui.New(bot.Endpoint, m.Remote), Name: "remote", Provider: "ag-ui", Window: 4 * DefaultWindow}, true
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
	request, size, err := w.request(ctx, now, m)
	if err != nil {
		return err
	}
	var offered []string
	for _, t := range request.Tools {
		offered = append(offered, t.Name)
	}
	if err := w.record(ctx, now.Ask(m.Name, offered)); err != nil {
		return err
	}

	calling, done := w.within(ctx, now, 0)
	defer done()
	began, span := time.Now(), w.traceChat(ctx, m)
	reply, err := m.Answer(calling, request, func(words string) { w.Say(w.order.Ticket, words) })
	var result []event.Event
	switch {
	case err == nil:
		result = now.Hear(reply, size, time.Since(began))
	case errors.Is(calling.Err(), context.DeadlineExceeded):
		result = now.OutOfTime()
	case calling.Err() == nil:
		result = now.Fail(run.ModelError, "The model %s did not answer: %v", m.Name, err)
	}
	w.invocation.endChat(span, result)
	if result == nil {
		return ctx.Err() // if it is only the node that is stopping, the next step hands the run back
	}
	return w.record(ctx, result)
}

func (w *worker) request(ctx context.Context, now moment, m Model) (r model.Request, size int, err error) {
	r = model.Request{Thread: w.order.ID.Thread(), Call: string(w.order.ID) + "." + strconv.Itoa(len(now.Messages))}
	if now.bot.Kind() != roster.Remote {
		if r.Instruction = now.Brief.Instruction; now.Brief.Briefing != "" {
			r.Instruction += "\n\n" + now.Brief.Briefing
		}
	}
	tools, err := w.toolbox(ctx, now)
	if err != nil {
		return r, 0, err
	}
	size = len(r.Instruction)
	for _, t := range tools {
		r.Tools, size = append(r.Tools, t), size+len(t.Name)+len(t.Description)+len(t.Arguments)
	}
	room := m.Window*run.BytesPerToken - size
	var (
		unread  int
		earlier [][]run.Message
	)
	if now.Brief.Program == nil && w.order.Lane == nil { // a buildout's step, or a lane, is told only its prompt
		unread, earlier, err = w.earlierTurns(ctx, room)
	}
	r.Messages = run.Fit(unread, earlier, now.Messages, room)
	return r, size + run.SizeOf(r.Messages), err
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
