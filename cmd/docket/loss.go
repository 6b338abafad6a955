package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"docket/domain/prose"
	"docket/eventstore"
	"docket/eventstore/esdb"
	"docket/eventstore/postgres"
	"docket/eventstore/seal"
	"docket/eventstore/sqlite"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/projections/projector"
	"docket/workers/webhooks"
)

// A lossError says that the log lacks events which the rest of storage has seen.
type lossError struct {
	log      string
	empty    bool
	evidence []string
	// copiedLive means that the folder is as a file backup of a running server would be: the log still has its
	// write-ahead file and every event that was signed, and the files that were copied after it are a moment ahead.
	copiedLive bool
}

func (e *lossError) Error() string {
	state := "has lost events"
	if e.empty {
		state = "is missing or empty"
	}
	return fmt.Sprintf("%s %s, though %s", e.log, state, strings.Join(e.evidence, ", and "))
}

func (e *lossError) remedy() string {
	const recovery = "Check that this is the right database and data folder. If so, put the log back, or load an audit export with docket restore. "
	if e.empty {
		return recovery + "To begin a new deployment, use a new data folder and database."
	}
	return recovery + "To go on without those events, run docket accept-loss."
}

// A footprint is what a log has left in the rest of storage.
type footprint struct {
	signed      int64 // events, by the last checkpoint
	sealed      int64
	sealedTo    eventstore.Position
	applied     []projector.Applied
	deliveredTo eventstore.Position
	// unreadable are the parts that are too damaged to say.
	unreadable []part
	// leftovers are the files that are made only after the log.
	leftovers []string
}

// checkForLoss returns a *lossError unless the log has all that the rest of storage knows of. It changes nothing.
// A server that went on would found a second deployment, or rebuild to nothing the last copy of what was lost.
func (s *settings) checkForLoss(ctx context.Context) error {
	// The footprint is read first, as a running node moves it on only after the log.
	t, err := s.readFootprint(ctx)
	if err != nil {
		return err
	}
	var log eventstore.Log // nil if it has not been made
	loss := &lossError{log: s.nameOf(logPart), empty: true}
	err = s.peekLog(ctx, func(made eventstore.Log) error {
		log = made
		return s.compare(ctx, t, log, loss)
	})
	if err == nil && log == nil {
		err = s.compare(ctx, t, emptyLog{}, loss)
		for _, name := range t.leftovers {
			loss.evidence = append(loss.evidence, name+" is left from an earlier start")
		}
	}
	if err != nil || len(loss.evidence) == 0 {
		return s.explain(logPart, err)
	}
	return loss
}

func (s *settings) compare(ctx context.Context, t footprint, log eventstore.Log, loss *lossError) error {
	note := func(format string, args ...any) { loss.evidence = append(loss.evidence, fmt.Sprintf(format, args...)) }
	head, err := log.Head(ctx)
	if err != nil {
		return err
	}
	loss.empty = head == eventstore.Start
	loss.copiedLive = s.DB == "" && t.signed > 0 && s.holdsSomething(logJournal)
	if t.sealed < t.signed || t.sealedTo > head { // otherwise the seal answers for the count, and its audit for the seal
		if held, err := countUpTo(ctx, log, t.signed); err != nil {
			return err
		} else if held < t.signed {
			loss.copiedLive = false
			note("%s has signed for %s, of which %d are left", filepath.Base(string(s.anchor())), prose.Count(t.signed, "event"), held)
		}
	}
	if t.sealedTo > head {
		note("%s has sealed %s", s.nameOf(sealPart), prose.Count(t.sealed, "event"))
	}
	if t.deliveredTo > head {
		note("%s has webhooks that are past its end", s.nameOf(statePart))
	}
	for _, e := range t.applied {
		if held, err := e.In(ctx, log); err != nil {
			return err
		} else if !held {
			note("%s has read models of event %s", s.nameOf(viewsPart), e.ID)
			break
		}
	}
	for _, p := range t.unreadable {
		if loss.empty {
			note("%s is there, damaged", s.nameOf(p))
		}
	}
	return nil
}

func countUpTo(ctx context.Context, log eventstore.Log, most int64) (n int64, _ error) {
	for _, err := range eventstore.All(ctx, log, eventstore.Start) {
		if err != nil || n == most {
			return n, err
		}
		n++
	}
	return n, nil
}

// emptyLog reads as a log that has not been made would.
type emptyLog struct{ eventstore.Log }

func (emptyLog) Head(context.Context) (eventstore.Position, error) { return eventstore.Start, nil }

func (emptyLog) ReadAll(context.Context, eventstore.Position, int) ([]eventstore.Event, error) {
	return nil, nil
}

func (emptyLog) ReadStream(context.Context, string, int64, int) ([]eventstore.Event, error) {
	return nil, nil
}

// peekLog lends the log for reading, if it has been made.
func (s *settings) peekLog(ctx context.Context, read func(eventstore.Log) error) error {
	switch {
	case s.Log != "":
		log, err := s.openESDB(ctx, esdb.Peek)
		if err != nil {
			return err
		}
		return errors.Join(read(log), log.Close())
	case s.DB != "":
		return postgres.PeekLog(ctx, s.DB, read)
	}
	return sqlite.PeekLog(ctx, s.pathOf(logPart), read)
}

func (s *settings) readFootprint(ctx context.Context) (t footprint, err error) {
	t.leftovers = s.leftovers()
	_, signed, err := s.anchor().read()
	if err != nil {
		return t, err
	}
	t.signed = signed.N

	peek := func(p part, read func(sqldb.Querier) error) error { return sqldb.PeekSQLite(s.pathOf(p), read) }
	if s.DB != "" {
		db, err := sqldb.OpenPostgres(ctx, s.DB)
		if err != nil {
			return t, err
		}
		defer db.Close()
		peek = func(_ part, read func(sqldb.Querier) error) error { return read(db) }
	}
	for p, read := range map[part]func(sqldb.Querier) error{
		sealPart: func(q sqldb.Querier) (err error) {
			t.sealed, t.sealedTo, err = seal.Extent(ctx, q)
			return err
		},
		viewsPart: func(q sqldb.Querier) (err error) {
			t.applied, err = projector.LastApplied(ctx, q)
			return err
		},
		statePart: func(q sqldb.Querier) error {
			ledger, err := webhooks.ReadLedger(ctx, q)
			t.deliveredTo = ledger.Furthest()
			return err
		},
	} {
		if err := peek(p, read); disk.Corrupt(err) {
			t.unreadable = append(t.unreadable, p)
		} else if err != nil && !disk.TableMissing(err) {
			return t, fmt.Errorf("read %s: %w", s.nameOf(p), err)
		}
	}
	return t, nil
}

// leftovers leaves out audit.key, which an operator may put in a new node's folder, and admin.token
// if the folder also serves another database.
func (s *settings) leftovers() (names []string) {
	if s.DB == "" && s.holdsSomething(logJournal) && !s.holdsSomething(logPart.file) {
		names = append(names, logJournal)
	}
	shared := s.DB != "" && s.holdsSomething(logPart.file)
	files, _ := os.ReadDir(s.Data) // a folder that cannot be read shows nothing
	for _, file := range files {
		shared = shared || strings.HasSuffix(file.Name(), ".checkpoint") && file.Name() != filepath.Base(string(s.anchor()))
	}
	if !shared && s.holdsSomething("admin.token") {
		names = append(names, "admin.token")
	}
	return names
}

var logJournal = logPart.file + "-wal"

func (s *settings) holdsSomething(file string) bool {
	info, err := os.Stat(filepath.Join(s.Data, file))
	return err == nil && info.Size() > 0
}
