package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"docket/commands/secrets"
	"docket/domain/lane"
	"docket/domain/llm"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/workers/connector"
	"docket/workers/guard"
	"docket/workers/runs"
)

// agents is the part of the configuration file that has no flags.
type agents struct {
	Models     map[string]modelSettings     `json:"models"`
	Tiers      map[roster.Tier]string       `json:"tiers"`
	Connectors map[string]connector.Program `json:"connectors"`
	Runs       runSettings                  `json:"runs"`
	Hosts      hostSettings                 `json:"hosts"`
}

// runSettings are each a default when zero.
type runSettings struct {
	MaxSteps        int `json:"max_steps"`
	MaxTokens       int `json:"max_tokens"`
	MaxSeconds      int `json:"max_seconds"`
	SilenceSeconds  int `json:"silence_seconds"`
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

// prepared is as much of the workers' configuration as follows from the settings.
type prepared struct {
	runs.Config
	configured llm.Lineup
	// modelGuard checks the addresses of admins' models.
	modelGuard *guard.Guard
}

// useSecrets must come before any call.
func (p prepared) useSecrets(r *secrets.Resolver) { p.Connectors.Secrets, p.Models.Secrets = r, r }

// prepareWork checks the settings for runs.
func (s *settings) prepareWork() (c prepared, err error) {
	r := s.Runs
	if all := []int{r.MaxSteps, r.MaxTokens, r.MaxSeconds, r.SilenceSeconds, r.ApprovalSeconds, r.LeaseSeconds, r.Concurrency, s.Hosts.LeaseSeconds, s.Hosts.SilenceSeconds}; slices.Min(all) < 0 || slices.Max(all) > maxRunSetting {
		return c, fmt.Errorf("each setting under runs and hosts must be from 1 to %d", maxRunSetting)
	}
	addresses, err := guard.New(s.AllowHosts)
	if err != nil {
		return c, err
	}
	for name, p := range s.Connectors {
		if len(p.Command) == 0 || !tool.IsConnectorName(name) {
			return c, fmt.Errorf("connectors.%s needs a name of letters, digits and hyphens, and a command: the program and its arguments, as a list", name)
		}
	}
	c.modelGuard = addresses.WithLoopback()
	c.Config = runs.Config{
		Limits: run.Limits{
			Steps: cmp.Or(r.MaxSteps, run.DefaultLimits.Steps), Tokens: cmp.Or(r.MaxTokens, run.DefaultLimits.Tokens),
			Seconds: cmp.Or(r.MaxSeconds, run.DefaultLimits.Seconds),
		},
		ApprovalLife: time.Duration(cmp.Or(r.ApprovalSeconds, defaultApprovalSeconds)) * time.Second,
		LeaseTerm:    time.Duration(cmp.Or(r.LeaseSeconds, defaultLeaseSeconds)) * time.Second,
		Concurrency:  cmp.Or(r.Concurrency, defaultConcurrency),
		Alone:        s.DB == "",
		Connectors:   connector.NewPool(addresses.Client(), s.Connectors),
		Models:       &runs.Models{Connect: connectModel, Remote: addresses.Client(), Guarded: c.modelGuard.Client().Transport, Silence: s.silence()},
	}
	c.Connectors.Silence = cmp.Or(s.silence(), connector.DefaultSilence)
	c.configured, err = s.lineup()
	return c, err
}
