package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"docket/domain/fault"
	"docket/domain/llm"
	"docket/domain/roster"
	"docket/workers/model"
	"docket/workers/model/anthropic"
	"docket/workers/model/openai"
)

// modelSettings are llm.Settings as the configuration file spells them.
type modelSettings struct {
	Provider        llm.Provider `json:"provider"`
	API             llm.API      `json:"api"`
	URL             string       `json:"url"`
	Model           string       `json:"model"`
	Secret          string       `json:"key"`
	ContextTokens   int          `json:"context_tokens"`
	MaxOutputTokens int          `json:"max_output_tokens"`
	ReasoningEffort llm.Effort   `json:"reasoning_effort"`
}

// fromEnvironment names the model that DOCKET_MODEL_URL sets.
const fromEnvironment = "default"

// silence is how long a model or a remote coworker may send nothing, or zero for the default.
func (a agents) silence() time.Duration { return time.Duration(a.Runs.SilenceSeconds) * time.Second }

// lineup returns the file's models and the environment's. If mid is not set, it takes the environment's, or the only one that there is.
func (a agents) lineup() (llm.Lineup, error) {
	models := map[string]llm.Model{}
	for name, m := range a.Models {
		models[name] = llm.Model{Name: name, Source: llm.FromFile, Settings: llm.Settings(m)}
	}
	if s := (llm.Settings{URL: os.Getenv("DOCKET_MODEL_URL"), Model: os.Getenv("DOCKET_MODEL")}); s != (llm.Settings{}) {
		models[fromEnvironment] = llm.Model{Name: fromEnvironment, Source: llm.FromEnvironment, Settings: s}
	}
	l := llm.Lineup{Tiers: map[roster.Tier]string{}}
	for _, name := range slices.Sorted(maps.Keys(models)) {
		if err := checkModel(models[name]); err != nil {
			return l, err
		}
		l.Models = append(l.Models, models[name])
	}
	for tier, name := range a.Tiers {
		if l.Tiers[tier] = name; !slices.Contains(roster.Tiers, tier) {
			return l, fmt.Errorf("tiers.%s is not a tier; use cheap, mid or powerful", tier)
		}
	}
	if len(models) > 1 {
		l.Tiers[roster.Mid] = cmp.Or(l.Tiers[roster.Mid], fromEnvironment)
	}
	for _, tier := range []roster.Tier{roster.Mid, roster.Cheap, roster.Powerful} {
		if _, known := l.For(tier); !known && len(models)+len(a.Tiers) > 0 {
			return l, fmt.Errorf("tiers.%s must name one of the models", tier)
		}
	}
	return l, nil
}

func checkModel(m llm.Model) error {
	var c fault.Check
	m.Check(&c)
	invalid, found := errors.AsType[*fault.Error](c.Err())
	if !found {
		return nil
	}
	first := invalid.Fields[0]
	if m.Source == llm.FromEnvironment {
		return fmt.Errorf("DOCKET_MODEL_URL and DOCKET_MODEL: the %s %s", first.Field, first.Message)
	}
	return fmt.Errorf("models.%s: %s %s", m.Name, first.Field, first.Message)
}

// connectModel is here because the providers' SDKs are slow to build, and so are linked nowhere else.
func connectModel(s llm.Settings, at model.Settings) model.Model {
	if s.Provider == llm.Anthropic {
		return anthropic.New(at)
	}
	return openai.New(at, cmp.Or(s.API, openai.DefaultAPI(s.URL)))
}
