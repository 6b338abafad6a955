package commands

import (
	"cmp"
	"context"
	"strings"

	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/secret"
	"docket/domain/tool"
)

// AddConnector asks an MCP server for its tools, and records both. For a connector that exists, it records any change in its tools.
func (svc *Service) AddConnector(ctx context.Context, call Call, a tool.Address) (Answer, error) {
	if answer, retried, err := replayNamed[tool.Connector](ctx, svc, call, tool.Connectors); retried {
		return answer, err
	}
	// The server is asked before the stream is held, so that a slow one keeps no run waiting.
	t := on(tool.Connectors, a.Name)
	if _, err := inspect(ctx, svc, t, func(c *tool.Connector) (bool, error) { return true, c.MayAdd(call.By, a) }); err != nil {
		return Answer{}, err
	}
	listed, err := svc.toolsAt(ctx, a)
	if err != nil {
		return Answer{}, err
	}
	// It inherits no grant from whatever had its name before, unless it is a program that is coming back.
	replaced := a.Name
	if a.URL == "" {
		replaced = ""
	}
	if err := svc.revokeLapsed(ctx, call, replaced); err != nil {
		return Answer{}, err
	}
	return execute(ctx, svc, call, t, func(c *tool.Connector) (outcome, error) {
		return outcome{events: c.Connect(a, listed)}.unless(c.MayAdd(call.By, a))
	})
}

// toolsAt tries an address that someone has just given.
func (svc *Service) toolsAt(ctx context.Context, a tool.Address) ([]tool.Definition, error) {
	if err := svc.Secrets.Check(ctx, "secret", a.Secret, secret.Destination(a.URL)); err != nil {
		return nil, err
	}
	listed, err := svc.Tools(ctx, a)
	if err != nil {
		return nil, fault.InField("url", "cannot be used: %.400s", strings.ToValidUTF8(err.Error(), "?"))
	}
	return listed, nil
}

// EditConnector moves a connector to another address or secret, once the server there has listed its tools.
func (svc *Service) EditConnector(ctx context.Context, call Call, name string, edit tool.AddressEdit) (Answer, error) {
	t := on(tool.Connectors, name)
	var listed []tool.Definition
	tried, failure := inspect(ctx, svc, t, func(c *tool.Connector) (tool.Address, error) { return c.Edited(call.By, edit) })
	if failure == nil {
		listed, failure = svc.toolsAt(ctx, tried)
	}
	// A failure is given from within the loop, so that a retry of an edit that was made still gets its first answer.
	return execute(ctx, svc, call, t, func(c *tool.Connector) (outcome, error) {
		a, err := c.Edited(call.By, edit)
		if err = cmp.Or(err, failure); err != nil {
			return outcome{}, err
		} else if a != tried {
			return outcome{}, fault.New(fault.Conflict, "connector_changed", "Someone else changed this connector meanwhile. Read it again, then retry.")
		}
		return outcome{events: c.Connect(a, listed)}, nil
	})
}

// RecordTools notes what a connector's server has just listed.
func (svc *Service) RecordTools(ctx context.Context, call Call, a tool.Address, listed []tool.Definition) (Answer, error) {
	return execute(ctx, svc, call, on(tool.Connectors, a.Name), func(c *tool.Connector) (outcome, error) {
		if !c.Active || c.Address != a {
			return outcome{}, fault.NotFound("connector")
		}
		return outcome{events: c.Connect(a, listed)}, nil
	})
}

// RefreshConnector asks a connector's server for its tools again.
func (svc *Service) RefreshConnector(ctx context.Context, call Call, name string) (Answer, error) {
	a, err := inspect(ctx, svc, on(tool.Connectors, name), func(c *tool.Connector) (tool.Address, error) { return c.Address, c.ManageableBy(call.By) })
	if err != nil {
		return Answer{}, err
	}
	listed, err := svc.Tools(ctx, a)
	if err != nil {
		return Answer{}, fault.New(fault.Conflict, "connector_unreachable", "The connector's server did not list its tools: %.400v.", err)
	}
	return svc.RecordTools(ctx, call, a, listed)
}

// RemoveConnector forgets a connector, and revokes the grants of its tools.
func (svc *Service) RemoveConnector(ctx context.Context, call Call, name string) (Answer, error) {
	answer, err := execute(ctx, svc, call, on(tool.Connectors, name), func(c *tool.Connector) (outcome, error) { return decided(c.Remove(call.By)) })
	if err != nil {
		return answer, err
	}
	return answer, svc.RevokeLapsedGrants(ctx, call)
}

// RevokeLapsedGrants revokes every grant that has outlived its connector. It is harmless to repeat.
func (svc *Service) RevokeLapsedGrants(ctx context.Context, call Call) error {
	return svc.revokeLapsed(ctx, call, "")
}

func (svc *Service) revokeLapsed(ctx context.Context, call Call, replaced string) error {
	lapsed, err := svc.directory.LapsedGrants(ctx, replaced)
	for id, grants := range lapsed {
		_, failure := execute(ctx, svc, Call{By: call.By, Correlation: call.Correlation}.despiteArchiving(), on(roster.Bots, id), func(b *roster.Bot) (outcome, error) {
			return outcome{events: b.Lose(grants)}, nil
		})
		err = cmp.Or(err, failure)
	}
	return err
}

// SetPolicy says what must happen before one of a connector's tools is called.
func (svc *Service) SetPolicy(ctx context.Context, call Call, name string, r tool.Ruling) (Answer, error) {
	connector, _ := tool.ConnectorOf(name)
	return execute(ctx, svc, call, on(tool.Connectors, connector), func(c *tool.Connector) (outcome, error) {
		events, err := c.Rule(call.By, name, r)
		return outcome{events: events, id: name}, err
	})
}

// Offers returns those of some tools that a connector offers.
func (svc *Service) Offers(ctx context.Context, names ...string) (offers []tool.Offer, err error) {
	var connectors []string
	wanted := map[string][]string{}
	for _, name := range names {
		connector, _ := tool.ConnectorOf(name)
		if wanted[connector] = append(wanted[connector], name); len(wanted[connector]) == 1 {
			connectors = append(connectors, connector)
		}
	}
	for _, connector := range connectors {
		offers, err = inspect(ctx, svc, on(tool.Connectors, connector), func(c *tool.Connector) ([]tool.Offer, error) {
			for _, name := range wanted[connector] {
				if offer, offered := c.Offer(name); offered {
					offers = append(offers, offer)
				}
			}
			return offers, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return offers, nil
}
