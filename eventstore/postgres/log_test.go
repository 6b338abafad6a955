package postgres_test

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/postgres"
	"docket/tests/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func open(t *testing.T, url string) eventstore.Log {
	t.Helper()
	log, err := postgres.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func openForTest(t *testing.T, url string) eventstore.Log {
	log := open(t, url)
	t.Cleanup(func() { _ = log.Close() })
	return log
}

func TestConformance(t *testing.T) {
	logtest.Run(t, func(t *testing.T) func() eventstore.Log {
		url := pgtest.Database(t)
		return func() eventstore.Log { return open(t, url) }
	})
}

// A trigger makes some commits slow after they have taken their positions, which is what
// makes a follower of a plain sequence skip them.
func TestASlowCommitIsNotSkipped(t *testing.T) {
	url := pgtest.Database(t)
	nodes := []eventstore.Log{openForTest(t, url), openForTest(t, url), openForTest(t, url)}
	pgtest.Exec(t, url, `
		CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(0.02); RETURN NULL; END $$;
		CREATE TRIGGER dawdle AFTER INSERT ON docket_events FOR EACH ROW WHEN (NEW.position % 25 = 0) EXECUTE FUNCTION dawdle()`)
	follower := logtest.Record(t, logtest.Tail(t, nodes[0]), eventstore.Start)
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Go(func() {
			for range 30 {
				if _, err := nodes[i%len(nodes)].Append(t.Context(), logtest.NewStream(), 0, logtest.Events(1)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	all := logtest.All(t, nodes[1], eventstore.Start)
	if got := follower.Until(t, all[len(all)-1].Position); len(all) != 360 || !slices.Equal(got, logtest.IDs(all)) {
		t.Fatalf("the follower saw %d of %d events", len(got), len(all))
	}
}

func TestFollowersGoOnAfterARollbackAndBesideAnIdleTransaction(t *testing.T) {
	url := pgtest.Database(t)
	log := openForTest(t, url)
	follower := logtest.Record(t, logtest.Tail(t, log), eventstore.Start)

	idle, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer idle.Close(context.Background())
	if _, err := idle.Exec(t.Context(), `BEGIN; CREATE TABLE other_business (n int); SELECT count(*) FROM docket_events`); err != nil {
		t.Fatal(err)
	}

	pgtest.Exec(t, url, `ALTER TABLE docket_head ADD CONSTRAINT sabotage CHECK (position < 5)`)
	first := logtest.Events(2)
	logtest.Append(t, log, logtest.NewStream(), 0, first...)
	if _, err := log.Append(t.Context(), logtest.NewStream(), 0, logtest.Events(9)); err == nil {
		t.Fatal("the sabotaged append went through")
	}
	second := logtest.Events(2)
	last := logtest.Append(t, log, logtest.NewStream(), 0, second...)
	if got := follower.Until(t, last); !slices.Equal(got, logtest.IDs(append(first, second...))) {
		t.Fatalf("the follower saw %v", got)
	}
}

func TestFollowersGoOnInARestoredDatabase(t *testing.T) {
	source, restored := pgtest.Database(t), pgtest.Database(t)
	before, stream := logtest.Events(5), logtest.NewStream()
	checkpoint := logtest.Append(t, openForTest(t, source), stream, 0, before...)

	run := func(program, stdin string, args ...string) string {
		path, err := pgtest.Program(program)
		if err != nil {
			pgtest.Lacking(t, program+" is not installed")
		}
		cmd := exec.CommandContext(t.Context(), path, args...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v", program, err)
		}
		return string(out)
	}
	run("psql", run("pg_dump", "", source), "-X", "-v", "ON_ERROR_STOP=1", restored)

	log := openForTest(t, restored)
	follower := logtest.Record(t, logtest.Tail(t, log), checkpoint)
	after := logtest.Events(3)
	if got := follower.Until(t, logtest.Append(t, log, stream, 5, after...)); !slices.Equal(got, logtest.IDs(after)) {
		t.Fatalf("the follower saw %v", got)
	}
}

func TestNodesThatStartTogetherAllOpenTheLog(t *testing.T) {
	url := pgtest.Database(t)
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			if log, err := postgres.Open(t.Context(), url); err != nil {
				t.Error(err)
			} else {
				_ = log.Close()
			}
		})
	}
	wg.Wait()
}
