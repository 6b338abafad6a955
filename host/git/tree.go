package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"docket/domain/file"
	"docket/domain/lane"
)

// An Attempt says which worktree is wanted.
type Attempt struct {
	Job lane.JobID
	// Checkout must have its BaseCommit.
	Checkout lane.Checkout
	// Fetch gets the bundle of a commit that this machine lacks.
	Fetch func(context.Context, file.Ref) ([]byte, error)
	// Copy names ignored files and folders in the clone's work folder that a build needs. They are never committed.
	Copy []string
	// Prefix stands in for the clone's, where there is no clone.
	Prefix string
	// NoFiles leaves the worktree empty, for a merge that nothing will run in.
	NoFiles bool
}

// A Tree is the worktree of one attempt.
type Tree struct {
	// Root holds the files, and Work is the folder in it that matches the host's work folder.
	Root, Work string
	// Scratch is an empty folder that is removed with the tree.
	Scratch string
	// Start is the commit that the attempt builds on.
	Start lane.Commit
	// Conflict is what merging the lane's earlier work left marked in the files.
	Conflict *lane.Conflict

	slot    slot
	attempt Attempt
	clone   *Clone
	repo    repository
	files   *checkout
}

// Checkout makes the worktree in which an agent works, reviews, plans or reports.
func (s Store) Checkout(ctx context.Context, a Attempt) (*Tree, error) {
	return s.build(ctx, a, func(t *Tree) (files string, err error) {
		if t.Start, err = t.start(ctx); err != nil || a.Checkout.Earlier.Commit == "" {
			return string(t.Start), err
		}
		if err := t.obtain(ctx, a.Checkout.Earlier); err != nil {
			return "", err
		}
		files, t.Conflict, err = t.mergeFiles(ctx, t.Start, a.Checkout.Earlier.Commit)
		return files, err
	})
}

// Merge merges a lane's commit into its job's branch, and returns either a worktree whose Start is the result, or the
// conflict. The branch does not move until Publish.
func (s Store) Merge(ctx context.Context, a Attempt) (*Tree, *lane.Conflict, error) {
	t, err := s.build(ctx, a, func(t *Tree) (_ string, err error) {
		t.Start, err = t.mergeAll(ctx, append([]lane.Revision{t.head()}, a.Checkout.Onto...))
		return string(t.Start), err
	})
	if conflicted, ok := errors.AsType[*conflictError](err); ok {
		return nil, conflicted.Conflict, nil
	}
	return t, nil, err
}

// build makes a worktree of the files that choose returns, once it has set the tree's Start.
func (s Store) build(ctx context.Context, a Attempt, choose func(*Tree) (string, error)) (_ *Tree, err error) {
	base := a.Checkout.BaseCommit
	if err := errors.Join(checkIDs(base), checkJob(a.Job)); err != nil {
		return nil, err
	}
	var ignored string
	if s.Clone != nil {
		a.Prefix = s.Clone.Prefix
		if ignored, err = s.Clone.ignored(ctx); err != nil {
			return nil, err
		}
	}
	t := &Tree{attempt: a, clone: s.Clone}
	if t.slot, err = s.reserve(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = t.Remove() // or else the next sweep does
		}
	}()
	t.Root, t.Scratch = t.path("tree"), t.path("scratch")
	t.Work = filepath.Join(t.Root, a.Prefix)
	if t.repo, err = newRepository(t.path("host"), base, ignored, s.lenders(base)...); err != nil {
		return nil, err
	}
	if s.Clone != nil && !s.received(base) {
		if err := s.Clone.complete(ctx, base); err != nil {
			return nil, err
		}
	}
	if err := t.obtain(ctx, lane.Revision{Commit: base}); err != nil {
		return nil, err
	}
	files, err := choose(t)
	if err != nil {
		return nil, err
	} else if a.NoFiles {
		return t, nil
	}
	if t.files, err = newCheckout(ctx, t.repo, files, t.Root, s.Clone); err != nil {
		return nil, err
	}
	if err := t.files.borrow(s.Clone, a.Prefix, a.Copy); err != nil {
		return nil, err
	}
	return t, t.equipAgent(ctx, ignored)
}

func (t *Tree) path(names ...string) string {
	return filepath.Join(append([]string{t.slot.dir}, names...)...)
}

// head is the job's branch so far.
func (t *Tree) head() lane.Revision {
	return cmp.Or(t.attempt.Checkout.Head, lane.Revision{Commit: t.attempt.Checkout.BaseCommit})
}

func (t *Tree) start(ctx context.Context) (lane.Commit, error) {
	c := t.attempt.Checkout
	if len(c.Onto) == 0 {
		return c.BaseCommit, nil
	}
	start, err := t.mergeAll(ctx, c.Onto)
	if _, conflicted := errors.AsType[*conflictError](err); conflicted && c.Head.Commit != "" {
		return c.Head.Commit, t.obtain(ctx, c.Head)
	}
	return start, err
}

// equipAgent lays out the agent's git folder as that of a linked worktree. What git writes as it commits then lies in
// other folders than its configuration and its hooks, and a sandbox can allow the one without the other.
func (t *Tree) equipAgent(ctx context.Context, ignored string) error {
	shared, err := newRepository(t.path("agent"), t.Start, ignored, t.repo.dir)
	if err != nil {
		return err
	}
	own, branch := t.path("agent", "worktrees", "tree"), t.laneBranch()
	for _, dir := range append(t.Writable(), t.path("agent", "hooks")) {
		err = errors.Join(err, os.MkdirAll(dir, 0o700))
	}
	// Git locks packed-refs whenever it deletes a ref, beside the file that the link leads to.
	_ = os.Symlink(filepath.Join(own, "packed-refs"), t.path("agent", "packed-refs"))
	err = errors.Join(err, shared.name(branch, t.Start),
		writeFiles(t.Root, map[string]string{".git": "gitdir: " + own + "\n"}),
		writeFiles(own, map[string]string{
			"HEAD":      "ref: refs/heads/" + branch + "\n",
			"commondir": "../..\n",
			"gitdir":    filepath.Join(t.Root, ".git") + "\n",
			"index":     contentOf(t.files.index),
		}))
	if err != nil {
		return err
	}
	return t.files.hideLargeFiles(ctx, filepath.Join(own, "index"))
}

// Writable returns the folders that an agent needs to change, to edit files and to make commits of its own.
func (t *Tree) Writable() []string {
	return []string{t.Root, t.Scratch, t.path("agent", "worktrees", "tree"), t.path("agent", "objects"), t.path("agent", "refs"), t.path("agent", "logs")}
}

// Readable returns the folders that an agent's git reads besides.
func (t *Tree) Readable() []string {
	objects := filepath.Join(t.repo.dir, "objects")
	return borrowed(objects, []string{t.path("agent"), objects})
}

// Remove deletes the worktree, and those of its commits that have not been published.
func (t *Tree) Remove() error { return t.slot.remove() }
