package projections

import (
	"context"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/run"
	"docket/eventstore"
)

// A Recorder puts on record that an admin or an auditor is being shown other people's conversations.
type Recorder func(ctx context.Context, by access.Principal, at time.Time, conversations []string) error

// A reading is one admin's, of one thread, in one period.
type reading struct {
	by     access.PersonID
	thread string
	period int64
}

const rememberedReadings = 100_000

// NoteReading is called before a caller is shown anything of some threads. If any is a conversation that they see only
// as an admin or an auditor, that goes to the Recorder first, and if this fails, they must not be shown it.
func (v *Views) NoteReading(ctx context.Context, by access.Principal, threads ...string) error {
	_, err := v.noteReading(ctx, by, threads)
	return err
}

func (v *Views) noteReading(ctx context.Context, by access.Principal, threads []string) (recorded bool, _ error) {
	if !by.Audits() || by.Kind != access.KindPerson || v.Record == nil {
		return false, nil
	}
	now := time.Now()
	readingOf := func(thread string) reading {
		return reading{by.Person, thread, now.Truncate(access.AuditPeriod).Unix()}
	}
	threads = slices.DeleteFunc(slices.Clone(threads), func(thread string) bool { return thread == "" || v.readings.Contains(readingOf(thread)) })
	if len(threads) == 0 {
		return false, nil
	}
	streams := make([]string, len(threads))
	for i, thread := range threads {
		streams[i] = run.Conversations.Stream(thread)
	}
	// The history is asked, so that it and the live feed do not stop when the projection of runs does.
	others, err := column[string](ctx, v, v.history, `SELECT resource FROM {audiences} WHERE stream IN list(?) AND owner <> ?`, asJSON(streams), by.Person)
	if recorded = len(others) > 0; err == nil && recorded {
		err = v.Record(ctx, by, now, others)
	}
	if err != nil {
		return false, err
	}
	for _, thread := range threads {
		v.readings.Add(readingOf(thread), struct{}{})
	}
	return recorded, nil
}

// wordless are the events of conversations and runs that hold nothing of what was said or done in them.
var wordless = []event.Event{
	run.ConversationStarted{}, run.Leased{}, run.Released{}, run.ModelCalled{}, run.RunCancelled{}, run.Resumed{}, event.Noted{},
}

// ThreadOf returns the id of the thread of which an event shows something, or "".
func ThreadOf(e *eventstore.Event) string {
	category, id := e.Subject()
	if e.Gone() || category != run.Conversations.Name && category != run.Runs.Name ||
		slices.ContainsFunc(wordless, func(kind event.Event) bool { return kind.EventType() == e.Type }) {
		return ""
	}
	return run.ID(id).Thread()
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
	case ConversationCover:
		if a.Turns > 0 {
			return []string{string(a.ID)}
		}
	case interface{ threads() []string }: // a list, or a transcript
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

// noted runs a query whose answer may show something of a conversation. If that has to be recorded it asks again, so
// that the answer is not behind its own record, and is the one that a repeat would get.
func noted[T any](ctx context.Context, v *Views, by access.Principal, query func() (T, error)) (none T, _ error) {
	for again := false; ; again = true {
		answer, err := query()
		if err != nil || !by.Audits() {
			return answer, err
		}
		if recorded, err := v.noteReading(ctx, by, threadsIn(answer)); err != nil {
			return none, err
		} else if !recorded || again {
			return answer, nil
		}
	}
}
