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

// A Driver is what a wrapper may call upon.
type Driver struct {
	Ask    Asker
	Supply func(context.Context, Want, io.Writer) error
	Screen io.Writer // takes the agent's output
}

// A Run is an order that a wrapper is carrying out.
type Run struct {
	link    Link
	wire    *wire
	driver  Driver
	helpers sync.WaitGroup

	ctx       context.Context
	stop, end context.CancelFunc
}

// Drive gives a wrapper an order. When ctx ends, the wrapper is told to stop. Close the run afterwards.
func Drive(ctx context.Context, link Link, order Order, driver Driver) *Run {
	r := &Run{link: link, wire: newWire(link, link), driver: driver}
	over, end := context.WithCancel(context.WithoutCancel(ctx))
	r.ctx, r.stop = context.WithCancel(ctx)
	r.end = end
	r.helpers.Go(func() {
		<-r.ctx.Done()
		_ = link.CloseWrite() // it fails only if the wrapper has gone already
		if wait.Sleep(over, hangUpTime) {
			_ = link.Close()
		}
	})
	r.helpers.Go(func() {
		// A send that fails shows in Outcome, as the link's end.
		for err := r.wire.send(frame{Order: &order}); err == nil && wait.Sleep(r.ctx, order.silence()/beats); {
			err = r.wire.send(frame{})
		}
	})
	return r
}

// Outcome waits for the end of a round. If the run's context ends first, it waits for the agent to be ended.
func (r *Run) Outcome() (Outcome, error) {
	for {
		switch f, err := r.wire.receive(); {
		case err != nil:
			return Outcome{}, cmp.Or(context.Cause(r.ctx), r.link.Close(), fmt.Errorf("the run wrapper went away: %w", err))
		case f.Outcome != nil:
			return *f.Outcome, nil
		case f.Question != nil:
			r.helpers.Go(func() { _ = r.wire.send(frame{Ask: f.Ask, Verdict: new(r.driver.Ask(r.ctx, *f.Question))}) })
		case f.Want != nil:
			r.supply(*f.Want)
		default:
			_, _ = r.driver.Screen.Write(f.Text) // a lane does not depend on being watched
		}
	}
}

// Repair starts another round, on the files as the last one left them.
func (r *Run) Repair(a lane.Assignment) {
	_ = r.wire.send(frame{Repair: &a}) // a failure shows in Outcome
}

// Close gives the wrapper time to remove its worktree, and closes the link.
func (r *Run) Close() {
	r.stop()
	_, _ = io.Copy(io.Discard, r.link)
	_ = r.link.Close() // the outcomes were whole, however the wrapper ends
	r.end()
	r.helpers.Wait()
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
