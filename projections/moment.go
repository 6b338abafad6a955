package projections

import (
	"time"

	"docket/domain/fault"
	"docket/eventstore"
)

// A Moment is a position, or a time in RFC 3339, or a day in UTC.
type Moment string

// parse returns one or the other. A day runs from its first instant to its last.
func (m Moment) parse(field string) (position eventstore.Position, first, last time.Time, err error) {
	if positionShape.MatchString(string(m)) {
		return eventstore.Position(m), first, last, nil
	}
	if t, err := time.Parse(time.RFC3339Nano, string(m)); err == nil {
		return "", t, t, nil
	}
	if day, err := time.Parse(time.DateOnly, string(m)); err == nil {
		return "", day, day.Add(24*time.Hour - time.Microsecond), nil
	}
	return "", first, last, fault.InField(field, "must be a position, a day such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z (in a URL, write + as %%2B)")
}
