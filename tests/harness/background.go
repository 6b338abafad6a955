package harness

import (
	"sync"
	"sync/atomic"
	"testing"
)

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
