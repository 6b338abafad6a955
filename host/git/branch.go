package git

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"docket/domain/lane"
)

// ErrBranchInUse says that a job's branch has been left where it is, because a person is working on it.
var ErrBranchInUse = errors.New("the branch is in use")

// inTheWay is git's word for a branch that is being worked on, or for another that is named docket.
var inTheWay = regexp.MustCompile(`(?i)cannot force update|exists; cannot create`)

// Publish gives a commit to the clone, and moves the job's branch to it.
func (t *Tree) Publish(ctx context.Context, commit lane.Commit) error {
	if t.clone == nil {
		return ErrNoRepository
	}
	user, branch := t.clone.git, lane.Branch(t.attempt.Job)
	bundle, err := t.Bundle(ctx, commit, math.MaxInt)
	if err == nil && bundle != nil {
		err = user.unbundle(ctx, bundle, commit)
	}
	if err != nil {
		return err
	}
	state, err := user.text(ctx, "for-each-ref", "--format=%(objectname) %(worktreepath)", "refs/heads/"+branch)
	if err != nil {
		return err
	}
	if tip, checkedOut, _ := strings.Cut(state, " "); tip == string(commit) {
		return nil
	} else if checkedOut != "" {
		return fmt.Errorf("%w: %s is checked out in %s", ErrBranchInUse, branch, checkedOut)
	} else if tip != "" {
		// A commit of Docket's own may be left behind: its host was killed before the server heard of it.
		committers, err := user.text(ctx, "log", "--no-show-signature", "--format=<%ce>", tip, "--not", string(commit), "--")
		if err != nil {
			return err
		}
		if slices.ContainsFunc(strings.Fields(committers), func(email string) bool { return email != "<"+committerEmail+">" }) {
			return fmt.Errorf("%w: %s has commits that are not the job's", ErrBranchInUse, branch)
		}
	}
	// Unlike update-ref, this refuses a branch that is being rebased or bisected.
	err = user.with("LC_ALL=C").run(ctx, "branch", "--force", "--no-track", branch, string(commit))
	if err != nil && inTheWay.MatchString(err.Error()) {
		return fmt.Errorf("%w: %w", ErrBranchInUse, err)
	}
	return err
}

// Push sends a published commit to a remote as the job's branch, with the user's credentials. It never forces.
func (c *Clone) Push(ctx context.Context, remote string, job lane.JobID, commit lane.Commit) error {
	if err := checkIDs(commit); err != nil {
		return err
	}
	return c.git.run(ctx, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", remote, string(commit)+":refs/heads/"+lane.Branch(job))
}

// Switch brings a job's branch into the clone for a person, and checks it out. It only ever moves the branch forwards, and
// git refuses to overwrite changes that are not committed. It calls fetch only if the clone lacks the commit, and fetch
// returns no bundle if the job has none.
func (c *Clone) Switch(ctx context.Context, job lane.JobID, commit lane.Commit, fetch func() ([]byte, error)) error {
	if err := errors.Join(checkIDs(commit), checkJob(job)); err != nil {
		return err
	}
	if err := c.obtain(ctx, commit, fetch); err != nil {
		return err
	}
	if err := c.requireKinship(ctx, commit); err != nil {
		return err
	}
	// These run the person's own hooks, as they would if typed.
	attended := func(args ...string) error { return c.git.exec(ctx, nil, nil, nil, args) }
	branch := lane.Branch(job)
	if folder, err := c.git.commit(ctx, "refs/heads/"+path.Dir(branch)); err != nil {
		return err
	} else if folder != "" {
		return fmt.Errorf("git cannot make %s beside your branch %s; rename that with `git branch --move %[2]s NAME`", branch, path.Dir(branch))
	}
	tip, err := c.git.commit(ctx, "refs/heads/"+branch)
	if err != nil {
		return err
	}
	shared := string(tip)
	if tip != "" {
		if shared, err = c.git.text(ctx, "merge-base", string(tip), string(commit)); err != nil && !saidNo(err) {
			return err
		}
	}
	bare, err := c.git.text(ctx, "rev-parse", "--is-bare-repository")
	switch behind := shared == string(tip); {
	case err != nil:
		return err
	case !behind && shared != string(commit):
		return fmt.Errorf("%s has commits here that are not the job's, so it was left as it is; to have both, switch to it and run `git merge %s`", branch, commit)
	case bare == "true" && behind:
		return attended("branch", "--force", "--no-track", branch, string(commit))
	case bare == "true":
		return nil
	case behind:
		return attended("switch", "--no-overwrite-ignore", "--no-track", "--force-create", branch, string(commit))
	}
	return attended("switch", "--no-overwrite-ignore", branch)
}

// obtain gets a commit from its bundle. If the clone lacks what the bundle builds on, it asks its remote for that first.
func (c *Clone) obtain(ctx context.Context, commit lane.Commit, fetch func() ([]byte, error)) error {
	if had, err := c.git.commit(ctx, string(commit)); err != nil || had != "" {
		return err
	}
	bundle, err := fetch()
	if err != nil {
		return err
	}
	needed := []string{string(commit)}
	if len(bundle) > 0 {
		needed = prerequisites(bundle)
	}
	for _, id := range needed {
		if had, err := c.git.commit(ctx, id); err != nil {
			return err
		} else if had != "" {
			continue
		}
		if err := c.git.exec(ctx, nil, nil, nil, []string{"fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "origin", id}); err != nil {
			return fmt.Errorf("the job builds on the commit %s, which neither this clone nor its origin gave; is this a clone of the job's repository? %w", id, err)
		}
	}
	if len(bundle) == 0 {
		return nil
	}
	return c.git.unbundle(ctx, bundle, commit)
}

// requireKinship refuses a commit whose history has nothing in common with the clone's own, if that has any.
func (c *Clone) requireKinship(ctx context.Context, commit lane.Commit) error {
	own, err := c.git.text(ctx, "rev-list", "--max-parents=0", "--all")
	if err != nil || own == "" || len(shallowCommits(c.common)) > 0 {
		return err
	}
	its, err := c.git.text(ctx, "rev-list", "--max-parents=0", string(commit))
	if err == nil && !slices.ContainsFunc(strings.Fields(its), func(root string) bool { return strings.Contains(own, root) }) {
		err = errors.New("the job's branch shares no history with this clone; is this a clone of the job's repository?")
	}
	return err
}
