package runs

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/workers/connector"
)

type toolPreview struct {
	Bot         roster.BotID   `json:"bot_id"`
	Tool        string         `json:"tool"`
	Description string         `json:"description"`
	Arguments   jsontext.Value `json:"arguments"`
	Digest      string         `json:"tool_digest"`
	// Connector ties an approval to one server, without showing an address that only admins may see.
	Connector string `json:"connector_digest"`
}

// freshOffer asks the server what the tool is now, since a policy holds only for the definition that an admin saw.
func (w *worker) freshOffer(ctx context.Context, name string) (offer tool.Offer, err error) {
	lookUp := func() error {
		offers, err := w.Commands.Offers(context.WithoutCancel(ctx), name)
		if err == nil && len(offers) == 0 {
			return refusal(run.ToolFailed, "No connector offers %s any longer.", name)
		} else if err == nil {
			offer = offers[0]
		}
		return err
	}
	if err := lookUp(); err != nil || offer.Ruling.Policy == tool.Deny {
		return offer, err
	}
	listed, err := w.Connectors.Tools(ctx, offer.Address)
	if err != nil {
		return offer, refusal(run.ToolFailed, "The connector %s cannot be reached, so the call was not made: %v", offer.Address.Name, err)
	}
	if _, err := w.Commands.RecordTools(context.WithoutCancel(ctx), w.asDocket(), offer.Address, listed); err != nil {
		return offer, err
	}
	err = lookUp()
	return offer, err
}

func (w *worker) callConnector(ctx context.Context, offer tool.Offer, args jsontext.Value) (run.Result, error) {
	_, own := tool.ConnectorOf(offer.Name)
	result, err := w.Connectors.Call(ctx, offer.Address, own, args)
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
