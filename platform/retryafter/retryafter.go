// Package retryafter reads HTTP's Retry-After header.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// mostSeconds, about thirty years, keeps a wait from overflowing a Duration.
const mostSeconds = 1e9

// Parse returns how long a response asks its caller to wait, and whether it says. It may give a date, or
// seconds, which some model servers give with a fraction. A date that has passed is no wait.
func Parse(header http.Header) (wait time.Duration, given bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, mostSeconds) * float64(time.Second)), true
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0), true
	}
	return 0, false
}
