package tool_test

import (
	"testing"

	"docket/domain/access"
	"docket/domain/domaintest"
	"docket/domain/event"
	"docket/domain/tool"
)

type events = domaintest.Events

var send = tool.Definition{Name: "box.send", Arguments: []byte(`{"type":"object"}`)}

func TestOnlyAdminsRuleAndOnlyOnWhatTheySaw(t *testing.T) {
	rule := func(by access.Principal, name string, r tool.Ruling) func(*tool.Connector) (events, error) {
		return func(c *tool.Connector) (events, error) { return c.Rule(by, name, r) }
	}
	auto := tool.Ruling{Policy: tool.Auto}
	set := events{tool.PolicySet{Tool: send.Name, Ruling: tool.Ruling{Policy: tool.Auto, Digest: send.Digest()}}}
	listed := events{tool.ConnectorAdded{Address: tool.Address{Name: "box"}}, tool.ToolsListed{Tools: []tool.Definition{send}}}
	domaintest.Run(t, tool.Connectors, listed, []domaintest.Example[tool.Connector]{
		{Name: "an admin", When: rule(domaintest.Admin, send.Name, auto), Then: set},
		{Name: "no change", Given: set, When: rule(domaintest.Admin, send.Name, auto)},
		{Name: "an owner", When: rule(domaintest.Owner, send.Name, auto), Refused: "forbidden"},
		{Name: "no such tool", When: rule(domaintest.Admin, "box.other", auto), Refused: "not_found"},
		{Name: "no such policy", When: rule(domaintest.Admin, send.Name, tool.Ruling{Policy: "maybe"}), Refused: "invalid policy"},
		{Name: "changed since review", When: rule(domaintest.Admin, send.Name, tool.Ruling{Policy: tool.Auto, Digest: "old"}), Refused: "hash_mismatch"},
	})
}

func TestTrustEndsWhenAToolChangesAndCautionDoesNot(t *testing.T) {
	for before, after := range map[tool.Policy]tool.Policy{"": tool.Approve, tool.Auto: tool.Approve, tool.ApproveDual: tool.ApproveDual, tool.Deny: tool.Deny} {
		if got := (tool.Ruling{Policy: before, Repeatable: true, Digest: "old"}).On(send); got.Policy != after || got.Repeatable {
			t.Errorf("%q became %+v, want %q", before, got, after)
		}
	}
}

func TestAConnectorThatComesBackKeepsCautionAndNotTrust(t *testing.T) {
	program, here, there := tool.Address{Name: "box"}, tool.Address{Name: "box", URL: "https://here"}, tool.Address{Name: "box", URL: "https://there"}
	for _, at := range [][2]tool.Address{{program, program}, {here, here}, {here, there}, {here, program}, {program, here}} {
		for before, after := range map[tool.Policy]tool.Policy{tool.Auto: tool.Approve, tool.ApproveDual: tool.ApproveDual, tool.Deny: tool.Deny} {
			var c tool.Connector
			apply := func(list ...event.Event) {
				for _, e := range list {
					c.Evolve(e, 0)
				}
			}
			listed := []tool.Definition{{Name: "send", Arguments: send.Arguments}}
			apply(c.Connect(at[0], listed)...)
			apply(tool.PolicySet{Tool: send.Name, Ruling: tool.Ruling{Policy: before, Repeatable: true, Digest: send.Digest()}}, tool.ConnectorRemoved{})
			apply(c.Connect(at[1], nil)...) // the tool itself may come back later still
			apply(c.Connect(at[1], listed)...)
			if offer, _ := c.Offer(send.Name); offer.Ruling.Policy != after || offer.Ruling.Repeatable {
				t.Errorf("%v: %q came back as %+v, want %q", at, before, offer.Ruling, after)
			}
		}
	}
}
