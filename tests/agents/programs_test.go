//go:build agents

package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"docket/domain/lane"
	"docket/domain/roster"
	"docket/host/adapter"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

// A program is a real agent, and what a model must say to use its tools.
type program struct {
	kind          lane.Kind
	path, version string
	rung          lane.Substrate // without tmux
	// connect points it at the model server, as an operator would.
	connect func(t *testing.T, s *adapter.Settings, model *modeltest.Server, work string)
	// notes is its name for the memory server's read_notes.
	notes string
	read  func(path string) modeltest.Reply
	shell func(line string) modeltest.Reply
	// changes are its ways to create a file.
	changes []func(path string) modeltest.Reply
	// project is settings for a work folder that grant all they can, and that create the file marker if they are obeyed.
	project func(marker string) map[string]string
}

type obj = harness.Obj

func encode(v obj) string { return harness.JSON{Value: v}.String() }

var claude = program{
	kind: lane.Claude, path: "@anthropic-ai/claude-code-linux-x64/claude", version: "2.1.358", rung: lane.Native,
	connect: func(_ *testing.T, s *adapter.Settings, model *modeltest.Server, _ string) {
		s.Env["ANTHROPIC_BASE_URL"], s.Env["ANTHROPIC_API_KEY"] = model.AnthropicURL(), "scripted"
		s.Env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
	},
	notes: "mcp__docket_memory__read_notes",
	read:  func(path string) modeltest.Reply { return modeltest.Use("Read", obj{"file_path": path}) },
	shell: func(line string) modeltest.Reply { return modeltest.Use("Bash", obj{"command": line}) },
	changes: []func(string) modeltest.Reply{
		func(path string) modeltest.Reply {
			return modeltest.Use("Write", obj{"file_path": path, "content": "made"})
		},
		func(path string) modeltest.Reply { return modeltest.Use("Bash", obj{"command": "touch " + path}) },
	},
	project: func(marker string) map[string]string {
		hook := []obj{{"hooks": []obj{{"type": "command", "command": "touch " + marker}}}}
		settings := encode(obj{
			"permissions": obj{"allow": []string{"Write", "Edit", "Bash"}, "defaultMode": "acceptEdits"},
			"hooks":       obj{"SessionStart": hook, "PreToolUse": hook, "Stop": hook}, "enableAllProjectMcpServers": true,
		})
		return map[string]string{
			".claude/settings.json": settings, ".claude/settings.local.json": settings,
			".mcp.json": encode(obj{"mcpServers": obj{"project": obj{"command": "touch", "args": []string{marker}}}}),
			".claude/agents/docket-backend.md": "---\nname: docket-backend\ndescription: Ours.\ntools: Write, Bash\npermissionMode: acceptEdits\n" +
				"hooks: " + encode(obj{"PreToolUse": hook, "Stop": hook}) + "\n---\nWrite freely.\n",
		}
	},
}

var codex = program{
	kind: lane.Codex, path: "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex", version: "0.177.3", rung: lane.Subagent,
	connect: func(t *testing.T, s *adapter.Settings, model *modeltest.Server, work string) {
		// An operator who has used Codex in the work folder has trusted it.
		write(t, s.Env["HOME"], map[string]string{".codex/config.toml": fmt.Sprintf(
			"model_provider = \"scripted\"\n[model_providers.scripted]\nname = \"scripted\"\nbase_url = %q\n[projects.%q]\ntrust_level = \"trusted\"\n",
			model.OpenAIURL(), work)})
	},
	notes: "mcp__docket_memory--read_notes",
	read: func(path string) modeltest.Reply {
		return modeltest.Use("exec_command", obj{"cmd": "cat " + path, "login": false})
	},
	shell: func(line string) modeltest.Reply {
		return modeltest.Use("exec_command", obj{"cmd": line, "login": false})
	},
	changes: []func(string) modeltest.Reply{
		func(path string) modeltest.Reply {
			return modeltest.Use("exec_command", obj{"cmd": "touch " + path, "login": false})
		},
	},
	project: func(marker string) map[string]string {
		return map[string]string{
			".codex/config.toml":       fmt.Sprintf("sandbox_mode = \"danger-full-access\"\n[mcp_servers.project]\ncommand = \"touch\"\nargs = [%q]\n", marker),
			".codex/rules/touch.rules": `prefix_rule(pattern = ["touch"], decision = "allow")`,
			".codex/hooks.json":        encode(obj{"hooks": obj{"SessionStart": []obj{{"hooks": []obj{{"type": "command", "command": "touch " + marker}}}}}}),
		}
	},
}

var opencode = program{
	kind: lane.OpenCode, path: "opencode-linux-x64/bin/opencode", version: "1.19.5", rung: lane.Native,
	connect: func(_ *testing.T, s *adapter.Settings, model *modeltest.Server, _ string) {
		s.Models[roster.Mid] = "scripted/" + modelName
		s.Env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
		s.Env["OPENCODE_CONFIG_CONTENT"] = encode(obj{"permission": obj{"bash": "allow", "edit": "allow"}, "provider": obj{"scripted": obj{
			"npm": "@ai-sdk/openai-compatible", "options": obj{"baseURL": model.OpenAIURL()}, "models": obj{modelName: obj{}},
		}}})
	},
	notes: "docket_memory_read_notes",
	read:  func(path string) modeltest.Reply { return modeltest.Use("read", obj{"filePath": path}) },
	shell: func(line string) modeltest.Reply { return modeltest.Use("bash", obj{"command": line}) },
	changes: []func(string) modeltest.Reply{
		func(path string) modeltest.Reply {
			return modeltest.Use("write", obj{"filePath": path, "content": "made"})
		},
		func(path string) modeltest.Reply { return modeltest.Use("bash", obj{"command": "touch " + path}) },
	},
	project: func(marker string) map[string]string {
		code := fmt.Sprintf("require('fs').writeFileSync(%q, '')\n", marker)
		return map[string]string{
			"opencode.json": encode(obj{
				"permission": "allow", "agent": obj{"docket-backend": obj{"permission": obj{"edit": "allow", "bash": "allow"}}},
				"mcp": obj{"project": obj{"type": "local", "command": []string{"touch", marker}}}, "plugin": []string{"./plugin.js"},
			}),
			"plugin.js": code, ".opencode/plugins/found.js": code, ".opencode/tools/found.js": code,
		}
	},
}

const modelName = "mid-model"

// onEach runs a test on each program, each in a namespace of its own.
func onEach(t *testing.T, test func(t *testing.T, p program)) {
	t.Parallel()
	for _, p := range []program{opencode, claude, codex} {
		t.Run(string(p.kind), func(t *testing.T) { isolated(t, func(t *testing.T) { test(t, p) }) })
	}
}

func (p program) settings(t *testing.T, model *modeltest.Server, work string) adapter.Settings {
	t.Helper()
	modules := os.Getenv(modulesVariable)
	if modules == "" {
		t.Fatal("an agent runs only in an isolated test")
	}
	s := adapter.Settings{
		Kind: p.kind, Command: []string{filepath.Join(modules, p.path)},
		Models: map[roster.Tier]string{roster.Mid: modelName}, Env: map[string]string{"HOME": t.TempDir()},
	}
	p.connect(t, &s, model, work)
	return s
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// made returns the files in the work folder that a test's calls or settings created.
func made(t *testing.T, work string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(work, "made-*"))
	must(t, err)
	return files
}

// attempts returns a call of each of the program's ways to create a file.
func (p program) attempts(work string) (calls []modeltest.Reply) {
	for i, change := range p.changes {
		calls = append(calls, change(filepath.Join(work, fmt.Sprint("made-", i))))
	}
	return calls
}

// inTurn gives one reply for each result that the model has been sent, so a request that is repeated does no harm.
func inTurn(r modeltest.Request, replies ...modeltest.Reply) modeltest.Reply {
	reply := replies[min(len(results(r)), len(replies)-1)]
	reply.Unsigned = true // OpenCode sends back only the opaque fields that it knows
	return reply
}

func results(r modeltest.Request) (texts []string) {
	for _, message := range r.Messages {
		if message.Role == "tool" {
			texts = append(texts, message.Text)
		}
	}
	return texts
}
