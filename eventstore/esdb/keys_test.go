package esdb_test

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
)

var keyFiles sync.Map // by test

// keysOf opens the one database of keys that a test has. The tests of the binary keep them in PostgreSQL.
func keysOf(t *testing.T) sqldb.DB {
	t.Helper()
	path, _ := keyFiles.LoadOrStore(t, filepath.Join(t.TempDir(), "keys.db"))
	db, err := sqldb.OpenSQLite(t.Context(), path.(string), sqlitefile.Disposable)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestTheServerHoldsNoContentAndAKeyThatIsLostIsNoErasure(t *testing.T) {
	server, log := start(t)
	stream := logtest.NewStream()
	logtest.Append(t, log, stream, 0, logtest.EveryForm(`{"text":"hunter2"}`)...)
	if stored := server.Dump(); strings.Contains(stored, "hunter2") || strings.Contains(stored, "caller's words") || !strings.Contains(stored, stream) {
		t.Errorf("the server holds %q", stored)
	}
	t.Run("with another database", func(t *testing.T) {
		if _, err := open(t, server.URL()).ReadStream(t.Context(), stream, 0, 10); err == nil || !strings.Contains(err.Error(), "no erasure destroyed it") {
			t.Errorf("reading without the key: %v", err)
		}
	})
}

func TestWhatAnEarlierReleaseWroteIsReadAndHiddenButNotCalledErased(t *testing.T) {
	server, log := start(t)
	stream := logtest.NewStream()
	server.Put("docket."+stream, "thing.happened", `{"text":"hunter2"}`, `{"time":"2026-01-02T03:04:05Z","schema":1,"correlation_id":"typed"}`)
	logtest.Append(t, log, stream, 1, logtest.Tombstone("1"))
	before := logtest.All(t, log, eventstore.Start)[0]
	if string(before.Data) != `{"text":"hunter2"}` || before.Time.Year() != 2026 || before.CorrelationID != "typed" {
		t.Errorf("it was read as %+v", before)
	}
	if err := log.Erase(t.Context(), stream); !errors.Is(err, eventstore.ErrInTheClear) {
		t.Errorf("erasing it: %v", err)
	}
	if after := logtest.All(t, log, eventstore.Start)[0]; !after.Erased || after.Data != nil || after.Leaf() != before.Leaf() {
		t.Errorf("it is now %+v", after)
	}
}
