package esdb

import (
	"context"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"docket/eventstore"
)

const (
	// A scan that meets foreign records asks for scanGrowth times as many in its next call, up to maxScan.
	scanGrowth, maxScan = 8, 2048
	// maxScanSize ends a call early, so that large foreign records cannot outlast its deadline.
	// It is more than any one record, so every call moves on.
	maxScanSize = 32 << 20
	// backlogSample is the largest backlog that is counted rather than estimated.
	backlogSample = 256
)

// scan makes one read of $all, and reports whether it ran out of records.
func scan(ctx context.Context, c *client.Client, options client.ReadAllOptions, count int, visit func(*client.RecordedEvent) bool) (exhausted bool, err error) {
	reader, err := c.ReadAll(ctx, options, uint64(count))
	if err != nil {
		return false, err
	}
	size, more := 0, true
	n, err := receive(reader, count, func(r *client.RecordedEvent) bool {
		size += len(r.Data) + len(r.UserMetadata)
		more = visit(r) && size < maxScanSize
		return more
	})
	return err == nil && more && n < count, err
}

// Head implements eventstore.Log. It reads back from the end, no further than any earlier scan has reached.
func (l *Log) Head(ctx context.Context) (eventstore.Position, error) {
	head, err := l.head(ctx)
	if err != nil {
		return "", err
	}
	return head.format(), nil
}

func (l *Log) head(ctx context.Context) (position, error) {
	var (
		known   = l.gaps.last()
		found   gap
		passed  int
		done    bool
		options = client.ReadAllOptions{Direction: client.Backwards, From: client.End{}}
	)
	visit := func(r *client.RecordedEvent) bool {
		at := position(r.Position)
		if found.through == start {
			found.through = at
		}
		switch {
		case l.owns(r):
			found.after, done = at, true
		case !known.through.before(at):
			found.after, done = known.after, true
		default:
			options.From = r.Position // reading backwards leaves out the start
			passed++
		}
		return !done
	}
	for count, exhausted := 1, false; !done && !exhausted; count = min(count*scanGrowth, maxScan) {
		err := l.pool.read(ctx, func(ctx context.Context, c *client.Client) (err error) {
			exhausted, err = scan(ctx, c, options, count, visit)
			return err
		})
		if err != nil {
			return start, err
		}
	}
	l.gaps.note(found, passed)
	return found.after, nil
}

// ReadAll implements eventstore.Log.
func (l *Log) ReadAll(ctx context.Context, after eventstore.Position, limit int) ([]eventstore.Event, error) {
	from, err := parse(after)
	if err != nil {
		return nil, err
	}
	records, err := l.readAll(ctx, from, limit)
	if err != nil {
		return nil, err
	}
	return l.decode(ctx, records)
}

func (l *Log) readAll(ctx context.Context, after position, limit int) ([]*client.RecordedEvent, error) {
	c := cursor{log: l, page: page{limit: limit}}
	c.gap, c.trusted = l.gaps.following(after)
	c.trusted = c.trusted || after == start
	defer c.remember()
	// One more than the limit, because reading forwards includes the start.
	for count := min(limit, maxScan) + 1; !c.page.full() && !c.exhausted; count = min(count*scanGrowth, maxScan) {
		if err := l.pool.read(ctx, func(ctx context.Context, conn *client.Client) error { return c.advance(ctx, conn, count) }); err != nil {
			return nil, err
		}
	}
	return c.page.records, nil
}

// A cursor moves forwards through $all. It keeps its place when a call fails.
type cursor struct {
	log  *Log
	page page
	// gap runs from the last of Docket's events to the cursor's place.
	gap    gap
	passed int
	// trusted says that the caller's position has proved to be one of Docket's; misplaced, that it is not.
	trusted, misplaced bool
	exhausted          bool
}

func (c *cursor) advance(ctx context.Context, conn *client.Client, count int) error {
	err := c.scan(ctx, conn, count)
	// The server gives a position inside a record no code of its own. The position is to blame if
	// it fails on both sides of a read that works.
	if !c.trusted && isVague(err) {
		end := client.ReadAllOptions{Direction: client.Backwards, From: client.End{}}
		if _, err := scan(ctx, conn, end, 1, func(*client.RecordedEvent) bool { return true }); err != nil {
			return err
		}
		if err = c.scan(ctx, conn, count); !c.trusted && isVague(err) {
			c.misplaced = true
		}
	}
	if c.misplaced {
		return eventstore.ErrBadPosition
	}
	return err
}

func isVague(err error) bool {
	s, fromServer := status.FromError(err)
	return fromServer && (s.Code() == codes.Unknown || s.Code() == codes.InvalidArgument)
}

func (c *cursor) scan(ctx context.Context, conn *client.Client, count int) (err error) {
	if !c.page.full() {
		c.exhausted, err = scan(ctx, conn, client.ReadAllOptions{From: client.Position(c.gap.through)}, count, c.visit)
	}
	return err
}

func (c *cursor) visit(r *client.RecordedEvent) bool {
	switch at := position(r.Position); {
	case !c.trusted:
		c.trusted = at == c.gap.after && c.log.owns(r)
		c.misplaced = !c.trusted
		return c.trusted
	case !c.gap.through.before(at):
		return true
	case c.log.owns(r):
		if c.passed >= longGap {
			c.remember()
		}
		c.gap, _ = c.log.gaps.following(at)
		c.passed = 0
		return c.page.add(r)
	default:
		c.gap.through = at
		c.passed++
		return true
	}
}

func (c *cursor) remember() {
	if c.trusted {
		c.log.gaps.note(c.gap, c.passed)
	}
}

// Backlog implements eventstore.Log. Beyond a sample it supposes that events lie as densely as they do in the sample.
func (l *Log) Backlog(ctx context.Context, after eventstore.Position) (int64, error) {
	from, err := parse(after)
	if err != nil {
		return 0, err
	}
	head, err := l.head(ctx)
	if err != nil || !from.before(head) {
		return 0, err
	}
	sample, err := l.readAll(ctx, from, backlogSample)
	if err != nil || len(sample) == 0 {
		return 0, err
	}
	counted, first, last := int64(len(sample)), sample[0].Position.Commit, sample[len(sample)-1].Position.Commit
	if last >= head.Commit {
		return counted, nil
	}
	density := float64(counted-1) / float64(max(last-first, 1))
	return counted + max(int64(density*float64(head.Commit-last)), 1), nil
}
