package adapter

import (
	_ "embed" // for claude-ask.sh
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/lane"
	"docket/host/sandbox"
)

// claude is Claude Code.
type claude struct{ defaults }

func (claude) profile() profile {
	return profile{
		versioned: true, permissions: lane.AllPermissions,
		support: lane.ToolSupport{AgentTeam: true, Subagent: true, IndependentAgents: true, MCP: true},
	}
}

// invoke reads no settings file and starts no MCP server but ours, as an earlier lane may have written either.
func (claude) invoke(Launch) Part {
	return Part{
		Args: []string{"--print", "--output-format=stream-json", "--verbose", "--no-session-persistence", "--restricted", "--strict-mcp-config"},
		Homes: []sandbox.Home{
			{Folder: ".claude", Variable: "CLAUDE_CONFIG_DIR", SignIn: ".credentials.json"},
			{Folder: ".", Variable: "CLAUDE_CONFIG_DIR", Copy: []string{".claude.json"}},
			{Folder: "Library/Keychains", Read: []string{"login.keychain-db"}},
		},
	}
}

func (claude) declare(l Launch) Part {
	agents := object{agentName(l): object{"description": "A specialist of a Docket job.", "prompt": text("role", l)}}
	return Part{Args: []string{"--agents=" + encode(agents), "--agent=" + agentName(l)}}
}

var (
	claudeReads   = []string{"Read", "Glob", "Grep"}
	claudeChanges = []string{"Edit", "Write", "NotebookEdit", "Bash"}
)

//go:embed texts/claude-ask.sh
var claudeAsk string

// PermissionDecision refuses whatever is not granted, so a hook that fails or times out lets nothing through.
func (claude) PermissionDecision(l Launch) Part {
	var part Part
	tools, granted, settings := claudeReads, []string{"mcp__" + memoryServer}, object{}
	switch l.Permission {
	case lane.Ask:
		const script = "ask.sh"
		part.Files = []lane.File{{Path: script, Content: claudeAsk}}
		part.Env = map[string]string{"DOCKET_ASK_HOOK": filepath.Join(l.Scratch, script)}
		hook := object{"type": "command", "command": `sh "$DOCKET_ASK_HOOK"`, "timeout": l.TimeoutSeconds}
		settings["hooks"] = object{"PreToolUse": []object{{"matcher": strings.Join(claudeChanges, "|"), "hooks": []object{hook}}}}
		tools = slices.Concat(tools, claudeChanges)
	case lane.Allow:
		tools, granted = slices.Concat(tools, claudeChanges), slices.Concat(granted, claudeChanges)
	default:
	}
	settings["permissions"] = object{"allow": granted}
	part.Args = []string{"--permission-mode=dontAsk", "--tools=" + strings.Join(tools, ","), "--settings=" + encode(settings)}
	return part
}

func (claude) Memory(l Launch) Part {
	servers := object{memoryServer: object{"command": l.Self, "args": memoryArgs(l)}}
	return Part{Args: []string{"--mcp-config=" + encode(object{"mcpServers": servers})}}
}

func (claude) CommandSurface() []lane.File { return commandFiles(".claude/commands/%s.md") }

func (claude) Package() []lane.File { return skillFile(".claude/skills") }

type claudeResult struct {
	Type string `json:"type"`
	// Failed is the only sign of some failures, whose subtype is still "success".
	Failed  bool   `json:"is_error"`
	Subtype string `json:"subtype"`
	Result  string `json:"result"`
}

func (claude) Collect(_ Launch, stdout []byte) (string, error) {
	for _, r := range slices.Backward(events[claudeResult](stdout)) {
		switch {
		case r.Type != "result":
		case r.Failed && r.Result == "":
			return "", fmt.Errorf("claude failed: %s", r.Subtype)
		case r.Failed:
			return "", fmt.Errorf("claude failed: %s", r.Result)
		default:
			return said(r.Result)
		}
	}
	return "", errors.New("claude printed no result")
}
