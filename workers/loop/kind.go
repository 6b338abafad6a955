package loop

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/event"
	"docket/eventstore"
)

// A Kind is one kind of work. Each has slots of its own, so that none can crowd out another.
type Kind struct {
	// Name labels its logs and its metrics.
	Name string
	// Slots bounds the tasks that a node works on at once, less those in a slow call.
	Slots int
	// Due finds tasks. It may return more than is wanted, and the loop chooses among them.
	Due func(context.Context, Want) ([]Task, error)
	// WakeOn lists the events that may make a task due. The loop also looks at each Poll.
	WakeOn []event.Event

	// The rest is optional.

	// Poll is DefaultPoll unless it is set. A shorter one finds work sooner, and costs an idle node more queries.
	Poll time.Duration
	// Notice sees every new event, and may stop a task that the event has ended.
	Notice func(e *eventstore.Event, stop func(task string))
	// LeaseTerm is how long a task's lease lasts. It is renewed at each third.
	LeaseTerm time.Duration
	// Drains keeps a task's context alive when the node stops. The task then watches Slot.Stopping itself.
	Drains bool
	// Backlog counts the tasks that wait, and says since when, for a kind whose Due returns only some of them.
	Backlog func(context.Context) (waiting int, since time.Time, err error)
}

// DefaultPoll is how soon work that no event announces is found, such as a lease that has run out.
const DefaultPoll = 500 * time.Millisecond

// A Want says what the loop could start, so that a kind with a long queue need not read it all.
type Want struct {
	// Free is how many slots are free. Any one Share may get them all.
	Free int
	// SkipTasks and SkipGroups cannot be started now.
	SkipTasks, SkipGroups []string
}

// A Task is one piece of work that is due. All its state is stored, so any node may do it, and doing it again is harmless.
type Task struct {
	ID    string
	Share Share
	// Do does the work and records the result. If it fails, the task is tried again after a delay.
	Do func(context.Context, *Slot) error

	// The rest is optional.

	// Lease keeps the task from other nodes before Do, and Renew for as long as Do takes. Either may return ErrLeaseLost.
	Lease, Renew func(ctx context.Context, term time.Duration) error
	// GiveUp ends a task that has failed MaxTries times in a row, where its people will see why.
	GiveUp func(ctx context.Context, cause error) error
	// RetryAt is set by a kind that stores its own failures. The task counts as stuck, and does not start before then.
	RetryAt time.Time
}

// A Share says whose a task is. A free slot goes to the workspace that holds the fewest, then to the person in it
// who holds the fewest, and so on down these fields.
type Share struct {
	Workspace access.WorkspaceID
	Person    access.PersonID
	// Class parts one person's work, such as their chat from their builds.
	Class string
	// Group names tasks that may all hang together, such as one coworker's runs. By default a task is a group of its own.
	Group string
}

// A Worker is the name under which a node holds leases, until it stops.
type Worker string

// NewWorker returns a name that no other node has.
func NewWorker() Worker { return Worker(strings.ToLower(rand.Text()[:10])) }

// Call returns the terms of a command that is Docket's own doing.
func (w Worker) Call() commands.Call {
	by := access.System
	by.Via = "worker:" + string(w)
	return commands.Call{By: by, Sequel: true}
}
