package host

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"docket/domain/lane"
	"docket/domain/run"
	"docket/host/wrapper"
)

const (
	// releaseTime is how long a host that is stopping tries to hand a lane back. After that, the lease lapses.
	releaseTime = 5 * time.Second
	maxDetail   = 4 << 10
)

// take sees one assignment through to a report, a failure, its release or the loss of its lease.
func (j *job) take(hostCtx context.Context, a lane.Assignment) {
	until := deadline(a)
	ctx, letGo := j.hold(hostCtx, a, j.where(a))
	defer letGo()
	turn := j.turn(a.Task)
	turn.Lock()
	defer turn.Unlock()
	// What has been finished is sent even if the host is stopping, for as long as the lease could last.
	send := func(request func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(leaseTime(a), releaseTime))
		defer cancel()
		return request(ctx)
	}

	for round, repaired := a, false; ; repaired = true {
		outcome := j.attempt(ctx, round, until)
		if outcome.Failure != nil && ctx.Err() != nil {
			j.abandon(ctx, a)
			return
		}
		if outcome.Failure == nil {
			err := send(func(ctx context.Context) error { return j.server.Report(ctx, a, outcome.Report, outcome.Fault) })
			invalid, refused := errors.AsType[*invalidReport](err)
			switch {
			case err == nil:
				j.announce(a, "handed over")
				return
			case refused && !repaired && j.mayMend(ctx, a):
				j.announce(a, "to be mended: %s", invalid.Fault)
				round = a.Repair(invalid.Fault, outcome.Report)
				continue
			case refused || errors.Is(err, errLeaseLost) || errors.Is(err, context.DeadlineExceeded):
				j.announce(a, "not accepted: %v", err)
				return
			}
			outcome = wrapper.Failed(lane.AgentFailed, "The server would not take the agent's report: %v", err)
		}
		failure := lane.Failure{Code: outcome.Failure.Code, Detail: run.Shorten(printable(outcome.Failure.Detail), maxDetail)}
		j.announce(a, "failed: %s", failure.Detail)
		if err := send(func(ctx context.Context) error { return j.server.Fail(ctx, a, failure) }); err != nil {
			j.announce(a, "its failure was not recorded: %v", err)
		}
		return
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

// printable mends a program's output, so that the server takes it as text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// attempt runs the agent once, with the job's files fresh from the log.
func (j *job) attempt(ctx context.Context, a lane.Assignment, until time.Time) wrapper.Outcome {
	var draft string
	if a.Role == lane.Work {
		draft = lane.HandoffPath(a.Specialist, a.Task)
	}
	box := j.config.route(a)
	defer j.collected(draft, box)
	files, err := j.refresh(ctx, draft)
	if err != nil {
		return wrapper.Failed(lane.HostUnavailable, "The host cannot write the job's files: %v", err)
	}
	return j.launch(ctx, a, until, box, files.Items, j.asker(a))
}

// Verify runs the manifest's probe on this machine as any lane would be run, and sends its receipt.
func (h *Host) Verify(ctx context.Context) error {
	probe := h.manifest.Probe()
	j, until := h.newJob(probe), deadline(probe)
	defer j.retire()
	for round, repaired := probe, false; ; repaired = true {
		outcome := j.launch(ctx, round, until, nil, nil, nobodyToAsk)
		if err := ctx.Err(); err != nil {
			return err
		}
		if outcome.Failure != nil {
			return errors.New(printable(outcome.Failure.Detail))
		}
		var err error = &invalidReport{Fault: outcome.Fault}
		if outcome.Fault == "" {
			err = h.server.Verify(ctx, outcome.Report)
		}
		invalid, refused := errors.AsType[*invalidReport](err)
		if !refused || repaired {
			return err
		}
		round = probe.Repair(invalid.Fault, outcome.Report)
	}
}
