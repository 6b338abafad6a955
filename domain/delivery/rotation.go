package delivery

import (
	"cmp"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/secret"
)

// An Overlap is the time after a rotation in which deliveries also carry a signature by the key before.
type Overlap struct {
	Previous string    `json:"previous_secret,omitempty" doc:"The name of the secret that signs as well, until overlap_ends_at."`
	Ends     time.Time `json:"overlap_ends_at,omitzero"`
}

// At returns the overlap, or none once it has ended.
func (o Overlap) At(now time.Time) Overlap {
	if now.Before(o.Ends) {
		return o
	}
	return Overlap{}
}

// A Rotation is an admin's change of a subscription's key.
type Rotation struct {
	Secret  string `json:"secret" doc:"The name of the secret that holds the new key." example:"hook-2"`
	Seconds *int   `json:"overlap_seconds,omitzero" doc:"For how long the old key signs as well: at most 30 days, and by default one."`
}

const (
	usualOverlap = 24 * 60 * 60
	maxOverlap   = 30 * usualOverlap
)

// Rotate is for admins. Naming the present key again changes only when the overlap ends.
func (s *Subscription) Rotate(by access.Principal, r Rotation, now time.Time) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	} else if !s.exists {
		return nil, fault.NotFound("subscription")
	}
	previous, seconds := s.Secret, *cmp.Or(r.Seconds, new(usualOverlap))
	if r.Secret == s.Secret {
		previous = s.overlap.At(now).Previous
	}
	var c fault.Check
	if !secret.IsName(r.Secret) {
		c.Fail("secret", secret.NameRule)
	} else if previous == "" && seconds > 0 {
		c.Fail("secret", "signs already; store the new key under another name, so that both can sign")
	}
	if seconds < 0 || seconds > maxOverlap {
		c.Fail("overlap_seconds", "must be from 0 to %d", maxOverlap)
	}
	if err := c.Err(); err != nil || previous == "" {
		return nil, err
	}
	overlap := Overlap{previous, now.Add(time.Duration(seconds) * time.Second).UTC().Truncate(time.Microsecond)}
	return []event.Event{Rotated{r.Secret, overlap.At(now)}}, nil
}
