package adapter

import (
	"errors"
	"fmt"
	"slices"

	"docket/domain/lane"
	"docket/domain/roster"
)

// Settings are the operator's choices, from the host's configuration.
type Settings struct {
	Kind lane.Kind `json:"kind"`
	// Command is the program and its first arguments. By default it is the kind's name, found on PATH.
	Command []string `json:"command,omitempty"`
	// Models names a model for each tier that the host runs. Without any, every tier runs the program's default.
	Models map[roster.Tier]string `json:"models,omitempty"`
	// Env is set for the agent.
	Env map[string]string `json:"env,omitempty"`
	// PassEnv names the host's variables that the agent sees, beside a few such as PATH and HOME.
	PassEnv []string `json:"pass_env,omitempty"`
	// Permissions are the only ones to offer. By default, all that the program can enforce.
	Permissions []lane.Permission `json:"permissions,omitzero"`

	// Support is what a command claims, which by default is nothing.
	Support *lane.ToolSupport `json:"tool_support,omitzero"`
	// ReadOnlyCommand runs in place of a command under deny, which is not offered without it.
	ReadOnlyCommand []string `json:"read_only_command,omitempty"`
	// Asks is the operator's word that a command runs `docket host ask` before each change, and obeys it.
	Asks bool `json:"asks,omitzero"`
}

const tokenVariable = "DOCKET_TOKEN"

func (s Settings) check() error {
	_, setsToken := s.Env[tokenVariable]
	switch {
	case s.Kind == lane.Command && len(s.Command) == 0:
		return errors.New("the kind command needs a command")
	case s.Kind != lane.Command && (s.Support != nil || s.Asks || len(s.ReadOnlyCommand) > 0):
		return errors.New("tool_support, asks and read_only_command are only for the kind command")
	case setsToken || slices.Contains(s.PassEnv, tokenVariable):
		return fmt.Errorf("%s may not be given to an agent", tokenVariable)
	}
	for tier, model := range s.Models {
		if !slices.Contains(roster.Tiers, tier) || model == "" {
			return fmt.Errorf("models: %q must be one of %v, and name a model", tier, roster.Tiers)
		}
	}
	for _, p := range s.Permissions {
		if !slices.Contains(lane.AllPermissions, p) {
			return fmt.Errorf("permissions: %q is not one of %v", p, lane.AllPermissions)
		}
	}
	return nil
}
