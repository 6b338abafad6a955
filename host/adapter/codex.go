package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/lane"
	"docket/host/sandbox"
)

// codex is OpenAI's Codex. Its exec mode can neither put a question nor start as a declared agent.
type codex struct{ defaults }

func (codex) profile() profile {
	return profile{
		versioned: true, permissions: []lane.Permission{lane.Deny, lane.Allow},
		support:  lane.ToolSupport{Subagent: true, IndependentAgents: true, MCP: true},
		surfaces: map[lane.Concern]lane.Fidelity{lane.CommandSurface: lane.Bridged},
	}
}

// invoke distrusts the work folder, so that Codex skips any settings, hooks and MCP servers that are in it.
func (codex) invoke(l Launch) Part {
	var projects []string
	for _, folder := range lineage(l.Work) {
		projects = append(projects, encode(folder)+`={trust_level="untrusted"}`)
	}
	return Part{
		Args: []string{"exec", "--json", "--skip-git-repo-check", "--ephemeral", "--config=projects={" + strings.Join(projects, ",") + "}"},
		Homes: []sandbox.Home{
			{Folder: ".codex", Variable: "CODEX_HOME", Read: []string{"*.toml", "AGENTS*.md", "hooks*", "agents", "skills/[^.]*"}, SignIn: "auth.json"},
		},
	}
}

// lineage returns a folder and all above it, with links followed and not: wherever Codex may look for a project.
func lineage(folder string) (folders []string) {
	resolved, _ := filepath.EvalSymlinks(folder)
	for _, at := range []string{folder, cmp.Or(resolved, folder)} {
		for ; !slices.Contains(folders, at); at = filepath.Dir(at) {
			folders = append(folders, at)
		}
	}
	return folders
}

// PermissionDecision ignores rules, because a command that one of them allows runs outside the sandbox.
func (codex) PermissionDecision(l Launch) Part {
	args := []string{"--ignore-rules", `--config=approval_policy="never"`}
	mode := "workspace-write"
	if l.Permission != lane.Allow {
		mode, args = "read-only", append(args, "--config=features.apps=false", "--config=features.plugins=false")
	}
	if l.Sandbox == lane.Landlock || l.Sandbox == lane.SandboxExec {
		mode = "danger-full-access" // Codex's own sandbox cannot start inside the host's
	}
	return Part{Args: append(args, "--sandbox="+mode)}
}

// Memory relies on JSON's strings and lists being TOML's too.
func (codex) Memory(l Launch) Part {
	return Part{Args: []string{fmt.Sprintf("--config=mcp_servers.%s={command=%s,args=%s}", memoryServer, encode(l.Self), encode(memoryArgs(l)))}}
}

// CommandSurface is made of skills, since a project cannot give Codex commands.
func (codex) CommandSurface() []lane.File { return commandFiles(".agents/skills/%s/SKILL.md") }

func (codex) Package() []lane.File { return skillFile(".agents/skills") }

type codexEvent struct {
	Type string `json:"type"`
	Item struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

// Collect goes by how the turn ended, as Codex also reports errors from which it recovers.
func (codex) Collect(_ Launch, stdout []byte) (string, error) {
	var last string
	for _, e := range events[codexEvent](stdout) {
		switch {
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			last = e.Item.Text
		case e.Type == "turn.failed":
			return "", fmt.Errorf("codex failed: %s", e.Error.Message)
		case e.Type == "turn.completed":
			return said(last)
		}
	}
	return "", errors.New("codex did not finish its turn")
}
