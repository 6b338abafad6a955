package esdb_test

import (
	"testing"

	"docket/eventstore/esdb"
	"docket/eventstore/logtest"
	"docket/tests/esdbtest"
)

func TestKurrentDBsSchemesLeadToTheSameLog(t *testing.T) {
	t.Parallel()
	leader := esdbtest.New(t, esdbtest.Options{Version: "26.0.3"})
	follower, stream := leader.Follower(), logtest.NewStream()
	for version, url := range []string{
		"esdb://" + leader.Address(),
		"kurrentdb://" + leader.Address(),
		"kurrentdb://" + follower.Address() + "," + leader.Address(),
		"kurrentdb+discover://" + follower.Address(),
	} {
		log, err := esdb.Open(t.Context(), url+"?tls=false", keysOf(t))
		if err != nil || !esdb.IsURL(url) {
			t.Fatalf("%s: %v", url, err)
		}
		logtest.Append(t, log, stream, int64(version), logtest.Events(1)...)
		_ = log.Close()
	}
}
