package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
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
	return t.repo.unbundle(ctx, bundle, r.Commit, strictly)
}

// strictly has git check objects as a server checks a push, but for slips that old histories are known to hold.
const strictly = "--strict=zeroPaddedFilemode=ignore,badFilemode=ignore,badTimezone=ignore,badDate=ignore,zeroPaddedDate=ignore,missingSpaceBeforeDate=ignore"

// unbundle adds the objects of a commit's bundle, and changes no ref. A bundle is a header, an empty line and a pack.
func (r runner) unbundle(ctx context.Context, bundle []byte, commit lane.Commit, options ...string) error {
	header, pack, _ := bytes.Cut(bundle, []byte("\n\n"))
	if !bytes.Contains(header, []byte("\n"+commit+" ")) {
		return fmt.Errorf("the bundle does not hold the commit %s", commit)
	}
	return r.unattended(ctx, bytes.NewReader(pack), nil, append([]string{"index-pack", "--stdin", "--fix-thin"}, options...)...)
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
