package tooltest

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/tests/harness"
)

// An OutsideAgent reaches Docket through `docket mcp`, and so through /mcp as well.
type OutsideAgent struct {
	T *testing.T
	*mcp.ClientSession
}

// NewOutsideAgent connects with a client's token.
func NewOutsideAgent(t *testing.T, as *harness.Client) OutsideAgent {
	t.Helper()
	bridge := harness.Command(t.Context(), []string{"DOCKET_URL=" + as.URL, "DOCKET_TOKEN=" + as.Token}, "mcp")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: bridge}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return OutsideAgent{t, session}
}

// Call returns a tool's answer, which must be the given error or, with none given, no error.
func (a OutsideAgent) Call(wantError, name string, args harness.Obj) (answer harness.JSON) {
	a.T.Helper()
	result, err := a.CallTool(a.T.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
	if err != nil {
		a.T.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if json.Unmarshal([]byte(text), &answer.Value) != nil {
		answer.Value = text
	}
	if answer.Str("error") != wantError || result.IsError != (wantError != "") {
		a.T.Fatalf("%s: want the error %q, got %s", name, wantError, text)
	}
	return answer
}
