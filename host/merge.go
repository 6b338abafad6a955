package host

import (
	"context"
	"errors"
	"slices"

	"docket/domain/file"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/host/git"
	"docket/host/wrapper"
)

// merge adds a lane's commit to its job's branch. No agent runs. The same merge always gives the same commit, so a host
// that is killed between moving the branch and saying so can safely do both again.
func (j *job) merge(ctx context.Context, at *attempt) error {
	if at.Checkout == nil {
		return errors.New("a merge needs a repository")
	}
	if err := at.prepare(); err != nil {
		return err
	}
	c, err := j.cloneOf(at.Checkout.Repository)
	if err != nil {
		return err
	}
	j.announce(at.Assignment, "merging into %s", lane.Branch(at.Job))
	plan := at.order.Plan(at.fetch)
	plan.NoFiles = len(at.Checks) == 0
	tree, conflict, err := j.store(c).Merge(ctx, plan)
	if err != nil {
		return err
	}
	result := lane.MergeResult{Conflict: conflict}
	if conflict == nil {
		at.cleanUps = append(at.cleanUps, func() { _ = tree.Remove() }) // or else it is swept
		if result, err = at.land(ctx, c, tree); err != nil {
			return err
		}
	}
	return notAccepted(j.server.ReportMerge(at.sending, at.Assignment, result))
}

// land checks a merge, and moves the branch to it if it passes.
func (at *attempt) land(ctx context.Context, c clone, tree *git.Tree) (result lane.MergeResult, err error) {
	j := at.job
	if result.Commit = tree.Start; len(at.Checks) > 0 {
		at.order.Merged = new(wrapper.PlaceOf(tree))
		outcome, err := runOnce(ctx, j.wrapperCommand(), at.order)
		if err != nil {
			return result, err
		}
		result.Checks = outcome.Parcel.Checks
	}
	if slices.ContainsFunc(result.Checks, func(r lane.CheckResult) bool { return !r.Passed }) {
		return result, nil
	}

	diff, err := tree.Diff(ctx, at.Checkout.BaseCommit, result.Commit, wrapper.MaxDiff)
	if err != nil {
		return result, err
	}
	bundle, err := tree.BranchBundle(ctx, result.Commit, at.Last, file.MaxSize)
	if err != nil {
		return result, err
	}
	var parcel wrapper.Parcel
	parcel.AddHistory(diff, bundle)
	if err := j.server.upload(ctx, at.Assignment, &parcel); err != nil {
		return result, err
	}
	result.Diff, result.Bundle = parcel.Diff, parcel.Bundle

	// A branch that a person is using stays theirs. The job has the commit all the same, and `docket job checkout` gets it.
	if err := tree.Publish(ctx, result.Commit); errors.Is(err, git.ErrBranchInUse) {
		result.NotMoved = run.Shorten(printable(err.Error()), maxDetail)
		j.announce(at.Assignment, "%s was left as it is: %v", lane.Branch(at.Job), err)
	} else if err != nil {
		return result, err
	}
	if at.Last && j.config.Push != "" && result.Commit != at.Checkout.BaseCommit {
		result.Push = &lane.Push{Remote: j.config.Push}
		if err := c.Push(ctx, j.config.Push, at.Job, result.Commit); err != nil {
			result.Push.Error = run.Shorten(printable(err.Error()), maxDetail)
			j.announce(at.Assignment, "not pushed: %s", result.Push.Error)
			return result, ctx.Err()
		}
	}
	return result, nil
}
