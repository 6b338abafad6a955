package runs

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/eventstore"
)

func TestAStuckItemIsRetriedWithBackOffAndThenEndedButAnOutageIsWaitedOut(t *testing.T) {
	backedOff, always := []int{0, 1, 3, 7, 15}, make([]int, 40)
	for second := range always {
		always[second] = second
	}
	for name, c := range map[string]struct {
		move    func() error
		triedAt []int
		ended   bool
	}{
		"an error that keeps coming":  {func() error { return errors.New("a row cannot be read") }, backedOff, true},
		"a bug":                       {func() error { panic("nil") }, backedOff, true},
		"a refusal":                   {func() error { return fault.NotFound("run") }, backedOff, true},
		"an outage":                   {func() error { return eventstore.Unavailable(errors.New("no answer")) }, always, false},
		"an event of a newer release": {func() error { return event.ErrTooNew }, always, false},
	} {
		var (
			r            retries
			now, healthy int
			triedAt      []int
			ended        bool
		)
		stuck := item{"stuck", func() error { triedAt = append(triedAt, now); return c.move() }, func(error) error { ended = true; return nil }}
		list := func(context.Context) ([]item, error) {
			neighbour := item{name: "healthy", move: func() error { healthy++; return nil }}
			if ended {
				return []item{neighbour}, nil
			}
			return []item{stuck, neighbour}, nil
		}
		for now = range always {
			r.round(t.Context(), list, time.Unix(int64(now), 0))
		}
		if !slices.Equal(triedAt, c.triedAt) || ended != c.ended || healthy != len(always) {
			t.Errorf("%s: tried at %v, ended: %v; its neighbour moved %d times", name, triedAt, ended, healthy)
		}
	}
}
