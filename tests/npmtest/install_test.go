package npmtest_test

import (
	"os/exec"
	"testing"

	"docket/tests/npmtest"
)

func TestTheAGUISchemasLoad(t *testing.T) {
	node := exec.CommandContext(t.Context(), npmtest.Node(t), "-e", `require("@ag-ui/core/schemas").RunAgentInputSchema.safeParse({})`)
	node.Dir = npmtest.Dir(t)
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
