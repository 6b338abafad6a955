package live

import (
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestReplaysThatAreNeverReadStarveNoReader(t *testing.T) {
	t.Parallel()
	by := cast.Actor{Client: harness.SQLite(t).Start(t).Admin()}
	l := doctest.NewLease(by)
	for n := range 16 { // more than the kernel will hold for a socket
		l.Change(by, doctest.TextEdit(l.Due, strings.Repeat(string(rune('a'+n%2)), 256<<10)))
	}
	want := harness.Column(by.All("/events"), "position")
	const stalled = 120
	for range stalled {
		by.Live("after=0")
	}
	expect.List(t, "the reader's events", harness.Column(by.Live("after=0").Until(want[len(want)-1]), "position"), want...)
	harness.Eventually(t, "those that do not fit are dropped", func() bool { return by.Metric("docket_live_sockets") < stalled })
}
