package wire

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"docket/workers/model"
)

// silentFor returns how long an attempt that hears nothing lasts, in a run that has so much time left.
func silentFor(t *testing.T, c *Caller, request model.Request, left time.Duration) time.Duration {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), left)
	defer cancel()
	began := time.Now()
	_, err := c.Answer(ctx, request, nil, func(ctx context.Context, _ *Draft) error { <-ctx.Done(); return ctx.Err() })
	if !errors.Is(err, model.ErrSilent) {
		t.Fatal(err)
	}
	return time.Since(began)
}

func TestALongPromptIsGivenTimeToBeReadButNotTheWholeRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			size       int
			left, want time.Duration
		}{
			{0, 10 * time.Minute, 2 * time.Minute},
			{3000, 10 * time.Minute, 3 * time.Minute},
			{90_000, 10 * time.Minute, 5 * time.Minute},
			{90_000, 3 * time.Minute, 2 * time.Minute},
			{18_000, time.Hour, 8 * time.Minute},
		} {
			request := model.Request{Instruction: strings.Repeat("x", c.size)}
			if lasted := silentFor(t, NewCaller(model.Settings{}), request, c.left); lasted != c.want {
				t.Errorf("with %d bytes and %s left, the call lasted %s", c.size, c.left, lasted)
			}
		}
	})
}

func TestWaitingBehindACallThatIsBeingAnsweredIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, first := NewCaller(model.Settings{}), make(chan error, 1)
		go func() {
			_, err := c.Answer(t.Context(), model.Request{}, nil, func(ctx context.Context, draft *Draft) error {
				for range 5 {
					time.Sleep(time.Minute) // on the test's own clock
					draft.Say("word ")
					draft.watch.hear()
				}
				return ctx.Err()
			})
			first <- err
		}()
		synctest.Wait()
		if lasted, err := silentFor(t, c, model.Request{}, time.Hour), <-first; lasted != 7*time.Minute || err != nil {
			t.Errorf("the second call lasted %s, and the first ended with %v", lasted, err)
		}
	})
}
