package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"docket/domain/file"
	"docket/domain/lane"
	"docket/host/wrapper"
)

// An attempt is one assignment, as its host carries it out.
type attempt struct {
	lane.Assignment
	job     *job
	sending context.Context // outlasts an interruption

	order    wrapper.Order
	run      *wrapper.Run // once it has been launched
	cleanUps []func()
}

// close clears up, which is slow and so comes after the report.
func (at *attempt) close() {
	for _, cleanUp := range slices.Backward(at.cleanUps) {
		cleanUp()
	}
}

// draft returns the file on the bus that the agent may write, if there is one.
func (at *attempt) draft() string {
	if at.Role != lane.Work {
		return ""
	}
	return lane.HandoffPath(at.Specialist, at.Task)
}

// pinBase settles which commit the job starts from, unless an earlier attempt has.
func (at *attempt) pinBase(ctx context.Context) error {
	if at.Checkout == nil || at.Checkout.BaseCommit != "" {
		return nil
	}
	c, err := at.job.cloneOf(at.Checkout.Repository)
	if err != nil {
		return err
	}
	pinned := *at.Checkout
	if pinned.BaseCommit, err = c.Resolve(ctx, pinned.Base); err == nil {
		pinned.BaseCommit, err = at.job.server.PinBase(ctx, at.Assignment, pinned.BaseCommit)
	}
	at.Checkout = &pinned
	return err
}

// prepare writes the order for a wrapper on this machine.
func (at *attempt) prepare() error {
	config := at.job.config
	at.order = wrapper.Order{
		Work: config.Work, State: config.State, Job: at.Job, Assignment: &at.Assignment, Agent: config.Agent,
		CheckSeconds: config.CheckSeconds, Sandbox: config.Sandbox, Hidden: at.job.hidden(),
	}
	for _, name := range at.Checks {
		if !slices.Contains(at.job.manifest.Checks, name) {
			return fmt.Errorf("it offers no check called %q", name)
		}
		at.order.Checks = append(at.order.Checks, wrapper.Check{Name: name, Command: config.Checks[name]})
	}
	switch {
	case at.Checkout != nil:
		c, err := at.job.cloneOf(at.Checkout.Repository)
		if err != nil {
			return err
		}
		at.order.Work, at.order.Repository, at.order.Prefix, at.order.Copy = c.work, c.Repository, c.Prefix, config.CopyIgnored
	case at.job.manifest.Folder:
	case at.Role == lane.Review: // of work that is elsewhere, so the reviewer has only its packet
		at.order.Work = ""
	default:
		return errors.New("the job was submitted to work in a plain folder, and this host works in a repository; submit it again")
	}
	return nil
}

// fetch gets one of the bundles that the assignment names, and no other of the job's files.
func (at *attempt) fetch(ctx context.Context, ref file.Ref) ([]byte, error) {
	named := append([]lane.Revision{at.Checkout.Head, at.Checkout.Earlier}, at.Checkout.Onto...)
	if !slices.ContainsFunc(named, func(r lane.Revision) bool { return r.Bundle == ref }) {
		return nil, errors.New("that bundle is no part of this lane")
	}
	return at.job.server.Download(ctx, at.Job, ref)
}

func (at *attempt) supply(ctx context.Context, want wrapper.Want, to io.Writer) error {
	if at.Checkout == nil {
		return errors.New("this lane is in no repository")
	}
	if want.Bundle != (file.Ref{}) {
		bundle, err := at.fetch(ctx, want.Bundle)
		if err == nil {
			_, err = to.Write(bundle)
		}
		return err
	}
	c, err := at.job.cloneOf(at.Checkout.Repository)
	if err != nil {
		return err
	}
	return c.Send(ctx, to, at.Checkout.BaseCommit, want.Has)
}

// adopt makes the host's own delivery of what a box returned. It takes the files of the box's commit, and not its
// history, its message or its diff.
func (at *attempt) adopt(ctx context.Context, o wrapper.Outcome) (*wrapper.Parcel, error) {
	p := o.Parcel
	receipt, err := lane.ParseReceipt([]byte(o.Report), at.Task, at.Tier)
	if err != nil {
		return nil, fmt.Errorf("the box returned work without a receipt: %w", err)
	}
	for _, ref := range p.Files() {
		if file.RefTo(p.Contents[ref.Digest]) != ref {
			return nil, errors.New("the box named a file that it did not return")
		}
	}
	if at.Checkout == nil {
		p.Revision, p.Diff, p.Conflict = lane.Revision{}, file.Ref{}, nil
		return p, nil
	}
	c, err := at.job.cloneOf(at.Checkout.Repository)
	if err != nil {
		return nil, err
	}
	plan := at.order.Plan(p.Fetch(at.fetch))
	plan.Checkout.Earlier, plan.Copy = p.Revision, nil
	tree, err := at.job.store(c).Checkout(ctx, plan)
	if err != nil {
		return nil, fmt.Errorf("reading the box's commit: %w", err)
	}
	at.cleanUps = append(at.cleanUps, func() { _ = tree.Remove() }) // or else it is swept
	unsettled := p.Conflict
	if err := p.Seal(ctx, tree, at.Assignment, receipt); err != nil {
		return nil, err
	}
	p.Conflict = cmp.Or(p.Conflict, unsettled)
	return p, nil
}
