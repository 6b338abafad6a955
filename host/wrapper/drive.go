package wrapper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"docket/domain/lane"
	"docket/platform/wait"
)

const (
	// hangUpTime is how long a wrapper has to end its agent and go.
	hangUpTime = exitGrace + 3*time.Second
	// beats is how many signs of life a host gives in the time that its wrapper waits for one.
	beats = 5
)

// A Link reaches a wrapper. Closing the writing half tells it to stop.
type Link interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// An Asker gets a question decided. It denies when its context ends.
type Asker func(context.Context, lane.Question) Verdict

// Drive has a wrapper carry out an order, and closes the link. If ctx ends first, it waits for the agent to be ended.
// The output of a remote agent goes to screen.
func Drive(ctx context.Context, link Link, order Order, ask Asker, screen io.Writer) (Outcome, error) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	over, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()

	w := newWire(link, link)
	helpers.Go(func() {
		<-ctx.Done()
		_ = link.CloseWrite() // it fails only if the wrapper has gone already
		if wait.Sleep(over, hangUpTime) {
			_ = link.Close()
		}
	})
	helpers.Go(func() {
		// A send that fails shows below, as the link's end.
		for err := w.send(frame{Order: &order}); err == nil && wait.Sleep(ctx, order.silence()/beats); {
			err = w.send(frame{})
		}
	})
	for {
		switch f, err := w.receive(); {
		case err != nil:
			return Outcome{}, cmp.Or(context.Cause(ctx), link.Close(), fmt.Errorf("the run wrapper went away: %w", err))
		case f.Outcome != nil:
			_ = link.Close() // the outcome is whole, however the wrapper ends
			return *f.Outcome, nil
		case f.Question != nil:
			helpers.Go(func() { _ = w.send(frame{Ask: f.Ask, Verdict: new(ask(ctx, *f.Question))}) })
		default:
			_, _ = screen.Write(f.Text) // a lane does not depend on being watched
		}
	}
}

// silence is how long a wrapper goes on without word from its host. It is a lease and one beat, so the lease
// has lapsed by then, and a host that was only held up has the lane queued again and not failed.
func (o Order) silence() time.Duration {
	if o.Assignment == nil || o.Assignment.LeaseSeconds <= 0 {
		return time.Minute
	}
	return time.Duration(o.Assignment.LeaseSeconds) * time.Second * beats / (beats - 1)
}

// Screen returns a writer to the terminal of a wrapper that has been given no order.
func Screen(link Link) io.Writer { return newWire(link, link) }

// Title names the terminal of a wrapper.
func Title(link Link, title string) error { return newWire(link, link).send(frame{Title: title}) }

// A child is a link over the input and output of a process: a wrapper, or an ssh that leads to one.
type child struct {
	io.Reader
	io.Writer
	input io.Closer
	close func() error
}

// Start runs a command that speaks as a wrapper does.
func Start(argv, env []string) (Link, error) {
	ctx, kill := context.WithCancel(context.Background())
	cmd, stderr := exec.CommandContext(ctx, argv[0], argv[1:]...), &tail{limit: maxComplaint}
	// Apart from the host's group, it outlives whatever kills that for long enough to end the agent.
	cmd.Env, cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = env, stderr, ownGroup(), time.Second
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	return child{Reader: out, Writer: in, input: in, close: sync.OnceValue(func() error {
		defer kill()
		defer time.AfterFunc(hangUpTime, kill).Stop()
		_, _ = in.Close(), out.Close()
		if err := cmd.Wait(); err != nil {
			return fmt.Errorf("%s ended with %w: %s", argv[0], err, strings.TrimSpace(stderr.String()))
		}
		return nil
	})}, nil
}

func (c child) CloseWrite() error { return c.input.Close() }
func (c child) Close() error      { return c.close() }
