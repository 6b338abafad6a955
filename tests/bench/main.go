// Bench measures Docket beside a baseline in the same run, and prints each ratio with its target.
// The load comes from this process, over loopback, to servers in processes of their own. docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"time"

	"docket/tests/pgtest"
)

var (
	binary    = flag.String("docket", "bin/docket", "the binary to measure")
	unerasing = flag.String("without-erasure", "", "a binary that has no erasure, to measure what that costs")
	length    = flag.Duration("time", 3*time.Second, "how long each run of a rate lasts")
	runs      = flag.Int("runs", 3, "how many runs of each, taken in turn; the median counts")
	only      = flag.String("only", "", "measure only what matches, such as postgres, or sqlite/(commands|queries)")
	largeLog  = flag.Int("events", 1_000_000, "how many events the large log holds; the small one, and the long stream, hold a tenth")
	onlyLarge = flag.Bool("history", false, "short for -only /scale")
	serving   = flag.Bool("bare", false, "be the bare server")
)

// A backend is where Docket keeps its data.
type backend string

const (
	onSQLite   backend = "sqlite"
	onPostgres backend = "postgres"
)

var benchmarks = []struct {
	name    string
	measure func(context.Context, backend) error
}{
	{"appends", measureAppends}, {"commands", measureCommands}, {"queries", measureQueries},
	{"fanout", measureFanOut}, {"latency", measureLatency}, {"sockets", measureIdleSockets},
	{"runs", measureRuns}, {"lane", measureLane}, {"document", measureDocument}, {"word", measureWord},
	{"erasure", measureCostOfErasure}, {"stream", measureLongStream}, {"scale", measureScale},
}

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
	if *onlyLarge {
		*only += "/scale"
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	fmt.Printf("%d cores; %d callers; medians of %d runs\n%s\n", runtime.NumCPU(), callers, *runs, heading)
	for _, b := range benchmarks {
		for _, on := range []backend{onSQLite, onPostgres} {
			name := string(on) + "/" + b.name
			if !wanted.MatchString(name) {
				continue
			}
			fmt.Println(name)
			if err := b.measure(ctx, on); errors.Is(err, pgtest.ErrNotInstalled) {
				fmt.Println("  skipped:", err)
			} else if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}
