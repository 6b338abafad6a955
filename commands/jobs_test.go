package commands

import (
	"context"
	"sync/atomic"
	"testing"

	"docket/domain/run"
)

type panickingDirectory struct {
	Directory
	asked *atomic.Int32
}

func (d panickingDirectory) Order(context.Context, run.ID) (run.Order, error) {
	d.asked.Add(1)
	panic("the run cannot be read")
}

func TestARunThatCannotBeCancelledEndsNeitherTheNodeNorTheOtherCancellations(t *testing.T) {
	var asked atomic.Int32
	svc := &Service{directory: panickingDirectory{asked: &asked}}
	if svc.abandon(t.Context(), "job", []run.ID{"a_1", "b_1"}); asked.Load() != 2 {
		t.Errorf("%d of 2 runs were tried", asked.Load())
	}
}
