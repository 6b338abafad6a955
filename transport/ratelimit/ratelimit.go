// Package ratelimit holds callers to a rate, each by a token bucket of their own.
package ratelimit

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"docket/domain/fault"
)

// maxBuckets bounds a limiter's memory. A caller who is forgotten starts again with a full bucket.
const maxBuckets = 100_000

// A Rate is how many requests a second are allowed, and how many at once. The zero Rate allows any number.
type Rate struct{ PerSecond, Burst int }

// Within lowers a rate to the operator's limit, which turns it off if it is 0.
func (r Rate) Within(limit int) Rate { return Rate{min(r.PerSecond, limit), min(r.Burst, limit)} }

// A Limiter holds each key to a rate.
type Limiter struct {
	rate    Rate
	refusal error
	buckets *lru.Cache[string, *rate.Limiter]
}

// New returns a limiter. The detail of its refusal has a %d for the requests a second.
func New(r Rate, detail string) *Limiter {
	buckets, _ := lru.New[string, *rate.Limiter](maxBuckets)
	return &Limiter{rate: r, refusal: fault.New(fault.TooFast, "rate_limited", detail, r.PerSecond), buckets: buckets}
}

// Allow counts a request, or refuses it.
func (l *Limiter) Allow(key string) error {
	if l.rate.PerSecond == 0 {
		return nil
	}
	bucket, ok := l.buckets.Get(key)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(l.rate.PerSecond), l.rate.Burst)
		if first, raced, _ := l.buckets.PeekOrAdd(key, bucket); raced {
			bucket = first
		}
	}
	if !bucket.Allow() {
		return l.refusal
	}
	return nil
}
