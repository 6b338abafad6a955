package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"docket/commands"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/secret"
	"docket/workers/model"
)

func (w *worker) callModel(ctx context.Context, s snapshot, a run.CallModel) error {
	m, err := w.modelOf(ctx, s.facts.Coworker, a.Tier)
	switch {
	case errors.Is(err, commands.ErrNoModel):
		return w.record(ctx, s.Fail(run.NoModel, "%v", err))
	case errors.Is(err, secret.ErrUnusable):
		return w.record(ctx, s.Fail(run.ModelError, "The model was not called. %v", err))
	case err != nil:
		return err
	}
	p, err := w.prompt(ctx, s, a, m)
	if err != nil {
		return err
	}
	var offered []string
	for _, t := range p.Tools {
		offered = append(offered, t.Name)
	}
	if err := w.record(ctx, s.BeginModelCall(m.Name, offered)); err != nil {
		return err
	}

	calling, done := w.within(ctx, s.TimeLeft(), 0)
	defer done()
	began, span := time.Now(), w.traceChat(ctx, m)
	say := func(words string) { w.Say(w.order.Ticket, words) }
	// A remote coworker is not asked twice, as it may have acted.
	overflows := func(err error) bool {
		return errors.Is(err, model.ErrOverflow) && s.facts.Coworker.Kind() != roster.Remote
	}
	reply, err := m.Answer(calling, p.Request, say)
	for overflows(err) && p.shorten() {
		reply, err = m.Answer(calling, p.Request, say)
	}
	var result run.Record
	switch took := time.Since(began); {
	case err == nil:
		result = s.EndModelCall(reply, p.Size(), took)
	case errors.Is(calling.Err(), context.DeadlineExceeded):
		result = s.FailModelCall(reply, p.Size(), took, s.OutOfTime())
	case overflows(err):
		result = s.Fail(run.ModelError, "This turn does not fit the context of the model %s, even with no earlier one. "+
			"Say less at once, give the model a larger context, or set its context_tokens to what it has: %s", m.Name, w.Models.strike(ctx, err))
	case calling.Err() == nil:
		result = s.FailModelCall(reply, p.Size(), took, s.Fail(run.ModelError, "The model %s did not answer: %s", m.Name, w.Models.strike(ctx, err)))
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

func (w *worker) prompt(ctx context.Context, s snapshot, a run.CallModel, m Model) (p prompt, err error) {
	p.Thread, p.Call, p.present = w.order.ID.Thread(), fmt.Sprintf("%s.%d.%d", w.order.ID, w.lease.Epoch, len(s.Messages)), s.Messages
	if attached, err := w.Commands.LaneAttachments(ctx, w.order.Ticket); err != nil {
		return p, err
	} else if attached != "" {
		p.present = slices.Clone(p.present)
		p.present[0].Text += attached
	}
	if s.facts.Coworker.Kind() == roster.Remote {
		p.Context = s.Brief.Briefing
	} else if p.Instruction = s.Brief.Instruction; s.Brief.Briefing != "" {
		p.Instruction += "\n\n" + s.Brief.Briefing
	}
	if p.Tools, err = w.offer(ctx, s, a.Tools); err != nil {
		return p, err
	}
	room := m.Window*run.BytesPerToken - p.Size()
	if a.WithThread {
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
