package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/workers/connector"
	"docket/workers/guard"
	"docket/workers/model"
	"docket/workers/model/anthropic"
	"docket/workers/model/openai"
	"docket/workers/runner"
)

// agents is the part of the configuration file that has no flags.
type agents struct {
	Models     map[string]modelSettings `json:"models"`
	Tiers      map[roster.Tier]string   `json:"tiers"`
	Connectors map[string]program       `json:"connectors"`
	Runs       runSettings              `json:"runs"`
	Hosts      hostSettings             `json:"hosts"`
}

type modelSettings struct {
	Provider        string `json:"provider"` // openai, the default, or anthropic
	URL             string `json:"url"`
	Model           string `json:"model"`
	Key             string `json:"key"` // the name of a DOCKET_SECRET_* variable
	ContextTokens   int    `json:"context_tokens"`
	MaxOutputTokens int    `json:"max_output_tokens"`
}

type program struct {
	Command []string          `json:"command"`
	Env     map[string]string `json:"env"`
}

// runSettings are each a default when zero.
type runSettings struct {
	MaxSteps        int `json:"max_steps"`
	MaxTokens       int `json:"max_tokens"`
	MaxSeconds      int `json:"max_seconds"`
	ApprovalSeconds int `json:"approval_seconds"`
	LeaseSeconds    int `json:"lease_seconds"`
	Concurrency     int `json:"concurrency"`
}

// hostSettings are each a default when zero.
type hostSettings struct {
	LeaseSeconds   int `json:"lease_seconds"`
	SilenceSeconds int `json:"silence_seconds"`
}

func (h hostSettings) terms(approvalLife time.Duration) lane.Terms {
	return lane.Terms{
		Lease:        time.Duration(cmp.Or(h.LeaseSeconds, defaultLaneLeaseSeconds)) * time.Second,
		Silence:      time.Duration(cmp.Or(h.SilenceSeconds, defaultSilenceSeconds)) * time.Second,
		ApprovalLife: approvalLife,
	}
}

const (
	defaultLaneLeaseSeconds = 60
	defaultSilenceSeconds   = 180
	defaultApprovalSeconds  = 7 * 24 * 60 * 60
	defaultLeaseSeconds     = 12
	defaultConcurrency      = 32
	maxRunSetting           = 1_000_000_000
)

// prepareWork checks the settings for runs, and returns as much of the workers' configuration as follows from them.
func (s *settings) prepareWork() (c runner.Config, err error) {
	r := s.Runs
	if all := []int{r.MaxSteps, r.MaxTokens, r.MaxSeconds, r.ApprovalSeconds, r.LeaseSeconds, r.Concurrency, s.Hosts.LeaseSeconds, s.Hosts.SilenceSeconds}; slices.Min(all) < 0 || slices.Max(all) > maxRunSetting {
		return c, fmt.Errorf("each setting under runs and hosts must be from 1 to %d", maxRunSetting)
	}
	addresses, err := guard.New(s.AllowHosts)
	if err != nil {
		return c, fmt.Errorf("--allow-host: %w", err)
	}
	programs := map[string]connector.Program{}
	for name, p := range s.Connectors {
		if len(p.Command) == 0 || !tool.IsConnectorName(name) {
			return c, fmt.Errorf("connectors.%s needs a name of letters, digits and hyphens, and a command: the program and its arguments, as a list", name)
		}
		programs[name] = connector.Program(p)
	}
	c = runner.Config{
		Limits: run.Limits{
			Steps: cmp.Or(r.MaxSteps, run.DefaultLimits.Steps), Tokens: cmp.Or(r.MaxTokens, run.DefaultLimits.Tokens),
			Seconds: cmp.Or(r.MaxSeconds, run.DefaultLimits.Seconds),
		},
		ApprovalLife: time.Duration(cmp.Or(r.ApprovalSeconds, defaultApprovalSeconds)) * time.Second,
		LeaseTerm:    time.Duration(cmp.Or(r.LeaseSeconds, defaultLeaseSeconds)) * time.Second,
		Concurrency:  cmp.Or(r.Concurrency, defaultConcurrency),
		Alone:        s.DB == "",
		Connectors:   connector.NewPool(addresses.Client(), programs),
		Models:       runner.Models{Remote: addresses.Client()},
	}
	c.Models.Tiers, err = s.tiers()
	return c, err
}

// secretIn returns the value of the variable that a setting names, if it names one.
func secretIn(setting, variable, what string) (string, error) {
	value := os.Getenv(variable)
	if variable != "" && !strings.HasPrefix(variable, tool.SecretPrefix) {
		return "", fmt.Errorf("%s must be the name of a %s* variable, and not the %s itself", setting, tool.SecretPrefix, what)
	} else if variable != "" && value == "" {
		return "", fmt.Errorf("%s names %s, which is not set", setting, variable)
	}
	return value, nil
}

// fromEnvironment names the model that DOCKET_MODEL_URL sets.
const fromEnvironment = "default"

// models returns the file's models and the environment's, by name.
func (a agents) models() (map[string]runner.Model, error) {
	models := map[string]runner.Model{}
	for name, m := range a.Models {
		key, err := secretIn("models."+name+".key", m.Key, "key")
		if err != nil {
			return nil, err
		}
		if models[name], err = m.open(key); err != nil {
			return nil, fmt.Errorf("models.%s: %w", name, err)
		}
	}
	if m := (modelSettings{URL: os.Getenv("DOCKET_MODEL_URL"), Model: os.Getenv("DOCKET_MODEL")}); m != (modelSettings{}) {
		var err error
		if models[fromEnvironment], err = m.open(os.Getenv("DOCKET_MODEL_KEY")); err != nil {
			return nil, fmt.Errorf("DOCKET_MODEL_URL and DOCKET_MODEL: %w", err)
		}
	}
	return models, nil
}

// tiers gives every tier a model, or none any. A tier that is not set takes mid's,
// and mid takes the environment's, or the only one that there is.
func (a agents) tiers() (map[roster.Tier]runner.Model, error) {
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
	tiers := map[roster.Tier]runner.Model{}
	for _, tier := range []roster.Tier{roster.Mid, roster.Cheap, roster.Powerful} {
		var known bool
		if tiers[tier], known = models[cmp.Or(a.Tiers[tier], usual)]; !known {
			return nil, fmt.Errorf("tiers.%s must name one of the models", tier)
		}
	}
	return tiers, nil
}

func (m modelSettings) open(key string) (opened runner.Model, err error) {
	opened = runner.Model{Name: m.Model, Provider: cmp.Or(m.Provider, "openai"), Window: cmp.Or(m.ContextTokens, runner.DefaultWindow)}
	settings := model.Settings{URL: m.URL, Model: m.Model, Key: key, MaxOutput: m.MaxOutputTokens}
	u, err := url.Parse(m.URL)
	switch {
	case m.Model == "":
		return opened, errors.New("the model's name is missing")
	case m.ContextTokens < 0 || m.MaxOutputTokens < 0:
		return opened, errors.New("a count of tokens cannot be negative")
	case (m.URL != "" || m.Provider != "anthropic") && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return opened, errors.New("the URL must look like http://127.0.0.1:11434/v1")
	case m.Provider == "anthropic":
		opened.Model = anthropic.New(settings)
	case m.Provider == "" || m.Provider == "openai":
		opened.Model = openai.New(settings)
	default:
		return opened, errors.New("provider must be openai or anthropic")
	}
	return opened, nil
}
