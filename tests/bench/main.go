// Bench measures the built binary beside a baseline in the same run, and prints the ratio.
// The load comes from this process, over loopback, to servers in processes of their own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"time"

	"docket/tests/pgtest"
)

var (
	binary  = flag.String("docket", "bin/docket", "the binary to measure")
	length  = flag.Duration("time", 4*time.Second, "how long each run lasts")
	runs    = flag.Int("runs", 3, "how many runs of each, taken in turn; the median counts")
	only    = flag.String("only", "", "measure only this database: sqlite or postgres")
	history = flag.Bool("history", false, "measure filters on a history of a million events instead; this takes minutes")
	serving = flag.Bool("bare", false, "be the bare gin server")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	run := measure
	if *serving {
		run = serveBare
	}
	err := run(ctx)
	stop()
	pgtest.Shutdown()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func measure(ctx context.Context) error {
	measureOn := measureRates
	if *history {
		measureOn = measureHistory
		fmt.Printf("%-58s %10d %10d %7s\n", "milliseconds for a page, median, by events in the log", smallHistory, largeHistory, "ratio")
	} else {
		fmt.Printf("%d cores, %d connections, median of %d runs of %s\n\n", runtime.NumCPU(), connections, *runs, *length)
		fmt.Printf("%-58s %10s %10s %7s\n", "per second", "Docket", "bare gin", "ratio")
	}
	for _, database := range []string{"sqlite", "postgres"} {
		if *only != "" && *only != database {
			continue
		}
		if err := measureOn(ctx, database); errors.Is(err, pgtest.ErrNotInstalled) {
			fmt.Println("skipped:", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func measureRates(ctx context.Context, database string) error {
	docket, err := startDocket(ctx, database, nil)
	if err != nil {
		return err
	}
	defer docket.stop()
	work, err := workloads(ctx, docket)
	if err != nil {
		return err
	}
	for _, w := range work {
		if err := compare(ctx, database, docket, w); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

func compare(ctx context.Context, database string, docket *server, w workload) error {
	answer, err := docket.call(ctx, w.method, w.path, w.body)
	if err != nil {
		return err
	}
	bare, err := startBare(ctx, answer)
	if err != nil {
		return err
	}
	defer bare.stop()

	var ours, theirs []float64
	for range *runs {
		baseline, err := load(ctx, bare, w)
		if err != nil {
			return err
		}
		rate, err := load(ctx, docket, w)
		if err != nil {
			return err
		}
		ours, theirs = append(ours, rate), append(theirs, baseline)
	}
	fmt.Printf("%-58s %10.0f %10.0f %6.1f%%\n", database+": "+w.name, median(ours), median(theirs), 100*median(ours)/median(theirs))
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
