package esdbtest

import (
	"context"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A Fault is what goes wrong with one call.
type Fault int

// The faults of appends, and then those of reads.
const (
	None Fault = iota
	// LoseRequest writes nothing, and fails in a way that leaves the outcome unknown.
	LoseRequest
	// LoseReply writes, and then fails in the same ways.
	LoseReply
	// Silence writes, and never answers.
	Silence

	// BreakRead fails a read half way through.
	BreakRead
	// NoLeader fails a read with the same vague code as a bad position has.
	NoLeader
	// StrayFrame sends a checkpoint, which only a subscription should have.
	StrayFrame
)

// A Plan picks the fault for the nth call since it was set, counting from 1.
type Plan func(n int) Fault

// Every plans a fault for every nth call.
func Every(n int, fault Fault) Plan {
	return func(i int) Fault {
		if i%n == 0 {
			return fault
		}
		return None
	}
}

// First plans faults for the next calls, one each.
func First(faults ...Fault) Plan {
	return func(n int) Fault {
		if n <= len(faults) {
			return faults[n-1]
		}
		return None
	}
}

type schedule struct {
	plan  Plan
	calls int
}

type faults struct {
	faultsMu       sync.Mutex
	appends, reads schedule
	frozen         chan struct{}
	dropped        chan struct{}
	injected       atomic.Int64
}

// FailAppends sets the plan for appends. With nil they work again.
func (f *faults) FailAppends(plan Plan) { f.set(&f.appends, plan) }

// FailReads sets the plan for reads. With nil they work again.
func (f *faults) FailReads(plan Plan) { f.set(&f.reads, plan) }

// Injected counts the faults that plans have caused.
func (f *faults) Injected() int64 { return f.injected.Load() }

func (f *faults) set(s *schedule, plan Plan) {
	f.faultsMu.Lock()
	defer f.faultsMu.Unlock()
	*s = schedule{plan: plan}
}

func (f *faults) next(s *schedule) Fault {
	f.faultsMu.Lock()
	defer f.faultsMu.Unlock()
	if s.plan == nil {
		return None
	}
	s.calls++
	fault := s.plan(s.calls)
	if fault != None {
		f.injected.Add(1)
	}
	return fault
}

// unknownOutcome takes the three codes in turn.
func (f *faults) unknownOutcome() error {
	code := []codes.Code{codes.Aborted, codes.DeadlineExceeded, codes.Unavailable}[f.Injected()%3]
	return status.Error(code, "Operation timed out")
}

// Freeze has the node accept calls and answer none, until thaw is called.
func (f *faults) Freeze() (thaw func()) {
	frozen := make(chan struct{})
	f.faultsMu.Lock()
	defer f.faultsMu.Unlock()
	f.frozen = frozen
	return func() { close(frozen) }
}

func (f *faults) thawed(ctx context.Context) error {
	f.faultsMu.Lock()
	frozen := f.frozen
	f.faultsMu.Unlock()
	if frozen != nil {
		select {
		case <-frozen:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// DropSubscriptions ends every live subscription.
func (f *faults) DropSubscriptions() {
	f.faultsMu.Lock()
	defer f.faultsMu.Unlock()
	if f.dropped != nil {
		close(f.dropped)
		f.dropped = nil
	}
}

func (f *faults) nextDrop() <-chan struct{} {
	f.faultsMu.Lock()
	defer f.faultsMu.Unlock()
	if f.dropped == nil {
		f.dropped = make(chan struct{})
	}
	return f.dropped
}
