package commands

import (
	"testing"

	"docket/domain/run"
	"docket/eventstore"
)

func TestAnAppendThatIsNotTracedAllocatesNothingForIt(t *testing.T) {
	s, events, ctx := &stream{name: "run-1", category: run.Runs}, make([]eventstore.Event, 3), t.Context()
	allocations := testing.AllocsPerRun(1000, func() { endAppend(s.traceAppend(ctx, Call{Sequel: true}, events), eventstore.ErrConflict) })
	if allocations != 0 || events[0].Traceparent != "" {
		t.Errorf("%v allocations, and the traceparent %q", allocations, events[0].Traceparent)
	}
}
