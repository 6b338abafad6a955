package tools

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/workers/connector"
)

// Offered returns the connectors' tools that a coworker was granted, less those that are forbidden.
func Offered(ctx context.Context, svc *commands.Service, granted []string) (tools []tool.Definition, _ error) {
	offers, err := svc.Offers(ctx, granted...)
	for _, offer := range offers {
		if offer.Ruling.Policy != tool.Deny {
			tools = append(tools, offer.Definition)
		}
	}
	return tools, err
}

// OfConnector returns a connector's tool as it is offered, under a run's terms.
func OfConnector(connectors *connector.Pool, terms run.ConnectorTool, offer tool.Offer) (Tool, error) {
	definition, err := terms.Definition(offer)
	return Tool{definition, func(args jsontext.Value) (Call, error) {
		gate, err := terms.Gate(offer, args)
		return Call{gate, func(ctx context.Context, _ string) (run.Result, error) {
			result, err := callConnector(ctx, connectors, offer, args)
			return terms.Check(result), err
		}}, err
	}}, err
}

func callConnector(ctx context.Context, connectors *connector.Pool, offer tool.Offer, args jsontext.Value) (run.Result, error) {
	_, own := tool.ConnectorOf(offer.Name)
	result, err := connectors.Call(ctx, offer.Address, own, args)
	switch {
	case errors.Is(err, connector.ErrOutcomeUnknown):
		return run.Result{}, err
	case err != nil:
		return run.Refused(run.ToolFailed, "%v", err), nil
	case result.Failed && result.Structured == nil:
		return run.Refused(run.ToolFailed, "%s", result.Text), nil
	case result.Failed:
		return run.Refused(run.ToolFailed, "%s", whole(result).Content), nil
	case offer.Result != nil:
		if err := tool.Conforms(result.Structured, offer.Result); err != nil {
			return run.Refused(run.InvalidResult, "The tool ran, but its result does not match its own schema: %v", err), nil
		}
	}
	return whole(result), nil
}

// whole passes on all that a tool gave, and nothing twice.
func whole(r tool.Result) run.Result {
	switch {
	case r.Structured == nil, string(r.Structured) == "{}" && r.Text != "":
		return run.Answered(r.Text)
	case r.TextAdds():
		return run.AnsweredWith(r.Text, r.Structured)
	}
	return run.Answered(string(r.Structured))
}
