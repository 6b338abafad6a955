package postgres_test

import (
	"errors"
	"sync"
	"testing"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/platform/disk"
	"docket/tests/pgtest"
)

// The statement has returned its row by then.
func TestAnAppendThatFailsAtCommitIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	log := openForTest(t, url)
	pgtest.Exec(t, url, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'no'; END $$;
		CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON docket_events DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()`)
	if _, err := log.Append(t.Context(), logtest.NewStream(), 0, logtest.Events(1)); !errors.Is(err, eventstore.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

// A start, and a retried command, both count on hearing that their stream exists.
func TestAFullDiskDoesNotHideAConflict(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	log, stream := openForTest(t, url), logtest.NewStream()
	if _, err := log.Append(t.Context(), stream, 0, logtest.Events(1)); err != nil {
		t.Fatal(err)
	}
	pgtest.Exec(t, url, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER refuse BEFORE INSERT ON docket_events FOR EACH ROW EXECUTE FUNCTION refuse()`)
	if _, err := log.Append(t.Context(), stream, 0, logtest.Events(1)); !errors.Is(err, eventstore.ErrConflict) {
		t.Errorf("to a stream that exists: got %v", err)
	}
	if _, err := log.Append(t.Context(), logtest.NewStream(), 0, logtest.Events(1)); !disk.Full(err) {
		t.Errorf("to a new stream: got %v", err)
	}
}

func TestNodesRaceSafelyWhateverTheDefaultIsolation(t *testing.T) {
	for _, level := range []string{"read committed", "repeatable read", "serializable"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			pgtest.Exec(t, url, `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = %L', current_database(), '`+level+`'); END $$`)
			var (
				racers       sync.WaitGroup
				acknowledged sync.Map
			)
			for range 3 {
				node := openForTest(t, url)
				for _, stream := range []string{"thing-a", "thing-b"} {
					racers.Go(func() {
						for version := range int64(30) {
							events := logtest.Events(1)
							if position, err := node.Append(t.Context(), stream, version, events); err == nil {
								if _, twice := acknowledged.LoadOrStore(position, events[0].ID); twice {
									t.Errorf("position %s was given out twice", position)
								}
							} else if !errors.Is(err, eventstore.ErrConflict) {
								t.Error(err)
							}
						}
					})
				}
			}
			racers.Wait()
			all := logtest.All(t, openForTest(t, url), eventstore.Start)
			for _, e := range all {
				if id, _ := acknowledged.LoadAndDelete(e.Position); id != e.ID {
					t.Errorf("%s holds %s, and was acknowledged to %v", e.Position, e.ID, id)
				}
			}
			if len(all) != 60 {
				t.Errorf("the log holds %d events", len(all))
			}
			for position := range acknowledged.Range {
				t.Errorf("%s was acknowledged, and is not in the log", position)
			}
		})
	}
}
