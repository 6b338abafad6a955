package esdb

import (
	"testing"

	"docket/eventstore"
)

func FuzzCursorsThatAreTakenSortInLogOrder(f *testing.F) {
	f.Add("0", "00000000000000ff00000000000000a0")
	f.Add("000000000000010000000000000000FF", "00000000000001000000000000000100")
	f.Fuzz(func(t *testing.T, a, b string) {
		p, errA := parse(eventstore.Position(a))
		q, errB := parse(eventstore.Position(b))
		if errA == nil && errB == nil && p.before(q) != (a < b) {
			t.Fatalf("%q and %q sort otherwise than %v and %v", a, b, p, q)
		}
	})
}
