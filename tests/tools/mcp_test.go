package tools

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/tooltest"
)

func toolsOf(a tooltest.OutsideAgent) (names []string) {
	a.T.Helper()
	for tool, err := range a.Tools(a.T.Context(), nil) {
		if err != nil {
			a.T.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func TestCallsThatComeTogetherCannotPassTheLimitOnUnfinishedOnes(t *testing.T) {
	t.Parallel()
	box := mcptest.Start(t, mcptest.Tool{Name: "send"})
	c := cast.New(t, harness.SQLite(t), "--allow-host", box.Host)
	bot := c.Coworker(c.Builder)
	c.Admin.Post("/connectors", harness.Obj{"name": "crm", "url": box.URL})
	c.Admin.Post("/bots/"+bot.ID+"/grants", harness.Obj{"kind": "tool", "ref": "crm.send"})

	var calls sync.WaitGroup
	for range 140 {
		calls.Go(func() {
			bot.Do(http.MethodPost, "//mcp", harness.RawJSON(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"crm.send"}}`),
				"Accept", "application/json, text/event-stream")
		})
	}
	calls.Wait()
	expect.Equal(t, "calls that were taken", len(c.Builder.All("/runs")), 100)
}

func TestMCPNamesTheBuildsVersion(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	described, err := harness.Command(t.Context(), nil, "version").Output()
	if err != nil {
		t.Fatal(err)
	}
	agent := tooltest.NewOutsideAgent(t, c.Coworker(c.Builder).Client)
	expect.Equal(t, "the server's version", agent.InitializeResult().ServerInfo.Version, strings.Fields(string(described))[1])
}

func TestAnOutsideAgentWorksUnderItsCoworkersGrants(t *testing.T) {
	t.Parallel()
	d, box := harness.SQLite(t), mcptest.Start(t, mcptest.Tool{Name: "send"}, mcptest.Tool{Name: "wipe"})
	c := cast.New(t, d, "--allow-host", box.Host)
	l, other := doctest.NewLease(c.Builder), doctest.NewLease(c.Builder)
	bot := c.Coworker(c.Builder, l.Rent)
	c.Builder.Post("/bots/"+bot.ID+"/grants", harness.Obj{"kind": "skill", "ref": "bot-creator"})
	c.Admin.Post("/connectors", harness.Obj{"name": "crm", "url": box.URL})
	c.Admin.Post("/bots/"+bot.ID+"/grants", harness.Obj{"kind": "tool", "ref": "crm.send"})
	agent := tooltest.NewOutsideAgent(t, bot.Client)
	reading := []string{"read_folio", "search_document", "list_documents", "get_proposal", "get_call"}
	expect.List(t, "its tools", toolsOf(agent), append(reading, "file_proposal", "crm.send")...)

	head := c.Head()
	expect.Equal(t, "its reach", agent.Call("", "list_documents", nil).At("documents").String(),
		harness.JSON{Value: []any{harness.Obj{"title": "Lease", "root_folio_id": l.Root, "granted_folio_ids": []string{l.Rent}}}}.String())
	expect.Contains(t, agent.Call("", "read_folio", harness.Obj{"folio_id": l.Root}).String(), "mends the roof")
	expect.Equal(t, "a search", strings.Contains(agent.Call("", "search_document", harness.Obj{"query": "roof"}).String(), other.Roof), false)
	agent.Call("not_granted", "read_folio", harness.Obj{"folio_id": other.Root})
	agent.Call("invalid_arguments", "read_folio", nil)
	expect.Equal(t, "the log after reading", c.Head(), head)

	agent.Call("out_of_scope", "file_proposal", harness.Obj{"change": doctest.TextEdit(l.Roof, "The tenant mends it.")})
	filed := harness.Obj{"proposal_id": agent.Call("", "file_proposal", harness.Obj{"change": doctest.TextEdit(l.Due, "Rent is due weekly.")}).Str("proposal_id")}
	c.Builder.Post(l.Path+"/proposals/"+filed["proposal_id"].(string)+"/reject", harness.Obj{"reason": "Too often."})
	expect.Equal(t, "what became of it", agent.Call("", "get_proposal", filed).Str("reason"), "Too often.")
	expect.Equal(t, "who was refused", c.Admin.Get("/events?type=proposal.refused").Str("items.0.actor.id"), bot.ID)

	agent.Call("not_granted", "crm.wipe", nil)
	agent.Call("not_granted", "save_bot", harness.Obj{"name": "A", "title": "B", "role_description": "C"})
	for verb, outcome := range map[string]string{"approve": "", "deny": "denied"} {
		waiting := harness.Obj{"call_id": agent.Call("awaiting_approval", "crm.send", harness.Obj{"to": verb}).Str("call_id")}
		expect.Equal(t, "the preview", cast.DecideOnly(c.Builder, "tool", verb, "").Str("preview.arguments.to"), verb)
		agent.Call(outcome, "get_call", waiting)
		tooltest.NewOutsideAgent(t, c.Coworker(c.Builder).Client).Call("failed", "get_call", waiting)
	}
	c.Admin.Do(http.MethodPut, "/tools/crm.send/policy", harness.Obj{"policy": "auto"}).OK()
	agent.Call("", "crm.send", nil)
	expect.Equal(t, "calls", len(box.Calls()), 2)

	reader := tooltest.NewOutsideAgent(t, c.Node.As(c.Builder.Post("/bots/"+bot.ID+"/tokens", harness.Obj{"read_only": true}).Str("token")))
	expect.List(t, "a read-only token's tools", toolsOf(reader), reading...)
	reader.Call("not_granted", "crm.send", nil)
	reader.Call("not_granted", "file_proposal", harness.Obj{"change": doctest.TextEdit(l.Due, "Never.")})

	c.Admin.Do(http.MethodPost, "//mcp", nil).Problem(403, "forbidden")
	bot.Do(http.MethodPost, "//mcp", nil, "Origin", "https://other.example").Problem(403, "forbidden_origin")
	bot.Do(http.MethodPost, "//mcp", harness.RawJSON("[]")).Problem(400, "malformed")

	made := harness.Obj{"call_id": c.Builder.Get("/runs").Str("items.0.id")}
	agent.Call("not_granted", "get_call", made)
	c.Leave(c.Workspace, c.Builder)
	agent.Call("failed", "get_call", made)

	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	held := harness.StartUpload(t, bot.Client, "//mcp", len(list), "Content-Type: application/json\r\n", "Accept: application/json, text/event-stream\r\n", "Expect: 100-continue\r\n")
	expect.Equal(t, "its headers are admitted", held.Status(), 100)
	c.Admin.Do(http.MethodDelete, "/tokens/"+bot.TokenID, nil).OK()
	_, _ = held.Write([]byte(list))
	expect.Equal(t, "a body that was held back past the revocation", held.Status(), 401)
	if _, err := agent.ListTools(t.Context(), nil); err == nil {
		t.Error("a revoked token still lists tools")
	}
}
