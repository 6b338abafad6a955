package projector

import (
	"slices"
	"strings"

	"docket/eventstore"
	"docket/platform/sqldb"
)

// A Writer collects the statements of one batch, and makes as few of them as it can.
type Writer struct {
	Batch eventstore.Batch

	generation *generation
	rowByRow   bool
	current    *eventstore.Event
	writing    []*eventstore.Event // those that have queued anything
	queue      []write
	held       []*heldRows
	lastSet    map[setting]int // where in the queue
}

// A write is a statement, and the event that it is for, unless it is for several.
type write struct {
	sqldb.Statement
	origin *eventstore.Event
}

// Exec queues a statement.
func (w *Writer) Exec(query string, args ...any) {
	for _, rows := range w.held {
		if len(rows.args) > 0 && strings.Contains(query, rows.table) {
			w.release(rows)
		}
	}
	w.note()
	w.queue = append(w.queue, write{sqldb.Statement{SQL: w.generation.sql(query), Args: args}, w.current})
}

type setting struct{ query, row string }

// Set is Exec for an update of one row, whose key is the last parameter. It takes the place of the same update earlier
// in the batch, so no statement may read what it sets.
func (w *Writer) Set(query, row string, values ...any) {
	w.Exec(query, append(values, row)...)
	if earlier, ok := w.lastSet[setting{query, row}]; ok {
		w.queue[earlier] = write{}
	}
	w.lastSet[setting{query, row}] = len(w.queue) - 1
}

func (w *Writer) note() {
	if n := len(w.writing); n == 0 || w.writing[n-1] != w.current {
		w.writing = append(w.writing, w.current)
	}
}

// statements ends the batch. The queue then has the same order as what it returns.
func (w *Writer) statements() []sqldb.Statement {
	for _, rows := range w.held {
		w.release(rows)
	}
	w.queue = slices.DeleteFunc(w.queue, func(s write) bool { return s.SQL == "" })
	statements := make([]sqldb.Statement, len(w.queue), len(w.queue)+1)
	for i, s := range w.queue {
		statements[i] = s.Statement
	}
	return statements
}
