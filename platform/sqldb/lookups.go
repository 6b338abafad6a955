package sqldb

import (
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5"
)

// lookupSlots is how many groups of lookups may be on their way at once. More slots make smaller groups.
const lookupSlots = 2

// lookups send the queries that are waiting together in one round trip, which costs PostgreSQL more than finding a row does.
// Whichever caller gets a free slot sends them all, and nobody waits for a group to fill.
type lookups struct {
	postgresConn
	slots chan struct{}

	mu      sync.Mutex
	waiting []*lookup
}

type lookup struct {
	query string
	args  []any
	each  func(Row) error

	err  error
	done chan struct{}
}

var errUnanswered = errors.New("the lookup's group failed before it had a row")

func (l *lookups) Query(ctx context.Context, query string, args []any, each func(Row) error) error {
	mine := &lookup{query: query, args: args, each: each, err: errUnanswered, done: make(chan struct{})}
	l.mu.Lock()
	l.waiting = append(l.waiting, mine)
	l.mu.Unlock()
	select {
	case <-mine.done:
	case l.slots <- struct{}{}:
		l.send(context.WithoutCancel(ctx))
		<-mine.done
	}
	if errors.Is(mine.err, errUnanswered) { // perhaps through another's fault
		return l.postgresConn.Query(ctx, query, args, each)
	}
	return mine.err
}

// send answers whoever is waiting, and frees the slot.
func (l *lookups) send(ctx context.Context) {
	l.mu.Lock()
	group := l.waiting
	l.waiting = nil
	l.mu.Unlock()
	defer func() {
		<-l.slots
		for _, q := range group {
			close(q.done)
		}
	}()
	if len(group) == 0 {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var batch pgx.Batch
	for _, q := range group {
		batch.Queue(q.query, q.args...)
	}
	results := l.conn.SendBatch(ctx, &batch)
	defer results.Close()
	for _, q := range group {
		rows, _ := results.Query() // the rows repeat any error
		begun := false
		err := eachRow(rows, func(row Row) error {
			begun = true
			return q.each(row)
		})
		if rows.Close(); err == nil || begun || len(group) == 1 || ctx.Err() != nil {
			q.err = err
		}
	}
}
