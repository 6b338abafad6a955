package wrapper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"docket/domain/file"
	"docket/domain/lane"
	"docket/host/git"
)

const fencePoll = 50 * time.Millisecond

// A Place is where agents and checks run: a worktree, or a plain folder, which has only Work.
type Place struct {
	Work     string   `json:"work"`
	Root     string   `json:"root,omitempty"`
	Scratch  string   `json:"scratch,omitempty"`
	Readable []string `json:"readable,omitempty"`
	Writable []string `json:"writable,omitempty"`
}

// PlaceOf returns a worktree's.
func PlaceOf(t *git.Tree) Place {
	return Place{Work: t.Work, Root: t.Root, Scratch: t.Scratch, Readable: t.Readable(), Writable: t.Writable()}
}

// open refuses a work folder that has become a link out of its worktree, as the sandbox would allow whatever that leads to.
func (p Place) open() (*os.Root, error) {
	top := cmp.Or(p.Root, p.Work)
	within, err := filepath.Rel(top, p.Work)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenRoot(within)
}

// DefaultState returns where a machine keeps its worktrees, or "" if its user has no home.
func DefaultState() string {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "docket")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "docket")
}

// Plan returns how to check out an order's assignment, given a way to its bundles.
func (o Order) Plan(fetch func(context.Context, file.Ref) ([]byte, error)) git.Attempt {
	return git.Attempt{Job: o.Job, Checkout: *o.Assignment.Checkout, Fetch: fetch, Copy: o.Copy, Prefix: o.Prefix}
}

func (at *attempt) checkOut(ctx context.Context) (err error) {
	if at.State == "" {
		return errors.New("there is no folder for worktrees, as there is no home; set state")
	}
	clone, err := at.clone(ctx)
	if err != nil {
		return err
	}
	if at.store = (git.Store{Dir: at.State, Clone: clone}); at.Remote {
		if err := at.getBase(ctx); err != nil {
			return fmt.Errorf("getting the job's base: %w", err)
		}
	}
	if at.tree, err = at.store.Checkout(ctx, at.Plan(at.supply.bundle)); err != nil {
		return err
	}
	at.place = PlaceOf(at.tree)
	return nil
}

// clone returns nil on a box whose work folder is no clone of the job's repository.
func (at *attempt) clone(ctx context.Context) (*git.Clone, error) {
	if !at.Remote {
		return OpenClone(ctx, at.Work)
	}
	if _, err := os.Stat(at.Work); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	clone, err := git.Open(ctx, at.Work)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	at.Hidden = append(at.Hidden, clone.Top)
	if found, err := Identify(ctx, clone); err != nil || !found.Is(at.Repository) || clone.Prefix != at.Prefix {
		return nil, err
	}
	return clone, nil
}

// OpenClone is git.Open, but for a repository that has no commit yet. In that as a plain folder, agents could write hooks.
func OpenClone(ctx context.Context, folder string) (*git.Clone, error) {
	clone, err := git.Open(ctx, folder)
	if _, missing := os.Stat(filepath.Join(folder, ".git")); errors.Is(err, git.ErrNoRepository) && missing == nil {
		return git.Find(ctx, folder)
	}
	return clone, err
}

// Identify names the repository of a clone.
func Identify(ctx context.Context, clone *git.Clone) (lane.Repository, error) {
	origin, root, err := clone.Identify(ctx)
	return lane.NameRepository(origin, clone.Top, root), err
}

func (at *attempt) getBase(ctx context.Context) error {
	base := at.Assignment.Checkout.BaseCommit
	lacks, has, err := at.store.Lacks(ctx, base)
	if err != nil || !lacks {
		return err
	}
	history, feed := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		err := at.supply.get(ctx, Want{Has: has}, feed)
		feed.CloseWithError(err)
		sent <- err
	}()
	err = at.store.Receive(ctx, history, base)
	_ = history.Close()
	if unsent := <-sent; err != nil && unsent != nil && !errors.Is(unsent, io.ErrClosedPipe) {
		return unsent
	}
	return err
}

// fence waits until no other wrapper writes in a plain folder. The server holds such lanes back, but it does not
// know of an agent that is still being ended, or of a second host in the folder.
func (at *attempt) fence(ctx context.Context) error {
	at.lock = flock.New(at.place.Work, flock.SetFlag(os.O_RDONLY))
	_, _ = at.lock.TryLockContext(ctx, fencePoll) // not every system can lock a folder
	return ctx.Err()
}

// cleanUp removes the attempt's worktree, and any that a killed wrapper left. What it cannot remove, a later one tries again.
func (at *attempt) cleanUp() {
	if at.lock != nil {
		_ = at.lock.Close()
	}
	_ = os.RemoveAll(at.emptyFolder)
	if at.tree != nil {
		_ = at.tree.Remove()
	}
	if at.State != "" {
		_ = git.Store{Dir: at.State}.Sweep()
	}
}
