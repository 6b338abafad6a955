// Package adapter turns a lane into a run of one agent program, and what that run printed into a final message.
package adapter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"docket/domain/lane"
	"docket/domain/roster"
	"docket/host/sandbox"
)

// An Adapter sees to the eleven concerns for one program. A host calls the first four and Collect, which use the rest.
// It keeps nothing between calls, so lanes may share it.
type Adapter interface {
	// Capabilities probes the program. The host adds its own id, the time, and whether it has tmux.
	Capabilities(ctx context.Context) (lane.Manifest, error)
	// Bootstrap installs the package and the command surface in the work folder. It replaces no file.
	Bootstrap(work string) error
	// Preflight says why an attempt must not start.
	Preflight(ctx context.Context, l Launch) error
	// Dispatch prepares an attempt, or refuses a permission that it cannot enforce. It writes only in l.Scratch.
	Dispatch(l Launch) (Process, error)
	// Wrapper joins the parts of a run into a process that sees only what it was given.
	Wrapper(l Launch, parts ...Part) (Process, error)
	Dialect
}

// A Dialect is the concerns that each program puts in its own way.
type Dialect interface {
	// Collect finds the agent's final message, or the failure that it reported.
	Collect(l Launch, stdout []byte) (finalMessage string, err error)
	// CommandSurface returns the commands with which a person starts and reads jobs from inside the program.
	CommandSurface() []lane.File
	// Package returns the files that teach the program what a job is. Paths are relative to the work folder.
	Package() []lane.File
	// PermissionDecision holds the agent to the lane's permission, which must be one that the manifest lists.
	PermissionDecision(l Launch) Part
	// ModelParams selects the model of the lane's tier.
	ModelParams(l Launch) Part
	// Memory gives the agent the job's receipts and notes.
	Memory(l Launch) Part
}

// A Launch is one attempt at a lane on this machine. Its paths are absolute.
type Launch struct {
	lane.Assignment
	Work    string // the work folder
	Bus     string // .guild/runs/JOB in it
	Scratch string // a private folder for this attempt, outside the work folder
	Self    string // the docket binary
	Sandbox lane.Sandbox
}

// A Process is what to run, once the sandbox has confined it.
type Process = sandbox.Command

// A Part is what one concern adds to a run.
type Part struct {
	// Command replaces the configured program.
	Command []string
	Args    []string
	// Env is set over the operator's. JSON objects under one name are merged.
	Env map[string]string
	// Files are written in the scratch folder.
	Files []lane.File
	// Prompt goes before the lane's instructions.
	Prompt string
	// Homes are what the program needs of its user's settings.
	Homes []sandbox.Home
}

// New returns the adapter of the settings' kind.
func New(s Settings) (Adapter, error) {
	var p program
	switch common := (defaults{s}); s.Kind {
	case lane.Claude:
		p = claude{common}
	case lane.Codex:
		p = codex{common}
	case lane.OpenCode:
		p = opencode{common}
	case lane.Command:
		p = command{common}
	default:
		return nil, fmt.Errorf("there is no adapter of the kind %q; use claude, codex, opencode or command", s.Kind)
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	if len(s.Command) == 0 {
		s.Command = []string{string(s.Kind)}
	}
	return lifecycle{p, s}, nil
}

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
