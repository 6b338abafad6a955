package sqlite_test

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
	"docket/platform/sqlitefile"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, path string) eventstore.Log {
	t.Helper()
	log, err := sqlite.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestConformance(t *testing.T) {
	logtest.Run(t, func(t *testing.T) func() eventstore.Log {
		path := filepath.Join(t.TempDir(), "odd name?#%.db")
		return func() eventstore.Log { return open(t, path) }
	})
}

func TestASecondOpenerIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.db")
	first := open(t, path)
	defer first.Close()
	if _, err := sqlite.Open(t.Context(), path); !errors.Is(err, sqlite.ErrInUse) {
		t.Fatalf("got %v", err)
	}
	logtest.Append(t, first, logtest.NewStream(), 0, logtest.Events(1)...)
}

// Enough is written to force WAL checkpoints while readers are at work.
func TestNoCallerMeetsABusyDatabase(t *testing.T) {
	log := open(t, filepath.Join(t.TempDir(), "log.db"))
	defer log.Close()
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() {
			stream := logtest.NewStream()
			for i := range int64(10) {
				_, err := log.Append(t.Context(), stream, 50*i, logtest.Events(50))
				_, readErr := log.ReadStream(t.Context(), stream, 50*i, 20)
				if err != nil || readErr != nil {
					t.Errorf("append: %v; read: %v", err, readErr)
				}
			}
		})
	}
	wg.Wait()
}

func TestALogFromANewerReleaseIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.db")
	_ = open(t, path).Close()
	if err := tamper(t, path, `INSERT INTO docket_migrations (version_id, is_applied) VALUES (999, 1)`); err != nil {
		t.Fatal(err)
	}
	if log, err := sqlite.Open(t.Context(), path); err == nil {
		_ = log.Close()
		t.Fatal("it was opened")
	}
}

func tamper(t *testing.T, path, sql string) error {
	t.Helper()
	file, err := sqlitefile.Open(t.Context(), path, sqlitefile.Durable)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return file.Write(t.Context(), func(c *sqlitefile.Conn) error { return c.Exec(sql) })
}

func TestARowBelowTheFirstPositionIsNotHiddenFromFollowers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.db")
	_ = open(t, path).Close()
	if err := tamper(t, path, `INSERT INTO docket_events VALUES (-1, 1, 'smuggled', 'thing-1', 't', 0, CAST('{}' AS BLOB), CAST('{}' AS BLOB))`); err != nil {
		t.Fatal(err)
	}
	log := open(t, path)
	defer log.Close()
	logtest.Append(t, log, logtest.NewStream(), 0, logtest.Events(1)...)
	if first, err := log.ReadAll(t.Context(), eventstore.Start, 1); err != nil || len(first) != 1 || first[0].ID != "smuggled" {
		t.Errorf("got %+v, %v", first, err)
	}
}
