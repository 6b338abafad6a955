package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"docket/domain/run"
	"docket/domain/tool"
	"docket/workers/connector"
	"docket/workers/tools"
)

// grace is how long a tool call may go on once the node is stopping. Cutting it short would leave its outcome unknown.
const grace = 15 * time.Second

// callTool is the one way from a request to a tool, whoever asked and whatever the tool:
// the arguments against their schema, the gate, the intent, the call, the result.
func (w *worker) callTool(ctx context.Context, s snapshot, a run.CallTool) error {
	began := time.Now()
	calling, done := w.within(ctx, s.TimeLeft(), grace)
	defer done()

	var call tools.Call
	t, err := w.find(calling, s, a.Target)
	if err == nil {
		call, err = t.Prepare(s.Call().JSON())
	}
	if err != nil {
		refusal, err := run.ResultOf(err)
		if err != nil {
			return err
		}
		return w.refuseCall(ctx, s, t.Name, refusal, time.Since(began))
	}

	striker, err := w.Commands.Secrets.Striker(ctx)
	if err != nil {
		return err
	}
	cause, err := w.begin(ctx, call.Gate)
	if cause == "" {
		return err
	}
	result, err := tools.Trace(calling, t.Name, s.Call().ID, func(ctx context.Context) (run.Result, error) { return call.Make(ctx, cause) })
	if errors.Is(err, connector.ErrOutcomeUnknown) {
		var settled bool
		if result, settled = call.Gate.Interrupted(err, errors.Is(calling.Err(), context.DeadlineExceeded)); !settled {
			return nil
		}
	} else if err != nil {
		return err
	}
	// A connector's result was struck before it could be cut short. Docket's own tools read what people wrote.
	if _, own := a.Target.(run.BuiltInTool); own {
		result.Content = striker.Strike(result.Content)
	}
	return w.record(ctx, s.Return(result, time.Since(began)))
}

// begin records the intent to make the next call, and returns that event's id. It returns none if the gate has asked
// a person instead, or if the call has ceased to be the next step: a connector may have taken minutes to describe its tool.
func (w *worker) begin(ctx context.Context, gate run.Gate) (cause string, _ error) {
	s, err := w.read(ctx)
	if err != nil {
		return "", err
	}
	if _, still := s.Next(s.facts).(run.CallTool); !still {
		return "", nil
	}
	events := s.BeginCall(gate, s.facts.Expiry)
	if err := w.record(ctx, events); err != nil {
		return "", err
	}
	if _, begun := events[0].(run.ToolCalled); !begun {
		return "", nil
	}
	intent, err := w.Commands.Run(ctx, s.ID)
	if err = cmp.Or(err, intent.HeldUnder(w.lease)); err != nil {
		return "", err
	}
	return intent.LastEvent, nil
}

// refuseCall records a call that is not made. name is empty unless its tool exists.
func (w *worker) refuseCall(ctx context.Context, s snapshot, name string, refusal run.Result, took time.Duration) error {
	_, _ = tools.Trace(ctx, name, s.Call().ID, func(context.Context) (run.Result, error) { return refusal, nil })
	return w.record(ctx, s.Return(refusal, took))
}

func (w *worker) find(ctx context.Context, s snapshot, target run.Target) (tools.Tool, error) {
	switch c := target.(type) {
	case run.BuiltInTool:
		return w.builtIn(s, string(c))[0], nil
	case run.ConnectorTool:
		offer, err := w.freshOffer(ctx, c.Name)
		if err != nil {
			return tools.Tool{}, err
		}
		return tools.OfConnector(w.Connectors, c, offer)
	case run.HumanStep:
		approver, err := w.Commands.Approver(ctx, c.Gate.Approver, s.Workspace)
		c.Gate.Approver = cmp.Or(approver.Person, c.Gate.Approver)
		return tools.Fixed(c.FixedResult), cmp.Or(err, c.Check(approver))
	default:
		return tools.Fixed(target.(run.FixedResult)), nil
	}
}

// offer returns the definitions of a set of tools.
func (w *worker) offer(ctx context.Context, s snapshot, set run.Toolset) ([]tool.Definition, error) {
	granted, err := tools.Offered(ctx, w.Commands, set.Connectors)
	return slices.Concat(set.Declared, tools.Definitions(w.builtIn(s, set.BuiltIn...)), granted), err
}

// freshOffer asks the server what the tool is now, since a policy holds only for the definition that an admin saw.
func (w *worker) freshOffer(ctx context.Context, name string) (tool.Offer, error) {
	offer, err := w.storedOffer(ctx, name)
	if err != nil || offer.Ruling.Policy == tool.Deny {
		return offer, err
	}
	listed, err := w.Connectors.Tools(ctx, offer.Address)
	if err != nil {
		return offer, run.Refusal(run.ToolFailed, "The connector %s cannot be reached, so the call was not made: %v", offer.Address.Name, err)
	}
	if _, err := w.Commands.RecordTools(context.WithoutCancel(ctx), w.asDocket(), offer.Address, listed); err != nil {
		return offer, err
	}
	return w.storedOffer(ctx, name)
}

func (w *worker) storedOffer(ctx context.Context, name string) (tool.Offer, error) {
	offers, err := w.Commands.Offers(context.WithoutCancel(ctx), name)
	if err != nil || len(offers) == 0 {
		return tool.Offer{}, cmp.Or(err, run.Refusal(run.ToolFailed, "No connector offers %s any longer.", name))
	}
	return offers[0], nil
}
