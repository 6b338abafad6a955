package postgres_test

import (
	"context"
	"testing"

	"docket/eventstore/logtest"
	"docket/platform/wait"
	"docket/tests/harness"
	"docket/tests/pgtest"
)

func TestAnotherNodesCommitGivesAHintAlsoAfterTheListenerIsKilled(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	writer, reader := openForTest(t, url), openForTest(t, url)
	hinted := wait.NewBell()
	logtest.Background(t, func(ctx context.Context) { reader.Watch(ctx, hinted.Ring) })
	harness.Eventually(t, "a listener is killed", func() bool {
		return pgtest.Count(t, url, `SELECT count(pg_terminate_backend(pid))`+others+` AND query LIKE 'LISTEN%'`) > 0
	})
	harness.Eventually(t, "a hint comes", func() bool {
		logtest.Append(t, writer, logtest.NewStream(), 0, logtest.Events(1)...)
		return len(hinted) > 0
	})
}
