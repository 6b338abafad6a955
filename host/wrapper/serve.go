package wrapper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"docket/domain/lane"
)

// ServeStdio carries out one order from the process's input. The process must end when it returns.
func ServeStdio(ctx context.Context) error {
	ctx, stop := outliveTerminal(ctx)
	defer stop()
	// A read of the input cannot be interrupted, and one of a pipe can.
	in, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, os.Stdin)
		feed.CloseWithError(err)
	}()
	return serve(ctx, in, os.Stdout, io.Discard)
}

// ServePane takes one link after another from a host's socket, for as long as the host listens, and shows on a
// terminal what happens.
func ServePane(ctx context.Context, socket string, terminal io.Writer) error {
	ctx, stop := outliveTerminal(ctx)
	defer stop()
	ignoreFlowControl(ctx)
	for {
		link, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if err != nil {
			return err
		}
		if err := serve(ctx, link, link, terminal); err != nil {
			fmt.Fprintln(inert{terminal}, err)
		}
	}
}

// ignoreFlowControl keeps a stray Ctrl-S in a pane from blocking the agent's output, and with that the agent.
func ignoreFlowControl(ctx context.Context) {
	stty := exec.CommandContext(ctx, "stty", "-ixon")
	stty.Stdin = os.Stdin
	_ = stty.Run() // without it, Ctrl-Q still resumes
}

// outliveTerminal turns the signals that would kill the wrapper before its agent into the end of a context.
func outliveTerminal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGPIPE, syscall.SIGQUIT, syscall.SIGTERM, os.Interrupt)
}

func serve(ctx context.Context, in io.ReadCloser, out, terminal io.Writer) error {
	var listener sync.WaitGroup
	defer listener.Wait()
	defer in.Close()
	w := newWire(in, out)
	keepOpen := context.AfterFunc(ctx, func() { _ = in.Close() })
	order, err := awaitOrder(w, terminal)
	if keepOpen(); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var (
		asks    = &relay{wire: w, waiting: map[int]chan Verdict{}}
		supply  = &supplies{wire: w, chunks: make(chan chunk)}
		repairs = make(chan lane.Assignment, 1)
	)
	listener.Go(func() {
		defer stop()
		silence := time.AfterFunc(order.silence(), stop)
		defer silence.Stop()
		for f, err := w.receive(); err == nil; f, err = w.receive() {
			switch silence.Reset(order.silence()); {
			case f.Verdict != nil:
				asks.answer(f.Ask, *f.Verdict)
			case f.Chunk != nil:
				pass(ctx, supply.chunks, *f.Chunk)
			case f.Repair != nil:
				pass(ctx, repairs, *f.Repair)
			}
		}
	})
	output := &forwarder{to: w, waiting: tail{limit: maxWaiting}}
	listener.Go(func() { output.run(ctx) })
	conclude := func(outcome Outcome) error {
		if ctx.Err() != nil && outcome.Failure != nil {
			outcome.Failure = Failed(lane.AgentFailed, "The agent was stopped: its pane was closed, or its wrapper was signalled or lost touch with the host.").Failure
		}
		output.flush()
		return w.send(frame{Outcome: &outcome})
	}

	at := &attempt{Order: *order, ask: asks.ask, supply: supply, screen: io.MultiWriter(inert{terminal}, output)}
	defer at.cleanUp()
	if err := at.prepare(ctx); err != nil {
		return conclude(unready(err))
	} else if order.Assignment == nil {
		return conclude(Outcome{})
	}
	for round := *order.Assignment; ; {
		outcome := at.play(ctx, round)
		if err := conclude(outcome); err != nil || outcome.Failure != nil {
			return err
		}
		select {
		case round = <-repairs:
		case <-ctx.Done():
			return nil
		}
	}
}

func pass[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

func awaitOrder(w *wire, terminal io.Writer) (*Order, error) {
	for {
		f, err := w.receive()
		if err != nil || f.Order != nil {
			return f.Order, err
		}
		if f.Title != "" {
			fmt.Fprintf(terminal, "\x1b]2;%s\x1b\\", withoutControls([]byte(f.Title)))
		}
		_, _ = inert{terminal}.Write(f.Text)
	}
}
