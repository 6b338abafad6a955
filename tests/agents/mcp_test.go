//go:build agents

package agents_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

const usualURL = "http://127.0.0.1:8470"

func TestTheManualsLineConnectsAnAgentOverMCP(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		program
		listed, ask, tool string
	}{
		{claude, "Connected", "claude -p --allowedTools mcp__docket -- List.", "mcp__docket__list_documents"},
		{codex, "enabled", "codex exec --skip-git-repo-check List.", "mcp__docket--list_documents"},
	} {
		name := string(c.kind)
		t.Run(name, func(t *testing.T) {
			isolated(t, func(t *testing.T) {
				admin := harness.SQLite(t).Start(t).Admin()
				bot := "/bots/" + admin.Post("/bots", obj{"name": "Checker", "title": "Checks leases", "role_description": "You check leases."}).ID()
				document := admin.Post("/documents", harness.Markdown("# Lease of the mill\n")).ID()
				admin.Post(bot+"/grants", obj{"kind": "folio", "ref": document + ".0"})
				model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
					return inTurn(r, modeltest.Use(c.tool, obj{}), modeltest.Say(strings.Join(results(r), "")))
				})
				model.Tolerant = true
				work, bin := t.TempDir(), t.TempDir()
				settings := c.settings(t, model, work)
				must(t, os.Symlink(settings.Command[0], filepath.Join(bin, name)))
				env := []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "DOCKET_BOT_TOKEN=" + admin.Post(bot+"/tokens", nil).Str("token")}
				for variable, value := range settings.Env {
					env = append(env, variable+"="+value)
				}
				run := func(line, want string) {
					shell := exec.CommandContext(t.Context(), "sh", "-c", line)
					shell.Dir, shell.Env = work, env
					if out, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
						t.Fatalf("%s: want %q, got %v\n%s", line, want, err, out)
					}
				}

				line := regexp.MustCompile(`(?m)^` + name + ` mcp add .*`).FindString(harness.Read(t, harness.Root("docs", "mcp.md")))
				if !strings.Contains(line, usualURL) {
					t.Fatalf("the manual's line is %q", line)
				}
				run(strings.Replace(line, usualURL, admin.URL, 1), "docket")
				run(name+" mcp list", c.listed)
				run(c.ask, "Lease of the mill")
			})
		})
	}
}
