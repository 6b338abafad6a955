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

// silentFor returns how long an attempt that hears nothing lasts.
func silentFor(t *testing.T, c *Caller, request model.Request) time.Duration {
	t.Helper()
	began := time.Now()
	_, err := c.Answer(t.Context(), request, nil, func(ctx context.Context, _ *Draft) error { <-ctx.Done(); return ctx.Err() })
	if !errors.Is(err, model.ErrSilent) {
		t.Fatal(err)
	}
	return time.Since(began)
}

func TestALongPromptIsGivenTimeToBeRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewCaller(model.Settings{})
		short, long := silentFor(t, c, model.Request{}), silentFor(t, c, model.Request{Instruction: strings.Repeat("x", 18_000)})
		if short != 2*time.Minute || long != 8*time.Minute {
			t.Errorf("the calls lasted %s and %s", short, long)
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
		if lasted, err := silentFor(t, c, model.Request{}), <-first; lasted != 7*time.Minute || err != nil {
			t.Errorf("the second call lasted %s, and the first ended with %v", lasted, err)
		}
	})
}
