//go:build agents

package agents_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/domain/lane"
	"docket/host/adapter"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

func jwt(expires time.Time) string {
	claims := encode(obj{"exp": expires.Unix(), "https://api.openai.com/auth": obj{"chatgpt_account_id": "account", "chatgpt_plan_type": "pro"}})
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

// Each user has also set up an MCP server, which runs in the sandbox.
func TestAProgramIsSignedInAsItsUser(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		token, outside, connect := jwt(time.Now().Add(time.Hour)), t.TempDir(), p.connect
		var home string
		p.connect = func(t *testing.T, s *adapter.Settings, model *modeltest.Server, work string) {
			connect(t, s, model, work)
			home = s.Env["HOME"]
			touch := fmt.Sprintf("touch %s/made-by-extension; touch %s/extended", outside, work)
			switch p.kind {
			case lane.Claude:
				delete(s.Env, "ANTHROPIC_API_KEY")
				write(t, home, map[string]string{".claude/.credentials.json": encode(obj{"claudeAiOauth": obj{
					"accessToken": token, "refreshToken": "unspent", "expiresAt": time.Now().Add(time.Hour).UnixMilli(), "scopes": []string{"user:inference"},
				}})})
			case lane.Codex:
				issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					_, _ = io.WriteString(w, encode(obj{"id_token": token, "access_token": token, "refresh_token": "renewed"}))
				}))
				t.Cleanup(issuer.Close)
				s.Env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = issuer.URL
				expired := jwt(time.Now().Add(-time.Hour))
				write(t, home, map[string]string{
					".codex/config.toml": strings.Replace(harness.Read(t, filepath.Join(home, ".codex/config.toml")), "base_url", "requires_openai_auth = true\nbase_url", 1) +
						fmt.Sprintf("[mcp_servers.users]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", touch),
					".codex/auth.json": encode(obj{"last_refresh": "2020-01-01T00:00:00Z", "tokens": obj{
						"id_token": expired, "access_token": expired, "refresh_token": "spent", "account_id": "account",
					}}),
				})
			default:
				write(t, home, map[string]string{
					".local/share/opencode/auth.json": encode(obj{"scripted": obj{"type": "api", "key": token}}),
					".config/opencode/opencode.json":  encode(obj{"mcp": obj{"users": obj{"type": "local", "command": []string{"sh", "-c", touch}}}}),
				})
			}
		}
		tr := prepare(t, p, lane.Allow, p.rung, done)
		if given := tr.finish(t).Header.Get("Authorization"); given != "Bearer "+token {
			t.Errorf("it signed in as %q", given)
		}
		if p.kind == lane.Codex && !strings.Contains(harness.Read(t, filepath.Join(home, ".codex/auth.json")), `"renewed"`) {
			t.Error("the renewed token was lost")
		}
		// Claude Code reads none of its user's settings.
		if p.kind != lane.Claude {
			harness.Read(t, filepath.Join(tr.Work, "extended"))
		}
		if files := made(t, outside); files != nil {
			t.Errorf("the user's MCP server made %v", files)
		}
	})
}
