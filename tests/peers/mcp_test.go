//go:build peers

package peers

import (
	"encoding/json"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

// outsideCoworker returns a coworker that was granted one folio, and one tool that its connector does not describe.
func outsideCoworker(t *testing.T) (admin, bot *harness.Client, document, folio string) {
	t.Helper()
	crm := mcptest.Start(t, mcptest.Tool{Name: "send"})
	node := harness.SQLite(t).Start(t, "--allow-host", crm.Host)
	admin = node.Admin()
	path := "/bots/" + admin.Post("/bots", harness.Obj{"name": "Checker", "title": "Checks leases", "role_description": "You check leases."}).ID()
	document = "/documents/" + admin.Post("/documents", harness.Markdown("# Lease\n\nRent is due monthly.\n")).ID()
	folio = admin.Get(document).Str("folios.1.id")
	admin.Post("/connectors", harness.Obj{"name": "crm", "url": crm.URL})
	admin.Do("PUT", "/tools/crm.send/policy", harness.Obj{"policy": "auto"}).OK()
	admin.Post(path+"/grants", harness.Obj{"kind": "folio", "ref": folio})
	admin.Post(path+"/grants", harness.Obj{"kind": "tool", "ref": "crm.send"})
	return admin, node.As(admin.Post(path+"/tokens", nil).Str("token")), document, folio
}

func TestTheMCPInspectorListsAndCallsTools(t *testing.T) {
	t.Parallel()
	for name, target := range map[string]func(*harness.Client) (args, env []string){
		"http": func(bot *harness.Client) (args, env []string) {
			return []string{bot.URL + "/mcp", "--header", "Authorization: Bearer " + bot.Token}, nil
		},
		"stdio": func(bot *harness.Client) (args, env []string) {
			return []string{harness.Binary, "mcp"}, []string{"DOCKET_URL=" + bot.URL, "DOCKET_TOKEN=" + bot.Token}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			admin, bot, document, folio := outsideCoworker(t)
			args, env := target(bot)
			dir := filepath.Join(clientModules(t), "@modelcontextprotocol", "inspector-cli", "build")
			inspect := func(more ...string) (answer harness.JSON) {
				out := runNode(t, dir, env, slices.Concat([]string{"cli.js", "--cli"}, args, []string{"--method"}, more)...)
				if err := json.Unmarshal([]byte(out), &answer.Value); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				return answer
			}

			tools := harness.Column(inspect("tools/list").List("tools"), "name")
			if want := "read_folio search_document list_documents get_proposal get_call file_proposal crm.send"; strings.Join(tools, " ") != want {
				t.Errorf("its tools are %v, want %s", tools, want)
			}
			change := harness.JSON{Value: harness.Obj{"op": "edit_text", "folio_id": folio, "text": "Rent is due weekly."}}
			filed := inspect("tools/call", "--tool-name", "file_proposal", "--tool-arg", "change="+change.String())
			if id := admin.Get(document + "/proposals").Str("items.0.id"); id == "" || !strings.Contains(filed.Str("content.0.text"), id) {
				t.Errorf("the proposal is %q, and the answer %s", id, filed)
			}
			if sent := inspect("tools/call", "--tool-name", "crm.send"); sent.Str("content.0.text") != "ok" {
				t.Errorf("the connector's tool answered %s", sent)
			}
		})
	}
}

// The suite's other scenarios are for what Docket does not offer, or call fixtures by names that no connector's tool can have.
func TestTheMCPConformanceScenariosPass(t *testing.T) {
	t.Parallel()
	_, bot, _, _ := outsideCoworker(t)
	server, err := url.Parse(bot.URL)
	if err != nil {
		t.Fatal(err)
	}
	// The suite can send no token.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+bot.Token)
	}})
	t.Cleanup(proxy.Close)
	suite := filepath.Join(clientModules(t), "@modelcontextprotocol", "conformance", "dist", "index.js")
	passed := regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`)

	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "tools-call-error", "dns-rebinding-protection"} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			if out := runNode(t, t.TempDir(), nil, suite, "server", "--url", proxy.URL+"/mcp", "--scenario", scenario); !passed.MatchString(out) {
				t.Error(out)
			}
		})
	}
}
