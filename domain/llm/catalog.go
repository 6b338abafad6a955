package llm

import (
	"maps"
	"regexp"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
	"docket/domain/roster"
)

// Catalogs is the category of the one stream that holds admins' models and their choices for tiers. Only admins see it.
var Catalogs = event.NewCategory("models", event.On(event.SettingsTopic),
	event.Of(ModelSet{Name: "local"}, func(e ModelSet) string { return "Set the model " + e.Name + " to " + prose.Short(e.Model) }),
	event.Of(ModelRemoved{Name: "local"}, func(e ModelRemoved) string { return "Removed the model " + e.Name }),
	event.Of(TierSet{Model: "local"}, func(e TierSet) string {
		if e.Model == "" {
			return "Put the " + string(e.Tier) + " tier back to its default"
		}
		return "Gave the " + string(e.Tier) + " tier the model " + prose.Short(e.Model)
	}),
)

// CatalogID is that stream's id.
const CatalogID = "all"

type (
	// ModelSet adds a model, or replaces the one of that name.
	ModelSet struct {
		Name string `json:"name"`
		Settings
	}
	// ModelRemoved forgets a model.
	ModelRemoved struct {
		Name string `json:"name"`
	}
	// TierSet chooses a tier's model or, with none, leaves it to the default.
	TierSet struct {
		Tier  roster.Tier `json:"tier" enum:"cheap,mid,powerful"`
		Model string      `json:"model,omitempty"`
	}
)

func (ModelSet) EventType() string     { return "models.set" }
func (ModelRemoved) EventType() string { return "models.removed" }
func (TierSet) EventType() string      { return "models.tier_set" }

// A Catalog is what admins have set. Its models are in the order in which they were added.
type Catalog struct{ own Lineup }

// Evolve implements event.State.
func (c *Catalog) Evolve(e event.Event, _ int64) {
	called := func(name string) func(Model) bool { return func(m Model) bool { return m.Name == name } }
	switch e := e.(type) {
	case ModelSet:
		m := Model{e.Name, FromAdmin, e.Settings}
		if i := slices.IndexFunc(c.own.Models, called(e.Name)); i >= 0 {
			c.own.Models[i] = m
		} else {
			c.own.Models = append(c.own.Models, m)
		}
	case ModelRemoved:
		c.own.Models = slices.DeleteFunc(c.own.Models, called(e.Name))
	case TierSet:
		if c.own.Tiers == nil {
			c.own.Tiers = map[roster.Tier]string{}
		}
		c.own.Tiers[e.Tier] = e.Model
	}
}

// Over adds the catalog to what the operator has configured. The operator's models come first, and keep their names.
// An admin's choice for a tier overrides the operator's, for as long as its model exists.
func (c *Catalog) Over(configured Lineup) Lineup {
	all := Lineup{Models: slices.Clone(configured.Models), Tiers: map[roster.Tier]string{}}
	maps.Copy(all.Tiers, configured.Tiers)
	for _, m := range c.own.Models {
		if _, taken := configured.Model(m.Name); !taken {
			all.Models = append(all.Models, m)
		}
	}
	for tier, name := range c.own.Tiers {
		if _, exists := all.Model(name); exists {
			all.Tiers[tier] = name
		}
	}
	return all
}

// An Assignment is how a tier stands.
type Assignment struct {
	Tier   roster.Tier `json:"tier" enum:"cheap,mid,powerful"`
	Model  string      `json:"model,omitempty" doc:"The name of the model that answers it. Absent while there is no model." example:"local"`
	Chosen bool        `json:"chosen" doc:"An admin chose that model. Otherwise it is the default."`
}

// Assignments describes every tier.
func (c *Catalog) Assignments(configured Lineup) (tiers []Assignment) {
	all := c.Over(configured)
	for _, tier := range roster.Tiers {
		m, found := all.For(tier)
		tiers = append(tiers, Assignment{tier, m.Name, found && m.Name == c.own.Tiers[tier]})
	}
	return tiers
}

const maxModels = 100

var (
	modelName     = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	errConfigured = fault.New(fault.Forbidden, "protected", "The operator has set the model of that name, and only they can change it. Add one under another name.")
)

// Set is for admins.
func (c *Catalog) Set(by access.Principal, configured Lineup, name string, s Settings) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	} else if _, taken := configured.Model(name); taken {
		return nil, errConfigured
	}
	var check fault.Check
	if !modelName.MatchString(name) {
		check.Fail("name", "must be from 1 to 64 letters, digits, dots, hyphens and underscores")
	}
	s.checkForLog(&check)
	switch before, exists := c.own.Model(name); {
	case check.Err() != nil:
		return nil, check.Err()
	case exists && before.Settings == s:
		return nil, nil
	case !exists && len(c.own.Models) >= maxModels:
		return nil, fault.New(fault.Conflict, "too_many", "There can be at most %d models. Remove one first.", maxModels)
	}
	return []event.Event{ModelSet{name, s}}, nil
}

// Remove is for admins. No tier that an admin has chosen a model for falls to another unawares.
func (c *Catalog) Remove(by access.Principal, configured Lineup, name string) ([]event.Event, error) {
	_, exists := c.own.Model(name)
	_, operators := configured.Model(name)
	switch err := by.RequireAdmin(); {
	case err != nil:
		return nil, err
	case !exists && operators:
		return nil, errConfigured
	case !exists:
		return nil, fault.NotFound("model")
	}
	for _, tier := range roster.Tiers {
		if c.own.Tiers[tier] == name {
			return nil, fault.New(fault.Conflict, "model_in_use", "This model was chosen for the %s tier. Give that tier another, or put it back to its default.", tier)
		}
	}
	return []event.Event{ModelRemoved{name}}, nil
}

// A Choice is an admin's, for one tier.
type Choice struct {
	Model string `json:"model,omitempty" doc:"A model's name. Leave it out for the default." example:"local"`
}

// Choose is for admins.
func (c *Catalog) Choose(by access.Principal, configured Lineup, tier roster.Tier, choice Choice) ([]event.Event, error) {
	_, exists := c.Over(configured).Model(choice.Model)
	var check fault.Check
	switch err := by.RequireAdmin(); {
	case err != nil:
		return nil, err
	case !fault.OneOf(&check, "tier", tier, roster.Tiers...):
		return nil, check.Err()
	case choice.Model != "" && !exists:
		return nil, fault.InField("model", "must be the name of one of the models")
	case c.own.Tiers[tier] == choice.Model:
		return nil, nil
	}
	return []event.Event{TierSet{tier, choice.Model}}, nil
}
