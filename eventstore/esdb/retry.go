package esdb

import (
	"context"
	"errors"
	"fmt"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"docket/eventstore"
	"docket/platform/wait"
)

const (
	// readAttempts gets a read past a stale connection and a change of leader, and still fails quickly.
	readAttempts = 4
	// replyTime is how long an append waits for one reply, which leaves time to ask again.
	replyTime = 2 * time.Second

	firstPause, longestPause = 5 * time.Millisecond, 250 * time.Millisecond
)

// read makes a call that changes nothing. It gives up at once on a server that cannot be reached.
func (p *pool) read(ctx context.Context, do call) error {
	return p.retry(ctx, do, func(attempts int, err error) bool { return attempts < readAttempts && wasSent(err) })
}

// write makes a call that is safe to repeat. Once it has been sent its outcome is in doubt, so it is
// repeated until the server gives a verdict or time runs out.
func (p *pool) write(ctx context.Context, do call) error {
	bounded := func(ctx context.Context, c *client.Client) error {
		ctx, cancel := context.WithTimeout(ctx, replyTime)
		defer cancel()
		return do(ctx, c)
	}
	return p.retry(ctx, bounded, func(attempts int, err error) bool { return attempts > 1 || wasSent(err) })
}

func (p *pool) retry(ctx context.Context, do call, again func(attempts int, err error) bool) error {
	ctx, release := wait.Within(ctx, p.closed)
	defer release()
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	for attempts, pause := 1, firstPause; ; attempts, pause = attempts+1, min(2*pause, longestPause) {
		err := p.use(ctx, do)
		if err == nil || isVerdict(err) || !again(attempts, err) || !wait.Sleep(ctx, pause) {
			return explain(ctx, err)
		}
	}
}

func wasSent(err error) bool { return !errors.As(err, new(unreachableError)) }

// hasCode sees through wrapping, which the client's own FromError does not.
func hasCode(err error, code client.ErrorCode) bool {
	failure, ok := errors.AsType[*client.Error](err)
	return ok && failure.Code() == code
}

// isRefusal reports whether err is one of the Log's own answers to a caller.
func isRefusal(err error) bool {
	return errors.Is(err, eventstore.ErrConflict) || errors.Is(err, eventstore.ErrTooLarge) || errors.Is(err, eventstore.ErrBadPosition)
}

// isVerdict reports whether err came from a working server, which would say the same again.
func isVerdict(err error) bool {
	code := status.Code(err)
	return isRefusal(err) || code == codes.PermissionDenied || code == codes.Unauthenticated || hasCode(err, client.ErrorCodeStreamDeleted)
}

// explain turns a call's last error into one of the Log's.
func explain(ctx context.Context, err error) error {
	switch {
	case err == nil || isRefusal(err):
		return err
	case status.Code(err) == codes.Unauthenticated:
		err = fmt.Errorf("the server did not accept the user and password: %w", err)
	case status.Code(err) == codes.PermissionDenied:
		err = fmt.Errorf("access is denied: Docket needs a user who may read $all (by default, one in $admins) and write its own streams: %w", err)
	case ctx.Err() != nil && !errors.Is(err, ctx.Err()):
		err = fmt.Errorf("%w: %w", ctx.Err(), err) // gRPC's errors hide the context's
	}
	return eventstore.Unavailable(err)
}
