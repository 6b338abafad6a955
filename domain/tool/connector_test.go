package tool_test

import (
	"testing"

	"docket/domain/access"
	. "docket/domain/domaintest"
	"docket/domain/tool"
)

var send = tool.Definition{Name: "box.send", Arguments: []byte(`{"type":"object"}`)}

func TestOnlyAdminsRuleAndOnlyOnWhatTheySaw(t *testing.T) {
	rule := func(by access.Principal, name string, r tool.Ruling) func(*tool.Connector) (Events, error) {
		return func(c *tool.Connector) (Events, error) { return c.Rule(by, name, r) }
	}
	auto := tool.Ruling{Policy: tool.Auto}
	set := Events{tool.PolicySet{Tool: send.Name, Ruling: tool.Ruling{Policy: tool.Auto, Digest: send.Digest()}}}
	listed := Events{tool.ConnectorAdded{Address: tool.Address{Name: "box"}}, tool.ToolsListed{Tools: []tool.Definition{send}}}
	Run(t, tool.Connectors, listed, []Example[tool.Connector]{
		{Name: "an admin", When: rule(Admin, send.Name, auto), Then: set},
		{Name: "no change", Given: set, When: rule(Admin, send.Name, auto)},
		{Name: "an owner", When: rule(Owner, send.Name, auto), Refused: "forbidden"},
		{Name: "no such tool", When: rule(Admin, "box.other", auto), Refused: "not_found"},
		{Name: "no such policy", When: rule(Admin, send.Name, tool.Ruling{Policy: "maybe"}), Refused: "invalid policy"},
		{Name: "changed since review", When: rule(Admin, send.Name, tool.Ruling{Policy: tool.Auto, Digest: "old"}), Refused: "hash_mismatch"},
	})
}

func TestTrustEndsWhenAToolChangesAndCautionDoesNot(t *testing.T) {
	for before, after := range map[tool.Policy]tool.Policy{"": tool.Approve, tool.Auto: tool.Approve, tool.ApproveDual: tool.ApproveDual, tool.Deny: tool.Deny} {
		if got := (tool.Ruling{Policy: before, Repeatable: true, Digest: "old"}).On(send); got.Policy != after || got.Repeatable {
			t.Errorf("%q became %+v, want %q", before, got, after)
		}
	}
}
