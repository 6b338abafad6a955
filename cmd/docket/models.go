package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"time"

	"docket/domain/roster"
	"docket/workers/model"
	"docket/workers/model/anthropic"
	"docket/workers/model/openai"
	"docket/workers/runs"
)

type modelSettings struct {
	Provider        string       `json:"provider"` // openai, the default, or anthropic
	API             openai.API   `json:"api"`
	URL             string       `json:"url"`
	Model           string       `json:"model"`
	Key             string       `json:"key"` // the name of a DOCKET_SECRET_* variable
	ContextTokens   int          `json:"context_tokens"`
	MaxOutputTokens int          `json:"max_output_tokens"`
	ReasoningEffort model.Effort `json:"reasoning_effort"`
}

// fromEnvironment names the model that DOCKET_MODEL_URL sets.
const fromEnvironment = "default"

// silence is how long a model or a remote coworker may send nothing, or zero for the default.
func (a agents) silence() time.Duration { return time.Duration(a.Runs.SilenceSeconds) * time.Second }

// models returns the file's models and the environment's, by name.
func (a agents) models() (map[string]runs.Model, error) {
	models := map[string]runs.Model{}
	for name, m := range a.Models {
		key, err := secretIn("models."+name+".key", m.Key, "key")
		if err != nil {
			return nil, err
		}
		if models[name], err = m.open(key, a.silence()); err != nil {
			return nil, fmt.Errorf("models.%s: %w", name, err)
		}
	}
	if m := (modelSettings{URL: os.Getenv("DOCKET_MODEL_URL"), Model: os.Getenv("DOCKET_MODEL")}); m != (modelSettings{}) {
		var err error
		if models[fromEnvironment], err = m.open(os.Getenv("DOCKET_MODEL_KEY"), a.silence()); err != nil {
			return nil, fmt.Errorf("DOCKET_MODEL_URL and DOCKET_MODEL: %w", err)
		}
	}
	return models, nil
}

// tiers gives every tier a model, or none any. A tier that is not set takes mid's,
// and mid takes the environment's, or the only one that there is.
func (a agents) tiers() (map[roster.Tier]runs.Model, error) {
	models, err := a.models()
	if err != nil {
		return nil, err
	}
	for tier := range a.Tiers {
		if !slices.Contains(roster.Tiers, tier) {
			return nil, fmt.Errorf("tiers.%s is not a tier; use cheap, mid or powerful", tier)
		}
	}
	if len(models)+len(a.Tiers) == 0 {
		return nil, nil
	}
	usual := cmp.Or(a.Tiers[roster.Mid], fromEnvironment)
	if names := slices.Collect(maps.Keys(models)); len(names) == 1 {
		usual = cmp.Or(a.Tiers[roster.Mid], names[0])
	}
	tiers := map[roster.Tier]runs.Model{}
	for _, tier := range []roster.Tier{roster.Mid, roster.Cheap, roster.Powerful} {
		var known bool
		if tiers[tier], known = models[cmp.Or(a.Tiers[tier], usual)]; !known {
			return nil, fmt.Errorf("tiers.%s must name one of the models", tier)
		}
	}
	return tiers, nil
}

func (m modelSettings) open(key string, silence time.Duration) (opened runs.Model, err error) {
	opened = runs.Model{Name: m.Model, Provider: cmp.Or(m.Provider, "openai"), Window: cmp.Or(m.ContextTokens, runs.DefaultWindow)}
	settings := model.Settings{URL: m.URL, Model: m.Model, Key: key, Window: opened.Window, MaxOutput: m.MaxOutputTokens, Effort: m.ReasoningEffort, Silence: silence}
	u, err := url.Parse(m.URL)
	switch {
	case m.Model == "":
		return opened, errors.New("the model's name is missing")
	case m.ContextTokens < 0 || m.MaxOutputTokens < 0:
		return opened, errors.New("a count of tokens cannot be negative")
	case (m.URL != "" || m.Provider != "anthropic") && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return opened, errors.New("the URL must look like http://127.0.0.1:11434/v1")
	case m.ReasoningEffort != "" && !slices.Contains(model.Efforts, m.ReasoningEffort):
		return opened, fmt.Errorf("reasoning_effort must be one of %v", model.Efforts)
	case m.API != "" && (m.Provider == "anthropic" || m.API != openai.ChatCompletions && m.API != openai.Responses):
		return opened, errors.New("api must be chat_completions or responses, and is only for the provider openai")
	case m.Provider == "anthropic":
		opened.Model = anthropic.New(settings)
	case m.Provider == "" || m.Provider == "openai":
		opened.Model = openai.New(settings, cmp.Or(m.API, openai.DefaultAPI(m.URL)))
	default:
		return opened, errors.New("provider must be openai or anthropic")
	}
	return opened, nil
}
