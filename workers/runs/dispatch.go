package runs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/workers/connector"
)

// A usable is a tool that a run may call at this moment.
type usable struct {
	tool.Definition
	// prepare returns the gate of a call whose arguments fit the schema, and the call itself. An error that is
	// a fault goes back to the model. Any other is Docket's own, and the step is taken again later.
	prepare func(ctx context.Context, args jsontext.Value) (run.Gate, action, error)
}

func (t usable) admits(args jsontext.Value) error {
	return errors.Join(input.JSON(args, new(jsontext.Value)), tool.Conforms(args, t.Arguments))
}

// An action makes a call. cause is the event that recorded the intent.
type action func(ctx context.Context, cause string) (run.Result, error)

// toolbox returns what the model is offered.
func (w *worker) toolbox(ctx context.Context, now moment) (tools []tool.Definition, err error) {
	if now.Brief.Program != nil {
		return now.script.toolbox(now.Step), nil
	}
	for _, t := range w.builtIn(now) {
		tools = append(tools, t.Definition)
	}
	if w.order.ReadOnly() {
		return tools, nil
	}
	granted, err := offered(ctx, w.Commands, now.bot)
	return append(tools, granted...), err
}

// offered returns the connectors' tools that a coworker was granted, less those that are forbidden.
func offered(ctx context.Context, svc *commands.Service, bot roster.Bot) (tools []tool.Definition, _ error) {
	offers, err := svc.Offers(ctx, bot.Granted(roster.GrantTool)...)
	for _, offer := range offers {
		if offer.Ruling.Policy != tool.Deny {
			tools = append(tools, offer.Definition)
		}
	}
	return tools, err
}

func (w *worker) builtIn(now moment) []usable {
	return append(w.interviewTools(now), w.folioTools(now)...)
}

// dispatch is the one way from a model's request to a tool, whoever the model and whatever the tool:
// the grant as it is now, the arguments against their schema, the policy, the intent, the call, the result.
func (w *worker) dispatch(ctx context.Context, now moment) error {
	began := time.Now()
	calling, done := w.within(ctx, now.TimeLeft(), grace)
	defer done()
	finish := func(result run.Result, err error) error {
		if err != nil {
			if result, err = toldAs(err); err != nil {
				return err
			}
		}
		return w.record(ctx, now.Return(result, time.Since(began)))
	}

	t, err := w.find(calling, now)
	refuse := func(result run.Result, err error) error {
		return finish(traceTool(ctx, t.Name, now.Call().ID, func(context.Context) (run.Result, error) { return result, err }))
	}
	if err != nil {
		return refuse(run.Result{}, err)
	}
	args := now.Call().JSON()
	if err := t.admits(args); err != nil {
		return refuse(run.Refused(run.InvalidArguments, "%v", err), nil)
	}
	gate, act, err := t.prepare(calling, args)
	if err != nil {
		return refuse(run.Result{}, err)
	}
	if same, err := w.sameRights(ctx, now); !same {
		return err // with none, the step is taken afresh
	}
	passing := now.Pass(gate, time.Now().Add(w.ApprovalLife))
	if err := w.record(ctx, passing); err != nil {
		return err
	}
	if _, begun := passing[0].(run.ToolCalled); !begun {
		return nil
	}
	intent, err := w.Commands.Run(ctx, w.order.ID)
	if err == nil {
		err = intent.HeldUnder(w.lease)
	}
	if err != nil {
		return err
	}
	result, err := traceTool(calling, t.Name, now.Call().ID, func(ctx context.Context) (run.Result, error) { return act(ctx, intent.LastEvent) })
	if errors.Is(err, connector.ErrOutcomeUnknown) {
		switch {
		case errors.Is(calling.Err(), context.DeadlineExceeded):
			result, err = run.Refused(run.Unknown, "The run's time ran out during this call, which may have taken effect."), nil
		case gate.Repeatable:
			result, err = run.Refused(run.Unknown, "The call was interrupted, and is safe to make again: %v", err), nil
		default:
			return nil // the next step finds an intent with no result, and asks a person
		}
	}
	return finish(result, err)
}

// sameRights reports whether what allowed a call still does, as a connector may have taken minutes to describe its tool.
func (w *worker) sameRights(ctx context.Context, then moment) (bool, error) {
	now, err := w.look(ctx)
	if err != nil {
		return false, err
	}
	pauses, err := w.Commands.Pauses(ctx)
	return err == nil && now.entitled() && !pauses.Hold(string(w.order.Bot)) &&
		slices.Equal(now.bot.Granted(roster.GrantTool), then.bot.Granted(roster.GrantTool)), err
}

// refusal is a fault that a model is told of under the given outcome.
func refusal(outcome run.Outcome, format string, args ...any) error {
	return fault.New(fault.Conflict, string(outcome), format, args...)
}

// toldAs turns a fault into what the model is told, and passes any other error on.
func toldAs(err error) (run.Result, error) {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || f.Kind == fault.Unavailable {
		return run.Result{}, err
	}
	outcome := run.ToolFailed
	switch code := run.Outcome(f.Code); {
	case slices.Contains([]run.Outcome{run.NotGranted, run.Denied, run.OutOfScope}, code):
		outcome = code
	case f.Kind == fault.Invalid || f.Kind == fault.TooLarge:
		outcome = run.InvalidArguments
	case f.Kind == fault.Forbidden:
		outcome = run.NotGranted
	}
	detail := []string{f.Detail}
	for _, field := range f.Fields[min(1, len(f.Fields)):] {
		detail = append(detail, field.Field+" "+field.Message+".")
	}
	return run.Refused(outcome, "%s", strings.Join(detail, " ")), nil
}

// find returns the tool that the next call names, if the run may use it now.
func (w *worker) find(ctx context.Context, now moment) (usable, error) {
	name := now.Call().Tool
	if w.order.Direct != nil {
		return w.grantedTool(ctx, now, name)
	} else if now.Brief.Program != nil {
		return w.declaredTool(ctx, now, name)
	}
	if _, asks := now.Call().Question(); asks && now.bot.Kind() == roster.Remote {
		return questionTool(now), nil
	}
	for _, t := range w.builtIn(now) {
		if t.Name == name {
			return t, nil
		}
	}
	return w.grantedTool(ctx, now, name)
}

// questionTool puts a remote coworker's question to its person, and answers with what they said.
func questionTool(now moment) usable {
	return usable{buildout.Tool{Name: run.AskPerson}.Definition(), func(_ context.Context, question jsontext.Value) (run.Gate, action, error) {
		return run.Gate{Request: approval.Request{Kind: approval.Human, Needs: 1, Preview: question}, Repeatable: true},
			func(context.Context, string) (run.Result, error) { return now.AnswerGiven() }, nil
	}}
}

func (w *worker) grantedTool(ctx context.Context, now moment, name string) (usable, error) {
	if !slices.Contains(now.bot.Granted(roster.GrantTool), name) {
		return usable{}, refusal(run.NotGranted, "You have not been granted %.100q. Use only the tools that you are offered.", name)
	}
	if w.order.ReadOnly() {
		return usable{}, refusal(run.Denied, "This lane may only read, so %s is withheld.", name)
	}
	offer, err := w.freshOffer(ctx, name)
	if err != nil {
		return usable{}, err
	}
	if offer.Ruling.Policy == tool.Deny {
		return usable{}, refusal(run.Denied, "An admin has forbidden %s. Do not try it again.", name)
	}
	needs := offer.Ruling.Policy.Approvals()
	if w.order.Lane != nil && w.order.Lane.Asks {
		needs = max(needs, 1)
	}
	return usable{offer.Definition, func(_ context.Context, args jsontext.Value) (run.Gate, action, error) {
		preview := toolPreview{
			Bot: w.order.Bot, Tool: name, Description: offer.Description, Arguments: args,
			Digest: offer.Ruling.Digest, Connector: tool.Digest(offer.Address),
		}
		return run.Gate{Request: approval.Request{Kind: approval.ToolUse, Needs: needs, Preview: preview}, Repeatable: offer.Ruling.Repeatable},
			func(ctx context.Context, _ string) (run.Result, error) { return w.callConnector(ctx, offer, args) }, nil
	}}, nil
}
