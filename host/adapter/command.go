package adapter

import (
	"path/filepath"

	"docket/domain/lane"
)

// command is any program that reads a prompt on stdin and prints its answer. What it can do is the operator's word.
type command struct{ defaults }

func (c command) profile() profile {
	p := profile{surfaces: map[lane.Concern]lane.Fidelity{
		lane.Capabilities: lane.Emulated, lane.Dispatch: lane.Wrapped, lane.CommandSurface: lane.Emulated, lane.Package: lane.Emulated,
		lane.Permissions: lane.Bridged, lane.ModelParams: lane.Bridged, lane.Memory: lane.Emulated,
	}}
	if c.settings.Support != nil {
		p.support = *c.settings.Support
	}
	if len(c.settings.ReadOnlyCommand) > 0 {
		p.permissions = append(p.permissions, lane.Deny)
	}
	if c.settings.Asks {
		p.permissions = append(p.permissions, lane.Ask)
	}
	if p.permissions == nil {
		p.surfaces[lane.Permissions] = lane.Lost
	}
	p.permissions = append(p.permissions, lane.Allow)
	return p
}

func (command) invoke(l Launch) Part {
	const file = "assignment.json"
	return Part{
		Files: []lane.File{{Path: file, Content: encode(l.Assignment)}},
		Env: map[string]string{
			"DOCKET_ASSIGNMENT": filepath.Join(l.Scratch, file), "DOCKET_ROLE": string(l.Role),
			"DOCKET_SPECIALIST": string(l.Specialist), "DOCKET_SUBSTRATE": string(l.Substrate),
		},
	}
}

func (command) declare(l Launch) Part {
	const file = "agent.md"
	return Part{
		Files: []lane.File{{Path: file, Content: text("role", l)}},
		Env:   map[string]string{"DOCKET_AGENT": filepath.Join(l.Scratch, file)},
	}
}

func (c command) PermissionDecision(l Launch) Part {
	part := Part{Env: map[string]string{"DOCKET_PERMISSION": string(l.Permission)}}
	if l.Permission == lane.Deny {
		part.Command = c.settings.ReadOnlyCommand
	}
	return part
}

func (c command) ModelParams(l Launch) Part {
	return Part{Env: map[string]string{"DOCKET_TIER": string(l.Tier), "DOCKET_TIER_MODEL": c.settings.Models[l.Tier]}}
}
