package sqllog

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"docket/eventstore"
)

// A group closes at either bound, so that one transaction stays short.
const (
	maxGroupAppends = 512
	maxGroupSize    = 8 << 20
)

var errClosed = errors.New("the log is closed")

type pendingAppend struct {
	rows   []Row
	events []eventstore.Event // as a read would give them, but for their positions
	size   int
	err    error
	done   chan struct{}
}

func newAppend(stream string, expected int64, events []eventstore.Event) (*pendingAppend, error) {
	a := &pendingAppend{rows: make([]Row, len(events)), events: slices.Clone(events), done: make(chan struct{})}
	for i := range events {
		e := &a.events[i]
		e.Stream, e.Version, e.Time = stream, expected+int64(i)+1, time.UnixMicro(e.Time.UnixMicro()).UTC()
		if r := e.Request; r != nil {
			answer, err := json.Marshal(r.Answer) // as it will be spelt within the metadata
			if err != nil {
				return nil, err
			}
			e.Request = &eventstore.Request{Key: r.Key, Hash: r.Hash, Answer: answer}
		}
		metadata, err := json.Marshal(&e.Metadata)
		if err != nil {
			return nil, err
		}
		a.rows[i] = Row{
			Version: e.Version, ID: e.ID, Stream: stream, Type: e.Type,
			Time: e.Time.UnixMicro(), Metadata: metadata, Data: e.Data,
		}
		if e.Erased {
			a.rows[i].Data = []byte{} // which is not NULL
		}
		a.size += e.Size()
	}
	return a, nil
}

// Append implements eventstore.Log. Appends that arrive during a commit share the next one.
func (l *Log) Append(ctx context.Context, stream string, expected int64, events []eventstore.Event) (eventstore.Position, error) {
	if err := eventstore.CheckAppend(events); err != nil {
		return "", err
	}
	a, err := newAppend(stream, expected, events)
	if err != nil {
		return "", err
	}
	select {
	case l.appends <- a:
	case <-l.closing:
		return "", eventstore.Unavailable(errClosed)
	case <-ctx.Done():
		return "", eventstore.Unavailable(ctx.Err())
	}
	<-a.done
	last := a.rows[len(a.rows)-1]
	if errors.Is(a.err, eventstore.ErrConflict) {
		return l.landedEarlier(ctx, last)
	}
	return a.events[len(a.events)-1].Position, a.err
}

// Load commits events of any streams, each at its own version, as one group and in the order given.
// It is for a restore, which would otherwise wait for the disk once for every event.
func (l *Log) Load(_ context.Context, events []eventstore.Event) (err error) {
	group := make([]*pendingAppend, len(events))
	for i, e := range events {
		if group[i], err = newAppend(e.Stream, e.Version-1, events[i:i+1]); err != nil {
			return err
		}
	}
	l.commit(group)
	for _, a := range group {
		if a.err != nil {
			return a.err
		}
	}
	return nil
}

// landedEarlier tells the repeat of an append from a conflict with another.
func (l *Log) landedEarlier(ctx context.Context, last Row) (eventstore.Position, error) {
	stored, err := l.ReadStream(ctx, last.Stream, last.Version-1, 1)
	if err != nil {
		return "", err
	}
	if len(stored) == 0 || stored[0].ID != last.ID {
		return "", eventstore.ErrConflict
	}
	return stored[0].Position, nil
}

func (l *Log) commitGroups() {
	defer close(l.closed)
	for {
		select {
		case first := <-l.appends:
			l.commit(l.gather(first))
		case <-l.closing:
			return
		}
	}
}

// gather takes the appends that are already waiting. It never waits for more.
func (l *Log) gather(first *pendingAppend) []*pendingAppend {
	group := []*pendingAppend{first}
	for size := first.size; len(group) < maxGroupAppends && size < maxGroupSize; {
		select {
		case a := <-l.appends:
			group = append(group, a)
			size += a.size
		default:
			return group
		}
	}
	return group
}

func (l *Log) commit(group []*pendingAppend) {
	// The commit belongs to no one caller, so no caller's context may cancel it.
	ctx := context.Background()
	head, err := l.commitAll(ctx, group)
	if errors.Is(err, eventstore.ErrConflict) {
		head, err = l.commitThoseThatFit(ctx, group)
	}
	committed := eventstore.Batch{After: format(head)}
	for _, a := range group {
		if err != nil {
			a.err = eventstore.Unavailable(err)
		}
		for i := 0; a.err == nil && i < len(a.events); i++ {
			head++
			a.events[i].Position = format(head)
			committed.Events = append(committed.Events, &a.events[i])
		}
	}
	if hear := l.hear.Load(); hear != nil && len(committed.Events) > 0 {
		(*hear)(committed)
	}
	for _, a := range group {
		close(a.done)
	}
}

// commitAll supposes that no append conflicts, if the backend can gain by that. It returns the head before the group.
func (l *Log) commitAll(ctx context.Context, group []*pendingAppend) (head int64, err error) {
	optimist, ok := l.backend.(Optimist)
	if !ok {
		return 0, eventstore.ErrConflict
	}
	rows, expected := make([]Row, 0, len(group)), make(map[string]int64, len(group))
	for _, a := range group {
		first := a.rows[0]
		if _, twice := expected[first.Stream]; twice {
			return 0, eventstore.ErrConflict
		}
		rows, expected[first.Stream] = append(rows, a.rows...), first.Version-1
	}
	return optimist.CommitAll(ctx, expected, rows)
}

// commitThoseThatFit marks the appends that conflict, and commits the others. It returns the head before them.
func (l *Log) commitThoseThatFit(ctx context.Context, group []*pendingAppend) (before int64, err error) {
	streams := make([]string, len(group))
	for i, a := range group {
		streams[i] = a.rows[0].Stream
	}
	err = l.backend.Commit(ctx, streams, func(head int64, versions map[string]int64) []Row {
		rows := make([]Row, 0, len(group))
		for _, a := range group {
			first := a.rows[0]
			if versions[first.Stream] != first.Version-1 {
				a.err = eventstore.ErrConflict
				continue
			}
			versions[first.Stream] += int64(len(a.rows))
			rows = append(rows, a.rows...)
		}
		for i := range rows {
			rows[i].Position = head + int64(i) + 1
		}
		before = head
		return rows
	})
	return before, err
}
