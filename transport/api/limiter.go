package api

import "docket/transport/ratelimit"

// limits are the API's rate limits.
type limits struct {
	tokens        *ratelimit.Limiter
	signIns       *ratelimit.Limiter // by secret
	failedSignIns *ratelimit.ByAddress
	exports       *ratelimit.Limiter // by actor, as each adds an event to the log
}

var (
	signInRate = ratelimit.Rate{PerSecond: 2, Burst: 20}
	exportRate = ratelimit.Rate{PerSecond: 1, Burst: 60}
)

func newLimits(perToken int) limits {
	return limits{
		tokens:        ratelimit.New(ratelimit.Rate{PerSecond: perToken, Burst: perToken}, "A token may make %d requests a second. Wait for Retry-After."),
		signIns:       ratelimit.New(signInRate.Within(perToken), "A token may sign in %d times a second. Wait a moment."),
		failedSignIns: ratelimit.NewByAddress(signInRate.Within(perToken), "That did not sign you in, and an address may fail %d times a second. Check the token."),
		exports:       ratelimit.New(exportRate.Within(perToken), "A caller may start %d export a second. Wait for Retry-After."),
	}
}
