package api

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"docket/domain/access"
	"docket/domain/fault"
)

const limitedTokens = 100_000

// A limiter gives each token a bucket that holds one second's requests.
type limiter struct {
	perSecond int
	buckets   *lru.Cache[access.TokenID, *rate.Limiter]
}

func newLimiter(perSecond int) *limiter {
	buckets, _ := lru.New[access.TokenID, *rate.Limiter](limitedTokens)
	return &limiter{perSecond: perSecond, buckets: buckets}
}

func (l *limiter) allow(token access.TokenID) error {
	if l.perSecond == 0 {
		return nil
	}
	bucket, ok := l.buckets.Get(token)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond)
		if first, raced, _ := l.buckets.PeekOrAdd(token, bucket); raced {
			bucket = first
		}
	}
	if !bucket.Allow() {
		return fault.New(fault.TooFast, "rate_limited", "A token may make %d requests a second. Wait for Retry-After.", l.perSecond)
	}
	return nil
}
