package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"docket/domain/approval"
	"docket/domain/lane"
	"docket/host/wrapper"
	"docket/platform/wait"
)

const (
	statusPoll = time.Second
	answerPoll = 300 * time.Millisecond
)

func leaseTime(a lane.Assignment) time.Duration {
	return time.Duration(max(a.LeaseSeconds, 1)) * time.Second
}

// hold keeps a lease until letGo is called. The context ends, with errLeaseLost for its cause, if the lease does.
func (h *Host) hold(ctx context.Context, a lane.Assignment, where string) (_ context.Context, letGo func()) {
	// The lease outlasts the host's context, while the agent is ended and the lane handed back.
	held, stop := context.WithCancel(context.WithoutCancel(ctx))
	ctx, lose := context.WithCancelCause(ctx)
	var keepers sync.WaitGroup
	keepers.Go(func() { lose(h.renew(held, a, where)) })
	keepers.Go(func() {
		// Renewals are too far apart to notice a cancellation.
		for wait.Sleep(held, statusPoll) {
			if _, err := h.server.LeaseStatus(held, a); errors.Is(err, errLeaseLost) {
				lose(err)
				return
			}
		}
	})
	return ctx, func() {
		stop()
		keepers.Wait()
	}
}

// renew returns when the lease can no longer be counted on.
func (h *Host) renew(ctx context.Context, a lane.Assignment, where string) error {
	for until := time.Now().Add(leaseTime(a)); ; {
		inTime, cancel := context.WithDeadline(ctx, until)
		err := h.server.Renew(inTime, a, where)
		cancel()
		if errors.Is(err, errLeaseLost) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w, as it could not be renewed: %w", errLeaseLost, err)
		}
		if until = time.Now().Add(leaseTime(a)); !wait.Sleep(ctx, leaseTime(a)/3) {
			return ctx.Err()
		}
	}
}

// asker puts a lane's questions in the inbox. Under any permission but ask, the answer is known already.
func (j *job) asker(a lane.Assignment) wrapper.Asker {
	return func(ctx context.Context, q lane.Question) wrapper.Verdict {
		if a.Permission != lane.Ask {
			return fixedVerdict(a)
		}
		id, err := j.server.Ask(ctx, a, q)
		if err != nil {
			return wrapper.Verdict{Reason: "Nobody could be asked: " + err.Error()}
		}
		j.announce(a, "waits for approval %s to use %s", id, q.Tool)
		for wait.Sleep(ctx, answerPoll) {
			status, err := j.server.LeaseStatus(ctx, a)
			if err != nil {
				break
			}
			for _, answer := range status.Asks {
				if answer.ID == id && answer.State != approval.Pending {
					j.announce(a, "its use of %s was %s", q.Tool, answer.State)
					return wrapper.Verdict{Allow: answer.State == approval.Approved, Reason: cmp.Or(answer.Reason, "The request was "+string(answer.State)+".")}
				}
			}
		}
		return wrapper.Unanswered
	}
}

func fixedVerdict(a lane.Assignment) wrapper.Verdict {
	if a.Permission == lane.Allow {
		return wrapper.Verdict{Allow: true}
	}
	return wrapper.Verdict{Reason: "This lane may read, and may change nothing."}
}

func nobodyToAsk(context.Context, lane.Question) wrapper.Verdict {
	return wrapper.Verdict{Reason: "There is nobody to ask."}
}
