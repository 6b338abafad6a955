package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"docket/domain/lane"
)

// Bundle returns a commit for whoever has the job's base. The base itself needs none.
func (t *Tree) Bundle(ctx context.Context, commit lane.Commit, limit int) ([]byte, error) {
	return t.bundle(ctx, commit, []string{string(t.attempt.Checkout.BaseCommit)}, limit)
}

// BranchBundle returns a commit for any clone: with it comes what origin lacks of the job's base. If origin has nothing
// of it, that is the whole history, which only the last bundle of a job holds. If that much would exceed the limit, the
// bundle is for whoever has the base.
func (t *Tree) BranchBundle(ctx context.Context, commit lane.Commit, last bool, limit int) ([]byte, error) {
	if t.clone == nil {
		return t.Bundle(ctx, commit, limit)
	}
	// A branch other than the default one may be deleted, or left out of a clone.
	for _, pushed := range []string{"refs/remotes/origin/HEAD", "--remotes=origin"} {
		shared, err := t.clone.sharedWith(ctx, t.attempt.Checkout.BaseCommit, pushed)
		if err != nil {
			return nil, err
		}
		if len(shared) == 0 && (!last || pushed != "--remotes=origin") {
			continue
		}
		if bundle, err := t.bundle(ctx, commit, shared, limit); !errors.Is(err, ErrTooLarge) {
			return bundle, err
		}
	}
	return t.Bundle(ctx, commit, limit)
}

// sharedWith returns the newest commits in a base's history that some refs have too, or at which a shallow clone ends.
func (c *Clone) sharedWith(ctx context.Context, base lane.Commit, refs string) (shared []string, err error) {
	out, err := c.git.feed(ctx, excluding(shallowCommits(c.common)), "rev-list", "--ignore-missing", "--boundary", "--stdin", string(base), "--not", refs, "--")
	if out == "" {
		return []string{string(base)}, err
	}
	for id := range strings.FieldsSeq(out) {
		if boundary, ok := strings.CutPrefix(id, "-"); ok {
			shared = append(shared, boundary)
		}
	}
	return shared, err
}

func excluding(commits []string) string {
	var all strings.Builder
	for _, commit := range commits {
		all.WriteString("^" + commit + "\n")
	}
	return all.String()
}

func (t *Tree) bundle(ctx context.Context, commit lane.Commit, had []string, limit int) ([]byte, error) {
	if err := checkIDs(commit); err != nil || (len(had) == 1 && had[0] == string(commit)) {
		return nil, err
	}
	branch := lane.Branch(t.attempt.Job)
	if err := t.repo.name(branch, commit); err != nil {
		return nil, err
	}
	bundle, err := t.repo.upTo(ctx, limit, excluding(had), "bundle", "create", "--quiet", "-", "refs/heads/"+branch, "--stdin")
	if err != nil {
		return nil, err
	}
	return bundle, nil
}

// obtain makes sure that the tree's repository has a revision.
func (t *Tree) obtain(ctx context.Context, r lane.Revision) error {
	if err := checkIDs(r.Commit); err != nil {
		return err
	}
	if had, err := t.repo.commit(ctx, string(r.Commit)); err != nil || had != "" {
		return err
	}
	if r.Bundle.Digest == "" {
		return fmt.Errorf("this machine's clone lacks the commit %s", r.Commit)
	}
	bundle, err := t.attempt.Fetch(ctx, r.Bundle)
	if err != nil {
		return err
	}
	return t.repo.unbundle(ctx, t.repo.dir, bundle, r.Commit)
}

// unbundle adds the objects of a commit's bundle, and changes no ref. Git reads a bundle only from a file.
func (r runner) unbundle(ctx context.Context, scratch string, bundle []byte, commit lane.Commit) error {
	f, err := os.CreateTemp(scratch, "docket-*.bundle")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(bundle)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	heads, err := r.text(ctx, "bundle", "unbundle", f.Name())
	if err == nil && !strings.Contains(heads, string(commit)+" ") {
		return fmt.Errorf("the bundle does not hold the commit %s", commit)
	}
	return err
}

// prerequisites returns the commits that a bundle builds on, which its header lists after a minus sign.
func prerequisites(bundle []byte) (commits []string) {
	header, _, _ := bytes.Cut(bundle, []byte("\n\n"))
	for line := range strings.SplitSeq(string(header), "\n") {
		id, _, _ := strings.Cut(line, " ")
		if id, ok := strings.CutPrefix(id, "-"); ok && commitID.MatchString(id) {
			commits = append(commits, id)
		}
	}
	return commits
}
