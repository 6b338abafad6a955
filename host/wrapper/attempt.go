package wrapper

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/bus"
	"docket/host/git"
	"docket/host/sandbox"
)

// An attempt is an order that is being carried out. Its repair round finds the files as its first round left them.
type attempt struct {
	Order
	ask    Asker
	supply *supplies
	screen io.Writer

	self  string
	agent adapter.Adapter
	place Place

	// In a repository.
	store git.Store
	tree  *git.Tree

	// In a plain folder.
	lock        *flock.Flock
	before      listing
	emptyFolder string
}

// prepare makes the attempt's place ready.
func (at *attempt) prepare(ctx context.Context) (err error) {
	if at.State = cmp.Or(at.State, DefaultState()); at.State != "" {
		if at.State, err = filepath.Abs(at.State); err != nil {
			return err
		}
		at.Hidden = append(at.Hidden, at.State)
	}
	if at.self, err = os.Executable(); err != nil {
		return err
	}
	switch {
	case at.Assignment == nil && len(at.Files) == 0:
		return nil
	case at.Assignment == nil:
		return bus.Write(at.Work, at.Job, at.Files)
	case at.Merged != nil:
		at.place = *at.Merged
		return nil
	}
	if at.agent, err = adapter.New(at.Agent); err != nil {
		return err
	}
	if at.Remote {
		if err := at.admit(ctx); err != nil {
			return err
		}
	}
	enter := at.enterFolder
	if at.Assignment.Checkout != nil {
		enter = at.checkOut
	}
	if err := enter(ctx); err != nil {
		return err
	}
	root, err := at.place.open()
	if err != nil {
		return err
	}
	defer root.Close()
	return bus.Write(at.place.Work, at.Job, at.Files)
}

// admit finds out on another box what the host did on its own when it started.
func (at *attempt) admit(ctx context.Context) error {
	manifest, err := at.agent.Capabilities(ctx)
	if err != nil {
		return err
	}
	manifest.Support.Tmux, manifest.Checks = true, at.Assignment.Checks // the pane is on the host
	if err := at.Sandbox.Limit(&manifest); err != nil {
		return err
	}
	if len(manifest.Checks) < len(at.Checks) {
		return errors.New("nothing here can confine its checks")
	}
	return manifest.Offers(*at.Assignment)
}

func (at *attempt) enterFolder(ctx context.Context) (err error) {
	if at.Work == "" {
		at.emptyFolder, err = os.MkdirTemp("", "docket-")
		at.place.Work = at.emptyFolder
		return err
	}
	if at.place.Work, err = filepath.Abs(at.Work); err != nil {
		return err
	}
	if at.Remote {
		if err := at.agent.Bootstrap(at.place.Work); err != nil {
			return err
		}
	}
	if at.Assignment.Permission == lane.Deny && len(at.Checks) == 0 {
		return nil
	}
	if err := at.fence(ctx); err != nil {
		return err
	}
	at.before = list(ctx, at.place.Work)
	return nil
}

// play runs one round.
func (at *attempt) play(ctx context.Context, a lane.Assignment) Outcome {
	if at.Merged != nil {
		checks, err := at.check(ctx, at.place)
		if err != nil {
			return undelivered(err)
		}
		return Outcome{Parcel: &Parcel{Delivery: lane.Delivery{Checks: checks}}}
	}
	root, err := at.place.open()
	if err != nil {
		return unready(err)
	}
	defer root.Close()
	outcome := at.runAgent(ctx, a, root)
	if outcome.Failure != nil || a.Role != lane.Work {
		return outcome
	}
	receipt, invalid := lane.ParseReceipt([]byte(outcome.Report), a.Task, a.Tier)
	if invalid != nil {
		return outcome // the server says what is wrong with it
	}
	return outcome.With(at.deliver(ctx, root, receipt))
}

func (at *attempt) runAgent(ctx context.Context, a lane.Assignment, root *os.Root) Outcome {
	policy, err := at.policy(at.place, a.Permission == lane.Deny)
	if err != nil {
		return unready(err)
	}
	defer func() { _ = sandbox.RemoveAll(policy.Scratch) }()
	launch := adapter.Launch{
		Assignment: a, Work: policy.Work, Bus: filepath.Join(policy.Work, bus.Folder(a.Job)),
		Scratch: policy.Scratch, Self: at.self, Sandbox: at.Sandbox.Kind(),
	}
	if err := at.agent.Preflight(ctx, launch); err != nil {
		return unready(err)
	}
	process, err := at.agent.Dispatch(launch)
	if err != nil {
		return unready(err)
	}
	address, stop, err := takeQuestions(ctx, at.ask)
	if err != nil {
		return unready(err)
	}
	defer stop()
	process.Env = append(process.Env, AskVariable+"="+address)
	process, release, err := policy.Confine(process)
	if err != nil {
		return unready(err)
	}
	defer release()

	var usage *lane.Usage
	outcome := collect(root, a, func() ending {
		stdout, stderr, observer := &tail{limit: maxOutput}, &tail{limit: maxComplaint}, adapter.Observe(at.Agent, launch, at.screen)
		err := execute(ctx, process, launch.Work, io.MultiWriter(stdout, observer.Stdout), io.MultiWriter(stderr, observer.Stderr))
		if usage = observer.End(); err != nil {
			err = errors.New(err.Error() + ": " + explained(policy, stderr.String()))
		}
		message, unreadable := at.agent.Collect(launch, []byte(stdout.String()))
		return ending{message, err, unreadable}
	})
	outcome.Usage = usage
	return outcome
}
