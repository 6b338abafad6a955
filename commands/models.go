package commands

import (
	"context"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/llm"
	"docket/domain/roster"
	"docket/domain/secret"
)

var theModels = on(llm.Catalogs, llm.CatalogID)

// SetModel adds a model, or replaces the one with its name.
func (svc *Service) SetModel(ctx context.Context, call Call, name string, s llm.Settings) (Answer, error) {
	return execute(ctx, svc, call, theModels, func(c *llm.Catalog) (outcome, error) {
		events, err := c.Set(call.By, svc.Configured, name, s)
		if err != nil {
			return outcome{}, err
		} else if err := svc.MayCallModel(s.Address()); err != nil {
			return outcome{}, fault.InField("url", "cannot be used: %v", err)
		}
		return outcome{events: events, id: name}.unless(svc.Secrets.Check(ctx, "secret", s.Secret, secret.Destination(s.Address())))
	})
}

// RemoveModel forgets one that an admin added.
func (svc *Service) RemoveModel(ctx context.Context, call Call, name string) (Answer, error) {
	return execute(ctx, svc, call, theModels, func(c *llm.Catalog) (outcome, error) {
		events, err := c.Remove(call.By, svc.Configured, name)
		return outcome{events: events, id: name}, err
	})
}

// SetTier chooses the model that answers a tier.
func (svc *Service) SetTier(ctx context.Context, call Call, tier roster.Tier, choice llm.Choice) (Answer, error) {
	return execute(ctx, svc, call, theModels, func(c *llm.Catalog) (outcome, error) {
		events, err := c.Choose(call.By, svc.Configured, tier, choice)
		return outcome{events: events, id: string(tier)}, err
	})
}

// Lineup returns every model as it is now: this node's operator's, and admins'.
func (svc *Service) Lineup(ctx context.Context) (llm.Lineup, error) {
	return inspect(ctx, svc, theModels, func(c *llm.Catalog) (llm.Lineup, error) { return c.Over(svc.Configured), nil })
}

// HasModel reports whether there is any, and so one for each tier.
func (svc *Service) HasModel(ctx context.Context) (bool, error) {
	if len(svc.Configured.Models) > 0 {
		return true, nil
	}
	lineup, err := svc.Lineup(ctx)
	return len(lineup.Models) > 0, err
}

// A ListedModel is a model, and what it is used for.
type ListedModel struct {
	llm.Model
	Tiers []roster.Tier `json:"tiers" doc:"Those that it answers."`
}

// Models lists them, for admins.
func (svc *Service) Models(ctx context.Context, by access.Principal) (list []ListedModel, _ error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	lineup, err := svc.Lineup(ctx)
	for _, m := range lineup.Models {
		m.Settings = m.Shown()
		list = append(list, ListedModel{m, lineup.TiersOf(m.Name)})
	}
	return list, err
}

// Tiers says what answers each, for admins.
func (svc *Service) Tiers(ctx context.Context, by access.Principal) ([]llm.Assignment, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	return inspect(ctx, svc, theModels, func(c *llm.Catalog) ([]llm.Assignment, error) { return c.Assignments(svc.Configured), nil })
}

// A Trial says how a model did when it was asked for a tool call, and then given the result.
type Trial struct {
	OK     bool   `json:"ok"`
	Detail string `json:"detail" example:"qwen3 answered, with a tool call, in 1.2s"`
	Remedy string `json:"remedy,omitempty"`
}

// TryModel is for admins. It records nothing.
func (svc *Service) TryModel(ctx context.Context, by access.Principal, name string) (Trial, error) {
	if err := by.RequireAdmin(); err != nil {
		return Trial{}, err
	}
	lineup, err := svc.Lineup(ctx)
	if m, found := lineup.Model(name); found {
		return svc.Try(ctx, m), nil
	} else if err != nil {
		return Trial{}, err
	}
	return Trial{}, fault.NotFound("model")
}
