package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"docket/domain/lane"
)

// releaseTime is how long a host that is stopping tries to hand a lane back. After that, the lease lapses.
const releaseTime = 5 * time.Second

// take sees one assignment through to a report, a failure, its release or the loss of its lease.
func (j *job) take(hostCtx context.Context, a lane.Assignment) {
	ctx, letGo := j.hold(hostCtx, a, j.where(a))
	defer letGo()
	inTime, cancel := withinTime(ctx, a)
	defer cancel()
	turn := j.turn(a.Task)
	turn.Lock()
	defer turn.Unlock()
	defer j.sweep()
	// What has been finished is sent even if the host is stopping, for as long as the lease could last.
	sending, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(max(leaseTime(a), releaseTime), giveUp) })()

	carryOut := j.work
	if a.Role == lane.Merge {
		carryOut = j.merge
	}
	at := &attempt{job: j, Assignment: a, sending: sending}
	defer at.close()
	err := at.pinBase(inTime)
	if err == nil {
		err = carryOut(inTime, at)
	}
	unwanted, refused := errors.AsType[*unaccepted](err)
	switch {
	case err == nil:
		j.announce(a, "handed over")
	case refused && unwanted.final():
		j.announce(a, "not accepted: %v", unwanted.cause)
	case !refused && ctx.Err() != nil:
		j.abandon(ctx, a)
	default:
		failure := failureOf(inTime, a, err)
		j.announce(a, "failed: %s", failure.Detail)
		if err := j.server.Fail(sending, a, failure); err != nil {
			j.announce(a, "its failure was not recorded: %v", err)
		}
	}
}

// work has an agent write its report, and mend it once if the server refuses it.
func (j *job) work(ctx context.Context, at *attempt) error {
	recorder := j.server.recorder(at.Assignment)
	for round, repaired := at.Assignment, false; ; repaired = true {
		files, err := j.refresh(ctx, at.draft())
		if err != nil {
			j.collected(at.draft(), nil)
			return fmt.Errorf("writing the job's files: %w", err)
		}
		finish := recorder.start(ctx)
		outcome, err := at.play(ctx, round, files.Items, j.asker(at.Assignment), recorder)
		j.collected(at.draft(), j.config.route(round))
		if finish(outcome.Usage); err != nil {
			return err
		}
		err = j.server.Report(at.sending, at.Assignment, outcome)
		invalid, refused := errors.AsType[*invalidReport](err)
		if !refused || repaired || !j.mayMend(ctx, at.Assignment) {
			return notAccepted(err)
		}
		j.announce(round, "to be mended: %s", invalid.Fault)
		round = at.Repair(invalid.Fault, outcome.Report)
	}
}

// mayMend says whether a lane has outlived the refusal of its report. An earlier attempt may have used its one repair round.
func (j *job) mayMend(ctx context.Context, a lane.Assignment) bool {
	_, err := j.server.LeaseStatus(ctx, a)
	return !errors.Is(err, errLeaseLost)
}

// abandon hands back a lane that was interrupted, unless it is no longer this host's.
func (j *job) abandon(interrupted context.Context, a lane.Assignment) {
	if why := context.Cause(interrupted); errors.Is(why, errLeaseLost) {
		j.announce(a, "stopped: %v", why)
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(interrupted), releaseTime)
	defer cancel()
	if err := j.server.Release(ctx, a); err != nil {
		j.announce(a, "stopped, and not handed back: %v", err)
		return
	}
	j.announce(a, "handed back")
}

// Verify runs the manifest's probe on this machine as any lane would be run, and sends its receipt.
func (h *Host) Verify(ctx context.Context) error {
	probe := h.manifest.Probe()
	if !h.manifest.Folder {
		head, err := h.clones[0].Resolve(ctx, "")
		if err != nil {
			return err
		}
		probe.Checkout = &lane.Checkout{Repository: h.clones[0].Name, BaseCommit: head}
	}
	at := &attempt{job: h.newJob(probe), Assignment: probe}
	defer at.job.retire()
	defer at.close()
	inTime, cancel := withinTime(ctx, probe)
	defer cancel()
	for round, repaired := probe, false; ; repaired = true {
		outcome, err := at.play(inTime, round, nil, nobodyToAsk, io.Discard)
		if err != nil {
			return cmp.Or(ctx.Err(), errors.New(failureOf(inTime, probe, err).Detail))
		}
		if err = (&invalidReport{Fault: outcome.Fault}); outcome.Fault == "" {
			err = h.server.Verify(ctx, outcome.Report)
		}
		invalid, refused := errors.AsType[*invalidReport](err)
		if !refused || repaired {
			return err
		}
		round = probe.Repair(invalid.Fault, outcome.Report)
	}
}
