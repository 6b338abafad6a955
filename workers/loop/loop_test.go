package loop

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/platform/wait"
)

// A backlog is a kind whose tasks are due until they are removed. Its tests run on synctest's clock.
type backlog struct {
	*Loop
	mu      sync.Mutex
	tasks   []Task
	started []string
}

func start(t *testing.T, slots int) *backlog {
	b := new(backlog)
	b.Loop = New(Kind{Name: "test", Slots: slots, LeaseTerm: 3 * time.Second, Due: func(context.Context, Want) ([]Task, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		return slices.Clone(b.tasks), nil
	}})
	var running sync.WaitGroup
	running.Go(func() { b.Run(t.Context()) })
	t.Cleanup(running.Wait)
	synctest.Wait()
	return b
}

func (b *backlog) add(tasks ...Task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tasks = append(b.tasks, tasks...)
}

func (b *backlog) remove(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tasks = slices.DeleteFunc(b.tasks, func(t Task) bool { return t.ID == id })
}

// calls adds tasks that each make one call of some length.
func (b *backlog) calls(name string, count int, share Share, length time.Duration) {
	for i := range count {
		id := fmt.Sprint(name, i)
		b.add(Task{ID: id, Share: share, Do: func(ctx context.Context, slot *Slot) error {
			b.mu.Lock()
			b.started = append(b.started, name)
			b.mu.Unlock()
			defer slot.Calling()()
			wait.Sleep(ctx, length)
			b.remove(id)
			return nil
		}})
	}
}

// after lets time pass, and returns the names of the calls that have begun.
func (b *backlog) after(d time.Duration) string {
	time.Sleep(d)
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.started, "")
}

func TestSlotsGoRoundWorkspacesThenPeopleThenClasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, 1)
		b.calls("b", 20, Share{"here", "builder", "trial", ""}, time.Second)
		b.calls("o", 2, Share{"here", "builder", "chat", ""}, time.Second)
		b.calls("c", 3, Share{"here", "colleague", "chat", ""}, time.Second)
		b.calls("E", 4, Share{"elsewhere", "outsider", "chat", ""}, time.Second)
		if got, want := b.after(13*time.Second), "bEcEoEcEbcobb"; got != want {
			t.Errorf("began %s, want %s", got, want)
		}
	})
}

func TestAFreeSlotGoesToWhoeverHoldsTheFewest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, 4)
		b.calls("a", 3, Share{Workspace: "a"}, 1900*time.Millisecond)
		b.after(DefaultPoll)
		b.calls("a'", 9, Share{Workspace: "a"}, time.Second)
		b.calls("b", 9, Share{Workspace: "b"}, 300*time.Millisecond)
		if got, want := b.after(1500*time.Millisecond), "aaabbbb"; got != want {
			t.Errorf("began %s, want %s", got, want)
		}
		if s := b.Stats(t.Context())[0]; s.Running != 4 || s.Waiting != 14 || time.Since(s.Since) != time.Second || s.Stuck != 0 {
			t.Errorf("the stats are %+v", s)
		}
	})
}

func TestSlowCallsMakeRoomOnlyForOtherGroupsAndWithinABound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, 2)
		b.calls("a", 3, Share{Group: "a"}, 90*time.Second)
		b.after(DefaultPoll)
		b.calls("b", 20, Share{}, 90*time.Second)
		if got := b.after(slowCall - DefaultPoll); got != "aa" {
			t.Fatalf("began %s, want two slots, and no more while their calls are young", got)
		}
		if got, want := b.after(time.Minute), "aa"+strings.Repeat("b", 2*overbooking-2); got != want {
			t.Errorf("began %s, want %s", got, want)
		}
		if got := b.after(time.Minute); strings.Count(got, "a") != 3 {
			t.Errorf("began %s: a slot that was left was not given again", got)
		}
	})
}

func TestAStuckTaskIsRetriedWithBackOffAndThenEndedButAnOutageIsWaitedOut(t *testing.T) {
	backedOff, always := []float64{0, 1, 3, 7, 15}, make([]float64, 80)
	for poll := range always {
		always[poll] = float64(poll) * DefaultPoll.Seconds()
	}
	for name, c := range map[string]struct {
		do      func() error
		triedAt []float64
		ended   bool
	}{
		"an error that keeps coming":  {func() error { return errors.New("a row cannot be read") }, backedOff, true},
		"a bug":                       {func() error { panic("nil") }, backedOff, true},
		"a refusal":                   {func() error { return fault.NotFound("run") }, backedOff, true},
		"an outage":                   {func() error { return eventstore.Unavailable(errors.New("no answer")) }, always, false},
		"an event of a newer release": {func() error { return event.ErrTooNew }, always, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var (
				triedAt []float64
				healthy int
				ended   bool
			)
			b, first := start(t, 2), time.Now().Add(DefaultPoll)
			b.add(Task{ID: "healthy", Do: func(context.Context, *Slot) error { healthy++; return nil }}, Task{
				ID: "stuck",
				Do: func(context.Context, *Slot) error {
					triedAt = append(triedAt, time.Since(first).Seconds())
					return c.do()
				},
				GiveUp: func(context.Context, error) error { ended = true; b.remove("stuck"); return nil },
			})
			b.after(10 * time.Second)
			stuck := b.Stats(t.Context())[0].Stuck
			b.after(30 * time.Second)
			if !slices.Equal(triedAt, c.triedAt) || ended != c.ended || healthy != len(always) {
				t.Errorf("%s: tried at %v, ended: %v; its neighbour moved %d times", name, triedAt, ended, healthy)
			}
			if left := b.Stats(t.Context())[0].Stuck; stuck != 1 || (left == 0) != ended {
				t.Errorf("%s: %d counted as stuck, and in the end %d", name, stuck, left)
			}
		})
	}
}

func TestALeaseIsRenewedAndItsLossStopsTheTaskWithoutAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, renewals, stopped := start(t, 1), 0, make(chan error)
		b.add(Task{
			ID: "leased", Lease: func(context.Context, time.Duration) error { b.remove("leased"); return nil },
			Renew: func(context.Context, time.Duration) error {
				renewals++
				return map[int]error{2: eventstore.ErrUnavailable, 4: ErrLeaseLost}[renewals]
			},
			Do: func(ctx context.Context, _ *Slot) error {
				<-ctx.Done()
				stopped <- context.Cause(ctx)
				return ctx.Err()
			},
		})
		cause := <-stopped
		synctest.Wait()
		if s := b.Stats(t.Context())[0]; !errors.Is(cause, ErrLeaseLost) || renewals != 4 || s.Running+s.Stuck != 0 {
			t.Errorf("stopped by %v after %d renewals, with %+v", cause, renewals, s)
		}
	})
}

func TestWorkThatCannotBeFoundIsReportedOnceForEachOutage(t *testing.T) {
	var logged strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	unreadable := errors.New("a row cannot be read")
	q := newQueue(Kind{Name: "test", Slots: 1})
	for _, err := range []error{unreadable, unreadable, nil, unreadable, unreadable} {
		q.Due = func(context.Context, Want) ([]Task, error) { return nil, err }
		q.round(t.Context())
	}
	if got := strings.Count(logged.String(), unreadable.Error()); got != 2 {
		t.Errorf("two outages were reported %d times:\n%s", got, &logged)
	}
}
