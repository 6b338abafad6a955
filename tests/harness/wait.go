package harness

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// patience is long, because it is only ever used up by a test that is failing.
const patience = time.Minute

// Eventually waits for something that another process does in its own time.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// InBackground repeats some work on each of n goroutines, until the work says no or stop is called.
func InBackground(t *testing.T, n int, work func() bool) (stop func()) {
	var (
		stopped atomic.Bool
		running sync.WaitGroup
	)
	for range n {
		running.Go(func() {
			for going := true; going && !stopped.Load(); {
				going = work()
			}
		})
	}
	stop = func() {
		stopped.Store(true)
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}
