package tests

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

// An outsideAgent reaches Docket through `docket mcp`, and so through /mcp as well.
type outsideAgent struct {
	t *testing.T
	*mcp.ClientSession
}

func newOutsideAgent(t *testing.T, as *harness.Client) outsideAgent {
	t.Helper()
	bridge := harness.Command(t.Context(), []string{"DOCKET_URL=" + as.URL, "DOCKET_TOKEN=" + as.Token}, "mcp")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: bridge}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return outsideAgent{t, session}
}

func (a outsideAgent) tools() (names []string) {
	a.t.Helper()
	for tool, err := range a.Tools(a.t.Context(), nil) {
		if err != nil {
			a.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

// call returns a tool's answer, which must be the given error or, with none given, no error.
func (a outsideAgent) call(wantError, name string, args harness.Obj) (answer harness.JSON) {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
	if err != nil {
		a.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if json.Unmarshal([]byte(text), &answer.Value) != nil {
		answer.Value = text
	}
	if answer.Str("error") != wantError || result.IsError != (wantError != "") {
		a.t.Fatalf("%s: want the error %q, got %s", name, wantError, text)
	}
	return answer
}

func TestCallsThatComeTogetherCannotPassTheLimitOnUnfinishedOnes(t *testing.T) {
	t.Parallel()
	box := mcptest.Start(t, mcptest.Tool{Name: "send"})
	c := newCast(t, harness.SQLite(t), "--allow-host", box.Host)
	bot := c.coworker(c.builder)
	c.admin.Post("/connectors", harness.Obj{"name": "crm", "url": box.URL})
	c.admin.Post("/bots/"+bot.id+"/grants", harness.Obj{"kind": "tool", "ref": "crm.send"})

	var calls sync.WaitGroup
	for range 140 {
		calls.Go(func() {
			bot.Do(http.MethodPost, "//mcp", rawJSON(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"crm.send"}}`),
				"Accept", "application/json, text/event-stream")
		})
	}
	calls.Wait()
	wantEqual(t, "calls that were taken", len(c.builder.All("/runs")), 100)
}

func TestMCPNamesTheBuildsVersion(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	described, err := harness.Command(t.Context(), nil, "version").Output()
	if err != nil {
		t.Fatal(err)
	}
	agent := newOutsideAgent(t, c.coworker(c.builder).Client)
	wantEqual(t, "the server's version", agent.InitializeResult().ServerInfo.Version, strings.Fields(string(described))[1])
}

func TestAnOutsideAgentWorksUnderItsCoworkersGrants(t *testing.T) {
	t.Parallel()
	d, box := harness.SQLite(t), mcptest.Start(t, mcptest.Tool{Name: "send"}, mcptest.Tool{Name: "wipe"})
	c := newCast(t, d, "--allow-host", box.Host)
	l, other := newLease(c.builder), newLease(c.builder)
	bot := c.coworker(c.builder, l.rent)
	c.builder.Post("/bots/"+bot.id+"/grants", harness.Obj{"kind": "skill", "ref": "bot-creator"})
	c.admin.Post("/connectors", harness.Obj{"name": "crm", "url": box.URL})
	c.admin.Post("/bots/"+bot.id+"/grants", harness.Obj{"kind": "tool", "ref": "crm.send"})
	agent := newOutsideAgent(t, bot.Client)
	reading := []string{"read_folio", "search_document", "list_documents", "get_proposal", "get_call"}
	wantList(t, "its tools", agent.tools(), append(reading, "file_proposal", "crm.send")...)

	head := c.head()
	wantEqual(t, "its reach", agent.call("", "list_documents", nil).At("documents").String(),
		harness.JSON{Value: []any{harness.Obj{"title": "Lease", "root_folio_id": l.root, "granted_folio_ids": []string{l.rent}}}}.String())
	wantMention(t, "what it reads", agent.call("", "read_folio", harness.Obj{"folio_id": l.root}).String(), "mends the roof")
	wantEqual(t, "a search", strings.Contains(agent.call("", "search_document", harness.Obj{"query": "roof"}).String(), other.roof), false)
	agent.call("not_granted", "read_folio", harness.Obj{"folio_id": other.root})
	agent.call("invalid_arguments", "read_folio", nil)
	wantEqual(t, "the log after reading", c.head(), head)

	agent.call("out_of_scope", "file_proposal", harness.Obj{"change": textEdit(l.roof, "The tenant mends it.")})
	filed := harness.Obj{"proposal_id": agent.call("", "file_proposal", harness.Obj{"change": textEdit(l.due, "Rent is due weekly.")}).Str("proposal_id")}
	c.builder.Post(l.path+"/proposals/"+filed["proposal_id"].(string)+"/reject", harness.Obj{"reason": "Too often."})
	wantEqual(t, "what became of it", agent.call("", "get_proposal", filed).Str("reason"), "Too often.")
	wantEqual(t, "who was refused", c.admin.Get("/events?type=proposal.refused").Str("items.0.actor.id"), bot.id)

	agent.call("not_granted", "crm.wipe", nil)
	agent.call("not_granted", "save_bot", harness.Obj{"name": "A", "title": "B", "role_description": "C"})
	for verb, outcome := range map[string]string{"approve": "", "deny": "denied"} {
		waiting := harness.Obj{"call_id": agent.call("awaiting_approval", "crm.send", harness.Obj{"to": verb}).Str("call_id")}
		wantEqual(t, "the preview", decideOnly(c.builder, "tool", verb, "").Str("preview.arguments.to"), verb)
		agent.call(outcome, "get_call", waiting)
		newOutsideAgent(t, c.coworker(c.builder).Client).call("failed", "get_call", waiting)
	}
	c.admin.Do(http.MethodPut, "/tools/crm.send/policy", harness.Obj{"policy": "auto"}).OK()
	agent.call("", "crm.send", nil)
	wantEqual(t, "calls", len(box.Calls()), 2)

	reader := newOutsideAgent(t, c.node.As(c.builder.Post("/bots/"+bot.id+"/tokens", harness.Obj{"read_only": true}).Str("token")))
	wantList(t, "a read-only token's tools", reader.tools(), reading...)
	reader.call("not_granted", "crm.send", nil)
	reader.call("not_granted", "file_proposal", harness.Obj{"change": textEdit(l.due, "Never.")})

	c.admin.Do(http.MethodPost, "//mcp", nil).Problem(403, "forbidden")
	bot.Do(http.MethodPost, "//mcp", nil, "Origin", "https://other.example").Problem(403, "forbidden_origin")
	bot.Do(http.MethodPost, "//mcp", rawJSON("[]")).Problem(400, "malformed")

	made := harness.Obj{"call_id": c.builder.Get("/runs").Str("items.0.id")}
	agent.call("not_granted", "get_call", made)
	c.leave(c.workspace, c.builder)
	agent.call("failed", "get_call", made)

	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	held := startUpload(t, bot.Client, "//mcp", len(list), "Content-Type: application/json\r\n", "Accept: application/json, text/event-stream\r\n", "Expect: 100-continue\r\n")
	wantEqual(t, "its headers are admitted", held.status(), 100)
	c.admin.Do(http.MethodDelete, "/tokens/"+bot.tokenID, nil).OK()
	_, _ = held.Write([]byte(list))
	wantEqual(t, "a body that was held back past the revocation", held.status(), 401)
	if _, err := agent.ListTools(t.Context(), nil); err == nil {
		t.Error("a revoked token still lists tools")
	}
}
