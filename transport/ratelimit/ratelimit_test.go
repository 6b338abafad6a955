package ratelimit_test

import (
	"fmt"
	"net/http"
	"testing"

	"docket/transport/ratelimit"
)

func TestAnAddressHasItsOwnShareAndCannotMakeUpMore(t *testing.T) {
	limiter := ratelimit.NewByAddress(ratelimit.Rate{PerSecond: 1, Burst: 20}, "%d")
	allowed := func(from func(i int) (peer, forwarded string)) (count int) {
		for i := range 1000 {
			peer, forwarded := from(i)
			if limiter.Allow(&http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": {forwarded}}}) == nil {
				count++
			}
		}
		return count
	}
	for _, c := range []struct {
		who  string
		want int
		from func(i int) (peer, forwarded string)
	}{
		{"one address, from many ports", 20, func(i int) (string, string) { return fmt.Sprint("192.0.2.1:", i), "" }},
		{"one IPv6 network", 20, func(i int) (string, string) { return fmt.Sprintf("[2001:db8::%x]:1", i), "" }},
		{"a client of a proxy, who adds to the header", 20, func(i int) (string, string) { return "192.0.2.2:1", fmt.Sprint("10.0.0.", i%250, ", 198.51.100.1") }},
		{"another client of that proxy", 20, func(int) (string, string) { return "192.0.2.2:1", "198.51.100.2:443" }},
		{"a peer that makes the header up", 200, func(i int) (string, string) { return "192.0.2.3:1", fmt.Sprint("10.0.", i/250, ".", i%250) }},
	} {
		if got := allowed(c.from); got < c.want || got > c.want*3/2 { // the buckets fill a little meanwhile
			t.Errorf("%s: %d requests were allowed, want %d", c.who, got, c.want)
		}
	}
}
