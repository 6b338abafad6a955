package main

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const callers = 64

// A job is what each caller does over and over. n counts the calls of all of them, from 0.
type job func(ctx context.Context, n int) error

// rate is a trial of how many times a second the callers can do a job. Its clock stops once settle, if there is one, has returned.
func rate(ctx context.Context, do job, settle func(context.Context) error) trial {
	return func() (float64, error) {
		began := time.Now()
		done, err := drive(ctx, do, func(int) bool { return time.Since(began) < *length })
		if err == nil && settle != nil {
			err = settle(ctx)
		}
		return float64(done) / time.Since(began).Seconds(), err
	}
}

// repeat has the callers do a job so many times in all.
func repeat(ctx context.Context, times int, do job) error {
	_, err := drive(ctx, do, func(n int) bool { return n < times })
	return err
}

// drive returns how many calls were made. Any that fails ends them all.
func drive(ctx context.Context, do job, more func(n int) bool) (int64, error) {
	var begun, done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range callers {
		group.Go(func() error {
			for n := int(begun.Add(1)) - 1; more(n); n = int(begun.Add(1)) - 1 {
				if err := do(ctx, n); err != nil {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return done.Load(), err
}

// timed is a trial of how many milliseconds something takes.
func timed(do func() error) trial {
	return func() (float64, error) {
		began := time.Now()
		err := do()
		return time.Since(began).Seconds() * 1000, err
	}
}

// longestWait bounds any wait for a server.
const longestWait = 20 * time.Minute

// await asks until the answer is yes. It asks less often as time passes, and is never late by more than a fiftieth.
func await(ctx context.Context, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	for began := time.Now(); ctx.Err() == nil; time.Sleep(2*time.Millisecond + time.Since(began)/50) {
		if yes, err := done(); yes || err != nil {
			return err
		}
	}
	return ctx.Err()
}
