package projections

import (
	"context"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/run"
	"docket/eventstore"
)

// A Recorder puts on record that an admin is being shown other people's conversations.
type Recorder func(ctx context.Context, by access.Principal, at time.Time, conversations []string) error

// A reading is one admin's, of one thread, in one period.
type reading struct {
	by     access.PersonID
	thread string
	period int64
}

const rememberedReadings = 100_000

// NoteReading is called before a caller is shown anything of some threads. If any is a conversation that they see only
// as an admin, that goes on record first, and if it cannot, they must not be shown it.
func (v *Views) NoteReading(ctx context.Context, by access.Principal, threads ...string) error {
	if !by.Admin || by.Kind != access.KindPerson || v.Record == nil {
		return nil
	}
	now := time.Now()
	readingOf := func(thread string) reading {
		return reading{by.Person, thread, now.Truncate(access.AuditPeriod).Unix()}
	}
	threads = slices.DeleteFunc(slices.Clone(threads), func(thread string) bool { return thread == "" || v.readings.Contains(readingOf(thread)) })
	if len(threads) == 0 {
		return nil
	}
	others, err := column[string](ctx, v, v.runs, `SELECT resource FROM {conversations} WHERE resource IN list(?) AND owner <> ?`, asJSON(threads), by.Person)
	if err == nil && len(others) > 0 {
		err = v.Record(ctx, by, now, others)
	}
	if err != nil {
		return err
	}
	for _, thread := range threads {
		v.readings.Add(readingOf(thread), struct{}{})
	}
	return nil
}

// ThreadOf returns the id of the thread of an event of a conversation or a run, or "".
func ThreadOf(e *eventstore.Event) string {
	if category, id := e.Subject(); category == run.Conversations.Name || category == run.Runs.Name {
		return run.ID(id).Thread()
	}
	return ""
}

// threadsIn returns the threads of which a query's answer shows something.
func threadsIn(answer any) []string {
	switch a := answer.(type) {
	case eventstore.Event:
		return []string{ThreadOf(&a)}
	case Run:
		return []string{a.ID.Thread()}
	case Approval:
		return []string{a.Run.Thread()}
	case Transcript:
		return []string{string(a.ID)}
	case ConversationCover:
		return []string{string(a.ID)}
	case interface{ threads() []string }:
		return a.threads()
	}
	return nil
}

func (l List[T]) threads() (threads []string) {
	for _, item := range l.Items {
		threads = append(threads, threadsIn(item)...)
	}
	return threads
}

// noted wraps a query whose answer may show something of a conversation.
func noted[T any](ctx context.Context, v *Views, by access.Principal) func(T, error) (T, error) {
	return func(answer T, err error) (none T, _ error) {
		if err == nil && by.Admin {
			err = v.NoteReading(ctx, by, threadsIn(answer)...)
		}
		if err != nil {
			return none, err
		}
		return answer, nil
	}
}
