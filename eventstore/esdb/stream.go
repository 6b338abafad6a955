package esdb

import (
	"context"
	"errors"
	"fmt"
	"io"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"docket/eventstore"
)

// Append implements eventstore.Log.
func (l *Log) Append(ctx context.Context, stream string, expected int64, events []eventstore.Event) (eventstore.Position, error) {
	records, err := l.encode(ctx, stream, expected, events)
	if err != nil {
		return "", err
	}
	// The server counts from 0, and takes an unset revision, and some negative ones, to mean any.
	options := client.AppendToStreamOptions{ExpectedRevision: client.NoStream{}}
	if expected > 0 {
		options.ExpectedRevision = client.Revision(uint64(expected - 1))
	} else if expected < 0 {
		return "", eventstore.ErrConflict
	}

	var at position
	err = l.pool.write(ctx, func(ctx context.Context, c *client.Client) error {
		result, err := c.AppendToStream(ctx, l.prefix+stream, options, records...)
		switch {
		case hasCode(err, client.ErrorCodeWrongExpectedVersion):
			return eventstore.ErrConflict
		case status.Code(err) == codes.InvalidArgument: // the server's cap is set lower than Docket's
			return fmt.Errorf("%w: %w", eventstore.ErrTooLarge, err)
		case err != nil:
			return err
		}
		if at = (position{Commit: result.CommitPosition, Prepare: result.PreparePosition}); at != start {
			return nil
		}
		// A repeat may be answered with no position.
		last, err := l.readStream(ctx, c, stream, expected+int64(len(events))-1, 1)
		if err != nil {
			return err
		}
		if len(last) == 0 {
			return errors.New("the server acknowledged an event that it does not show")
		}
		at = position(last[0].Position)
		return nil
	})
	if err != nil {
		return "", err
	}
	return at.format(), nil
}

// ReadStream implements eventstore.Log.
func (l *Log) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]eventstore.Event, error) {
	records, err := l.records(ctx, stream, after, limit)
	if err != nil {
		return nil, err
	}
	return l.decode(ctx, records)
}

func (l *Log) records(ctx context.Context, stream string, after int64, limit int) (records []*client.RecordedEvent, err error) {
	err = l.pool.read(ctx, func(ctx context.Context, c *client.Client) (err error) {
		records, err = l.readStream(ctx, c, stream, after, limit)
		return err
	})
	return records, err
}

func (l *Log) readStream(ctx context.Context, c *client.Client, stream string, after int64, limit int) ([]*client.RecordedEvent, error) {
	if limit <= 0 {
		return nil, nil
	}
	reader, err := c.ReadStream(ctx, l.prefix+stream, client.ReadStreamOptions{From: client.Revision(uint64(max(after, 0)))}, uint64(limit))
	if err != nil {
		return nil, err
	}
	result := page{limit: limit}
	if _, err = receive(reader, limit, result.add); hasCode(err, client.ErrorCodeResourceNotFound) {
		return nil, nil
	}
	return result.records, err
}

// receive hands visit the records of a read of count, until visit returns false, and says how many it handed over.
func receive(reader *client.ReadStream, count int, visit func(*client.RecordedEvent) bool) (n int, err error) {
	defer reader.Close()
	defer func() {
		// The client panics at any frame that it does not expect.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the server's answer cannot be read: %v", cause)
		}
	}()
	for {
		next, err := reader.Recv()
		if errors.Is(err, io.EOF) {
			return n, nil
		} else if err != nil {
			return n, err
		}
		// A read that is complete is left to end by itself, which is cheaper than a reset.
		if n++; !visit(next.OriginalEvent()) && n < count {
			return n, nil
		}
	}
}
