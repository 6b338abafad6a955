package model_test

import (
	"bytes"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"docket/tests/modeltest"
	"docket/tests/npmtest"
	"docket/workers/model"
)

const validator = `
const schema = require("@ag-ui/core/schemas")[process.argv[1]];
for (const line of require("fs").readFileSync(0, "utf8").split("\n")) {
	if (line) schema.parse(JSON.parse(line));
}`

func validate(t *testing.T, schema, lines string) {
	t.Helper()
	node := exec.CommandContext(t.Context(), npmtest.Node(t), "-e", validator, schema)
	node.Dir, node.Stdin = npmtest.Dir(t), strings.NewReader(lines)
	if out, err := node.CombinedOutput(); err != nil || lines == "" {
		t.Fatalf("%s refuses\n%s\n%v\n%s", schema, lines, err, out)
	}
}

func TestAGUITrafficFitsTheRealSchemas(t *testing.T) {
	m, server := scripted(t, modeltest.AGUI, modeltest.Reply{Reasoning: "Hmm.", Text: "Looking.", Calls: []modeltest.Call{
		{ID: "own", Name: "send", Arguments: `{"name":"Ada"}`}, {Name: "crm__find", Arguments: `{"name":`},
	}, Interrupts: []modeltest.Interrupt{{ID: "i", Reason: "tool_call", CallID: "own"}}})
	answer(t, m, model.Request{Thread: "empty", Call: "c"})
	request := hello()
	request.Tools, request.Context = tools("crm.find"), "You can find."
	answer(t, m, answered(request, answer(t, m, request)))
	var inputs []string
	for _, request := range server.Requests() {
		inputs = append(inputs, string(request.Raw))
	}
	validate(t, "RunAgentInputSchema", strings.Join(inputs, "\n"))

	post, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.AGUIURL(), bytes.NewReader(server.Requests()[2].Raw))
	same(t, err, nil)
	response, err := http.DefaultClient.Do(post)
	same(t, err, nil)
	defer response.Body.Close()
	stream, err := io.ReadAll(response.Body)
	same(t, err, nil)
	validate(t, "EventSchemas", strings.ReplaceAll(string(stream), "data: ", ""))
}
