package eventstore

import (
	"context"
	"errors"
)

// A Survey is a look at a log that creates, migrates and locks nothing. That of a log yet to be made is zero.
type Survey struct {
	Events int64
	// Category holds the events of the one kind of stream that was asked for, each stream's in order.
	Category []Event
}

// ErrNewerFormat means that a survey met tables which this release does not know.
var ErrNewerFormat = errors.New("a newer release has migrated the log")

// A Surveyor is a Log that can find streams by their category.
type Surveyor interface {
	Survey(ctx context.Context, category string) (Survey, error)
}

// TakeSurvey reads the whole of a log, unless it is a Surveyor.
func TakeSurvey(ctx context.Context, log Log, category string) (s Survey, err error) {
	if surveyor, ok := log.(Surveyor); ok {
		return surveyor.Survey(ctx, category)
	}
	for e, err := range All(ctx, log, Start) {
		if err != nil {
			return s, err
		}
		s.Events++
		if its, _ := e.Subject(); its == category {
			s.Category = append(s.Category, e)
		}
	}
	return s, nil
}
