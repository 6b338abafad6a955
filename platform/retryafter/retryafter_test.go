package retryafter_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"docket/platform/retryafter"
)

func TestParse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // in which the clock stands at the start of 2000
		for value, want := range map[string]time.Duration{
			"0": 0, "120": 2 * time.Minute, "0.25": 250 * time.Millisecond, "99999999999999999999": 1e9 * time.Second,
			"Sat, 01 Jan 2000 00:01:30 GMT": 90 * time.Second, "Fri, 31 Dec 1999 23:59:59 GMT": 0,
		} {
			if got, given := retryafter.Parse(http.Header{"Retry-After": {value}}); got != want || !given {
				t.Errorf("%q gives %v, %t; want %v", value, got, given, want)
			}
		}
	})
	for _, value := range []string{"", "-1", "soon", "NaN", "1, 2"} {
		if got, given := retryafter.Parse(http.Header{"Retry-After": {value}}); got != 0 || given {
			t.Errorf("%q gives %v, %t", value, got, given)
		}
	}
}
