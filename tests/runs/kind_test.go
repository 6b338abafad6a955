package runs

import (
	"testing"

	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestARunSaysItsKind(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, runtest.Echo)
	chat := runtest.Ask(c.Builder, runtest.Open(c.Builder, "general-assistant"), "Hello.")
	expect.Equal(t, "a turn in a conversation", chat.Str("kind"), "chat")

	l := doctest.NewLease(c.Builder)
	turn := c.Builder.Post(l.Path+"/turns", harness.Obj{"text": "Hello.", "anchor_id": l.Due})
	expect.Equal(t, "a turn on a document", runtest.Answered(c.Builder, turn.Str("run_id")).Str("kind"), "document")
}
