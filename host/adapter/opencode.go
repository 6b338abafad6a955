package adapter

import (
	"cmp"
	"fmt"
	"strings"

	"docket/domain/lane"
	"docket/host/sandbox"
)

// opencode is OpenCode. Its run mode refuses every question without putting it.
type opencode struct{ defaults }

func (opencode) profile() profile {
	return profile{
		versioned: true, permissions: []lane.Permission{lane.Deny, lane.Allow},
		support: lane.ToolSupport{AgentTeam: true, Subagent: true, IndependentAgents: true, MCP: true},
	}
}

// opencodeAgent is the general agent. It is not one of OpenCode's, whose rules an operator may have widened.
const opencodeAgent = "docket"

func opencodeConfig(config object) map[string]string {
	return map[string]string{"OPENCODE_CONFIG_CONTENT": encode(config)}
}

// invoke gives a title, or OpenCode would ask a model for one.
func (opencode) invoke(l Launch) Part {
	return Part{
		Args: []string{"run", "--format=json", "--title=" + string(l.Task)},
		Env:  map[string]string{"OPENCODE_DISABLE_PROJECT_CONFIG": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"},
		Homes: []sandbox.Home{
			{Folder: ".config", Variable: "XDG_CONFIG_HOME", Read: []string{"opencode/[^.]*"}},
			{Folder: ".local/share", Variable: "XDG_DATA_HOME", SignIn: "opencode/auth.json"},
			{Folder: ".cache", Variable: "XDG_CACHE_HOME", Read: []string{"opencode/bin/*", "opencode/packages/*"}, Copy: []string{"opencode/models.json"}},
		},
	}
}

func (opencode) declare(l Launch) Part {
	agent := opencodeRules(l)
	agent["prompt"] = text("role", l)
	return Part{Env: opencodeConfig(object{"default_agent": agentName(l), "agent": object{agentName(l): agent}})}
}

// PermissionDecision starts a read-only lane outside the work folder: OpenCode runs the plugins of the folder that it
// starts in, even when told to skip the project's configuration.
func (opencode) PermissionDecision(l Launch) Part {
	part := Part{Env: opencodeConfig(object{"default_agent": opencodeAgent, "agent": object{opencodeAgent: opencodeRules(l)}})}
	if l.Permission != lane.Allow {
		part.Args, part.Env["PWD"], part.Prompt = []string{"--dir=" + l.Scratch}, l.Scratch, text("elsewhere", l)
	}
	return part
}

// opencodeRules are an agent's, which outrank all others. The last that matches wins, and "*" is encoded first.
func opencodeRules(l Launch) object {
	rules := object{"*": "deny", "read": "allow", "glob": "allow", "grep": "allow", memoryServer + "_*": "allow"}
	if l.Permission == lane.Allow {
		rules["edit"], rules["bash"], rules["todowrite"] = "allow", "allow", "allow"
	} else {
		rules["external_directory"] = object{l.Work + "/*": "allow"}
	}
	return object{"mode": "primary", "permission": rules}
}

func (opencode) Memory(l Launch) Part {
	server := object{"type": "local", "command": append([]string{l.Self}, memoryArgs(l)...)}
	return Part{Env: opencodeConfig(object{"mcp": object{memoryServer: server}})}
}

func (opencode) CommandSurface() []lane.File { return commandFiles(".opencode/commands/%s.md") }

func (opencode) Package() []lane.File { return skillFile(".opencode/skills") }

type opencodeEvent struct {
	Type string `json:"type"`
	Part struct {
		Text string `json:"text"`
	} `json:"part"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message string `json:"message"`
		} `json:"data"`
	} `json:"error"`
}

// Collect returns the text of the last step.
func (opencode) Collect(_ Launch, stdout []byte) (string, error) {
	var last []string
	for _, e := range events[opencodeEvent](stdout) {
		switch e.Type {
		case "step_start":
			last = nil
		case "text":
			last = append(last, e.Part.Text)
		case "error":
			return "", fmt.Errorf("opencode failed: %s", cmp.Or(e.Error.Data.Message, e.Error.Name))
		}
	}
	return said(strings.Join(last, "\n"))
}
