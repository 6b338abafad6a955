package live

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestReplaysMakeRoomByDroppingWhoeverHasStalledLongest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, began := newReplays(300, time.Second), time.Now()
		var dropped []string
		hold := func(who string) func() {
			_, release, err := r.hold(t.Context(), func() ([]byte, error) { return make([]byte, 100), nil }, func() { dropped = append(dropped, who) })
			if err != nil || r.size > r.capacity {
				t.Fatalf("%s: %d bytes are held: %v", who, r.size, err)
			}
			return release
		}
		releaseFirst := hold("first")
		hold("second")
		for range 5 {
			hold("reader")()
		}
		hold("third")
		if len(dropped) > 0 || time.Since(began) > 0 {
			t.Fatalf("while there was room, %q were dropped, and %v passed", dropped, time.Since(began))
		}

		hold("reader")()
		releaseFirst() // as its write fails
		if !slices.Equal(dropped, []string{"first"}) || time.Since(began) != time.Second || r.size != 200 {
			t.Errorf("%q were dropped after %v, and %d bytes are held", dropped, time.Since(began), r.size)
		}
	})
}
