package llm

import (
	"cmp"
	"slices"

	"docket/domain/roster"
)

// A Source says who set a model.
type Source string

// The sources. The first two are the operator's.
const (
	FromFile        Source = "file"
	FromEnvironment Source = "environment"
	FromAdmin       Source = "admin"
)

// KeyVariable holds the API key of the model that the environment sets.
const KeyVariable = "DOCKET_MODEL_KEY"

// A Model is one that can be given to a tier.
type Model struct {
	Name   string `json:"name" example:"local"`
	Source Source `json:"source" enum:"admin,file,environment" doc:"Only an admin's can be changed through the API."`
	Settings
}

// A Lineup is some models, and the names of those that have been given to tiers.
type Lineup struct {
	Models []Model
	Tiers  map[roster.Tier]string
}

// Model finds one by its name.
func (l Lineup) Model(name string) (_ Model, found bool) {
	if i := slices.IndexFunc(l.Models, func(m Model) bool { return m.Name == name }); i >= 0 {
		return l.Models[i], true
	}
	return Model{}, false
}

// For returns the model that answers a tier. A tier that has been given none takes mid's, and mid takes the first that
// there is. So either every tier has a model, or there is none.
func (l Lineup) For(tier roster.Tier) (_ Model, found bool) {
	if len(l.Models) == 0 {
		return Model{}, false
	}
	return l.Model(cmp.Or(l.Tiers[tier], l.Tiers[roster.Mid], l.Models[0].Name))
}

// Names returns the name that each tier's model has at its own server.
func (l Lineup) Names() map[roster.Tier]string {
	names := map[roster.Tier]string{}
	for _, tier := range roster.Tiers {
		if m, found := l.For(tier); found {
			names[tier] = m.Model
		}
	}
	return names
}

// TiersOf returns the tiers that a model answers.
func (l Lineup) TiersOf(name string) []roster.Tier {
	return slices.DeleteFunc(slices.Clone(roster.Tiers), func(tier roster.Tier) bool {
		m, _ := l.For(tier)
		return m.Name != name
	})
}
