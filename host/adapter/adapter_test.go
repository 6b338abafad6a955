package adapter_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"docket/domain/lane"
	"docket/domain/roster"
	"docket/host/adapter"
)

var kinds = []lane.Kind{lane.Claude, lane.Codex, lane.OpenCode, lane.Command}

func shell(script string) []string { return []string{"sh", "-c", script, "agent"} }

// adapt never leaves the command to its default, which would be a real agent of this machine's.
func adapt(t *testing.T, s adapter.Settings) adapter.Adapter {
	t.Helper()
	if s.Command == nil {
		s.Command = shell("echo some-agent 1.2.3")
	}
	a, err := adapter.New(s)
	must(t, err)
	return a
}

func launch(t *testing.T, permission lane.Permission, rung lane.Substrate) adapter.Launch {
	work := t.TempDir()
	return adapter.Launch{
		Assignment: lane.Assignment{
			Job: "job", Task: "build", Specialist: "backend", Tier: roster.Mid, Permission: permission, Substrate: rung,
			Instructions: "--version $(exit 1)",
		},
		Work: work, Bus: filepath.Join(work, ".guild/runs/job"), Scratch: t.TempDir(), Self: "/bin/docket",
	}
}

func run(t *testing.T, a adapter.Adapter, l adapter.Launch) string {
	t.Helper()
	must(t, a.Preflight(t.Context(), l))
	p, err := a.Dispatch(l)
	must(t, err)
	agent := exec.CommandContext(t.Context(), p.Argv[0], p.Argv[1:]...)
	agent.Dir, agent.Env, agent.Stdin = l.Work, p.Env, strings.NewReader(p.Stdin)
	stdout, err := agent.Output()
	must(t, err)
	message, err := a.Collect(l, stdout)
	must(t, err)
	return strings.TrimSpace(message)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, s := range map[string]adapter.Settings{
		`kind "gemini"`:             {Kind: "gemini"},
		`kind "docket"`:             {Kind: lane.Runtime},
		"needs a command":           {Kind: lane.Command},
		"only for the kind command": {Kind: lane.Codex, Asks: true},
		"DOCKET_TOKEN may not":      {Kind: lane.Claude, PassEnv: []string{"DOCKET_TOKEN"}},
		"given to an agent":         {Kind: lane.Claude, Env: map[string]string{"DOCKET_TOKEN": "t"}},
		`models: "huge"`:            {Kind: lane.Claude, Models: map[roster.Tier]string{"huge": "m"}},
		`permissions: "root"`:       {Kind: lane.Claude, Permissions: []lane.Permission{"root"}},
	} {
		if _, err := adapter.New(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestEachKindGivesAValidManifestOfAllElevenConcerns(t *testing.T) {
	for _, kind := range kinds {
		probed, err := adapt(t, adapter.Settings{Kind: kind, Models: map[roster.Tier]string{roster.Cheap: "m", roster.Powerful: "m"}}).Capabilities(t.Context())
		must(t, err)
		file, err := json.Marshal(probed)
		must(t, err)
		m, err := lane.ParseManifest(file)
		must(t, err)
		if len(m.Surfaces) != len(lane.Concerns) || !slices.Equal(m.Tiers, []roster.Tier{roster.Cheap, roster.Powerful}) ||
			!slices.Equal(m.Models, []string{"m"}) || (m.Version == "1.2.3") == (kind == lane.Command) {
			t.Errorf("%s: %s", kind, file)
		}
	}
}

func TestAHostThatCouldRunNothingHasNoCapabilities(t *testing.T) {
	for want, s := range map[string]adapter.Settings{
		"find the agent's program": {Kind: lane.Command, ReadOnlyCommand: []string{filepath.Join(t.TempDir(), "absent")}},
		"broken install":           {Kind: lane.Claude, Command: shell("echo broken install >&2; exit 1")},
		"gave no version":          {Kind: lane.Claude, Command: shell("echo hello")},
		"lists none of those":      {Kind: lane.Codex, Permissions: []lane.Permission{lane.Ask}},
	} {
		if _, err := adapt(t, s).Capabilities(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestOnlyAnAdvertisedPermissionIsDispatched(t *testing.T) {
	type list = []lane.Permission
	for _, c := range []struct {
		settings adapter.Settings
		want     list
	}{
		{adapter.Settings{Kind: lane.Claude}, list{lane.Deny, lane.Ask, lane.Allow}},
		{adapter.Settings{Kind: lane.Claude, Permissions: list{lane.Deny}}, list{lane.Deny}},
		{adapter.Settings{Kind: lane.Codex}, list{lane.Deny, lane.Allow}},
		{adapter.Settings{Kind: lane.OpenCode, Permissions: list{lane.Ask, lane.Deny}}, list{lane.Deny}},
		{adapter.Settings{Kind: lane.Command}, list{lane.Allow}},
		{adapter.Settings{Kind: lane.Command, Asks: true, ReadOnlyCommand: shell("")}, list{lane.Deny, lane.Ask, lane.Allow}},
	} {
		a := adapt(t, c.settings)
		m, err := a.Capabilities(t.Context())
		must(t, err)
		if !slices.Equal(m.Permissions, c.want) || m.Support.PreToolUseAsk != slices.Contains(c.want, lane.Ask) {
			t.Errorf("%+v advertises %v and %+v", c.settings, m.Permissions, m.Support)
		}
		for _, p := range (list{lane.Deny, lane.Ask, lane.Allow, ""}) {
			if _, err := a.Dispatch(launch(t, p, lane.Serial)); (err == nil) != slices.Contains(c.want, p) {
				t.Errorf("%+v under %q: %v", c.settings, p, err)
			}
		}
	}
}

func TestPreflightRefusesWhatTheHostDoesNotOffer(t *testing.T) {
	a := adapt(t, adapter.Settings{Kind: lane.Codex, Models: map[roster.Tier]string{roster.Mid: "m"}})
	for want, change := range map[string]func(*adapter.Launch){
		"cannot enforce":    func(l *adapter.Launch) { l.Permission = lane.Ask },
		"no model":          func(l *adapter.Launch) { l.Tier = roster.Powerful },
		"agents of its own": func(l *adapter.Launch) { l.Substrate = lane.Native },
		"is gone":           func(l *adapter.Launch) { l.Work += "/absent" },
	} {
		l := launch(t, lane.Allow, lane.Serial)
		change(&l)
		if err := a.Preflight(t.Context(), l); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestAnAgentGetsItsPromptOnStdinAndOnlyTheVariablesChosen(t *testing.T) {
	t.Setenv("DOCKET_TOKEN", "withheld")
	t.Setenv("UNLISTED", "withheld")
	t.Setenv("LISTED", "passed")
	for _, kind := range kinds {
		l := launch(t, lane.Allow, lane.Tmux)
		p, err := adapt(t, adapter.Settings{Kind: kind, PassEnv: []string{"LISTED"}, Env: map[string]string{"SET": "set"}}).Dispatch(l)
		must(t, err)
		rest := strings.Join(slices.Concat(p.Argv, p.Env), "\n")
		if !strings.HasSuffix(p.Stdin, l.Instructions) || strings.Contains(rest, l.Instructions) || strings.Contains(rest, "withheld") ||
			!slices.Contains(p.Env, "LISTED=passed") || !slices.Contains(p.Env, "SET=set") {
			t.Errorf("%s: %q", kind, p)
		}
	}
}

func TestDenyRunsTheReadOnlyCommand(t *testing.T) {
	a := adapt(t, adapter.Settings{
		Kind: lane.Command, Models: map[roster.Tier]string{roster.Mid: "m"},
		Command: shell("echo writer $DOCKET_PERMISSION $DOCKET_TIER_MODEL"), ReadOnlyCommand: shell("echo reader $DOCKET_PERMISSION $DOCKET_TASK"),
	})
	for permission, want := range map[lane.Permission]string{lane.Allow: "writer allow m", lane.Deny: "reader deny build"} {
		if got := run(t, a, launch(t, permission, lane.Serial)); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestTheSpecialistIsDeclaredOnlyWhereThereAreAgents(t *testing.T) {
	for _, c := range []struct {
		team bool
		rung lane.Substrate
		want string
	}{
		{true, lane.Tmux, "declared"}, {true, lane.Native, "declared"}, {true, lane.Subagent, "told"}, {true, lane.Serial, "told"}, {false, lane.Tmux, "told"},
	} {
		a := adapt(t, adapter.Settings{Kind: lane.Command, Support: &lane.ToolSupport{AgentTeam: c.team}, Command: shell(
			`if grep -q "the backend of"; then echo told; fi; if grep -qs "the backend of" "$DOCKET_AGENT"; then echo declared; fi`)})
		if got := run(t, a, launch(t, lane.Allow, c.rung)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestBootstrapKeepsWhatIsThere(t *testing.T) {
	for _, kind := range kinds {
		a, work := adapt(t, adapter.Settings{Kind: kind}), t.TempDir()
		must(t, a.Bootstrap(work))
		files := slices.Concat(a.Package(), a.CommandSurface())
		files[0].Content = "My own."
		must(t, os.WriteFile(filepath.Join(work, files[0].Path), []byte(files[0].Content), 0o644))
		must(t, a.Bootstrap(work))
		for _, file := range files {
			if got, err := os.ReadFile(filepath.Join(work, file.Path)); err != nil || string(got) != file.Content {
				t.Errorf("%s: %q, %v", file.Path, got, err)
			}
		}
	}
}

func TestBootstrapFollowsNoLinkOutOfTheWorkFolder(t *testing.T) {
	work, outside := t.TempDir(), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(work, ".claude")))
	err := adapt(t, adapter.Settings{Kind: lane.Claude}).Bootstrap(work)
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Errorf("wrote %v, %v", written, err)
	}
}

func TestCollect(t *testing.T) {
	const (
		codexSays    = `{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}` + "\n"
		opencodeSays = `{"type":"step_start"}` + "\n" + `{"type":"text","part":{"text":"Done."}}` + "\n"
	)
	for _, c := range []struct {
		kind                     lane.Kind
		stdout, message, failure string
	}{
		{lane.Claude, "A notice.\n" + `{"type":"result","result":"Done."}`, "Done.", ""},
		{lane.Claude, `{"type":"result","subtype":"success","is_error":true,"result":"Not logged in"}`, "", "Not logged in"},
		{lane.Claude, `{"type":"result","subtype":"error_max_turns","is_error":true}`, "", "error_max_turns"},
		{lane.Claude, `{"type":"result","resu`, "", "no result"},
		{lane.Codex, `{"type":"error","message":"Reconnecting"}` + "\n" + codexSays + `{"type":"turn.completed"}`, "Done.", ""},
		{lane.Codex, codexSays, "", "did not finish"},
		{lane.OpenCode, opencodeSays + opencodeSays, "Done.", ""},
		{lane.OpenCode, opencodeSays + `{"type":"step_start"}`, "", "without a final message"},
		{lane.OpenCode, opencodeSays + `{"type":"error","error":{"name":"Aborted"}}`, "", "Aborted"},
		{lane.Command, " \n", "", "without a final message"},
	} {
		message, err := adapt(t, adapter.Settings{Kind: c.kind}).Collect(adapter.Launch{}, []byte(c.stdout))
		if message != c.message || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s %s: got %q, %v", c.kind, c.stdout, message, err)
		}
	}
}
