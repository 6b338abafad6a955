// Package webhooks sends events to the systems that have subscribed to them: signed, in order, and at least once.
// Each subscription has a slot and a checkpoint of its own, so a dead receiver holds up nothing else.
package webhooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/delivery"
	"docket/domain/run"
	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/projections"
	"docket/workers/loop"
)

const (
	// maxAtOnce is far more subscriptions than a deployment has, so that none waits for a dead one's slot.
	maxAtOnce = 1000
	// answerTime is how long a receiver has, and leaseTerm how long a dead node's subscriptions wait for another.
	answerTime = 15 * time.Second
	leaseTerm  = answerTime + 5*time.Second
	// shift is how long a round goes on before it looks whether it is still wanted.
	shift = 2 * time.Second
	// longestWait bounds the wait after a failure.
	longestWait = 10 * time.Minute
)

// Config is what a sender stands on.
type Config struct {
	Log      *eventstore.Tail
	Views    *projections.Views
	Commands *commands.Service
	// DB keeps the checkpoints, in the table that Ledger.Save has made.
	DB sqldb.DB
	// Client dials through the address guard.
	Client http.Client
	// Encode writes an event as a CloudEvent.
	Encode func(*eventstore.Event) ([]byte, error)
}

// A Sender is one node's share of the sending.
type Sender struct {
	Config
	name string
}

// New returns a sender that sends while a loop has its Kind.
func New(config Config) *Sender {
	// A redirect would turn the POST into a GET that seems to succeed.
	config.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Sender{Config: config, name: rand.Text()}
}

// A Delivery is a subscription, and how it stands.
type Delivery struct {
	projections.Subscription
	Progress
	State   State     `json:"state" enum:"live,failing,ended"`
	Lag     int64     `json:"lag" doc:"Events in the log after position, wanted or not. 0 once it has ended."`
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// A State is how a subscription is doing.
type State string

// The states.
const (
	Live    State = "live"
	Failing State = "failing"
	Ended   State = "ended"
)

func (c *Sender) deliveries(ctx context.Context, by access.Principal, page projections.Page) (list projections.List[Delivery], _ error) {
	subscriptions, err := c.Views.Subscriptions(ctx, by, page)
	if list.Next, list.Position = subscriptions.Next, subscriptions.Position; err != nil || subscriptions.Items == nil {
		return list, err
	}
	rows, err := ReadLedger(ctx, c.DB)
	for _, s := range subscriptions.Items {
		d := Delivery{Subscription: s, Progress: rows[s.ID], State: Live}
		switch d.Position = cmp.Or(d.Position, s.Since); {
		case !s.EndedAt.IsZero():
			d.State, d.Error = Ended, errGone.Error()
		case d.Failures > 0:
			d.State, d.RetryAt = Failing, d.until.UTC()
		}
		list.Items = append(list.Items, d)
	}
	return list, eventstore.Unavailable(err)
}

// Deliveries lists the subscriptions, for admins.
func (c *Sender) Deliveries(ctx context.Context, by access.Principal, page projections.Page) (projections.List[Delivery], error) {
	list, err := c.deliveries(ctx, by, page)
	for i := 0; i < len(list.Items) && err == nil; i++ {
		if d := &list.Items[i]; d.State != Ended {
			d.Lag, err = c.Log.Backlog(ctx, d.Position)
		}
	}
	return list, err
}

// Kind returns the work of sending. A round takes its lease as it saves its checkpoint, before each event.
func (c *Sender) Kind() loop.Kind {
	return loop.Kind{Name: "webhooks", Slots: maxAtOnce, Poll: 250 * time.Millisecond, Due: c.due}
}

func (c *Sender) due(ctx context.Context, _ loop.Want) (due []loop.Task, _ error) {
	for page := (projections.Page{}); ; {
		list, err := c.deliveries(ctx, access.System, page)
		if err != nil {
			return nil, err
		}
		for _, d := range list.Items {
			// With no other node, a holder is this one or is dead.
			held := d.holder != "" && c.DB.Shared() && time.Now().Before(d.until)
			if d.State != Ended && d.Position < list.Position && !held {
				due = append(due, c.task(d))
			}
		}
		if page.After = list.Next; page.After == "" {
			break
		}
	}
	if len(due) == 0 {
		return nil, nil
	}
	// After a restore or a loss there may be no checkpoints, so everything would be sent again. That waits for an admin.
	if pauses, err := c.Commands.Pauses(ctx); err != nil || pauses.Restored {
		return nil, err
	}
	return due, nil
}

func (c *Sender) task(d Delivery) loop.Task {
	task := loop.Task{ID: string(d.ID), Do: func(ctx context.Context, _ *loop.Slot) error { return c.round(ctx, d) }}
	if d.holder == "" {
		task.RetryAt = d.RetryAt
	}
	return task
}

// round sends what it can in one shift, and stops at the first failure.
func (c *Sender) round(ctx context.Context, d Delivery) error {
	stored := d.Progress
	save := func(holder string, hold time.Duration) error {
		d.holder, d.until = holder, time.Now().Add(hold)
		err := swap(context.WithoutCancel(ctx), c.DB, d.ID, stored, d.Progress)
		stored = d.Progress
		return err
	}
	for end := time.Now().Add(shift); ; {
		events, err := c.Log.ReadAll(ctx, d.Position, eventstore.PageSize)
		if err != nil {
			return err
		}
		for i := 0; i < len(events) && time.Now().Before(end) && ctx.Err() == nil; i++ {
			e := &events[i]
			if e.Type == (delivery.Rotated{}).EventType() && e.Stream == delivery.Subscriptions.Stream(string(d.ID)) && e.Version > d.Version {
				return save("", 0) // the next round has the new key
			}
			if d.Wants(e.Type) {
				if err := save(c.name, leaseTerm); err != nil {
					return err
				}
				asked, err := c.post(ctx, d.Subscription, e)
				if ctx.Err() != nil {
					return save("", 0)
				} else if err != nil {
					slog.WarnContext(ctx, "an event could not be delivered", "subscription", d.ID, "event", e.ID, "error", err)
					d.Failures, d.FailedEvent, d.Error = d.Failures+1, e.ID, run.Storable(fmt.Sprintf("%.500v", err))
					saved := save("", min(max(loop.Backoff(d.Failures), asked), longestWait))
					if errors.Is(err, errGone) { // if this fails, the event is sent again, and gets the same answer
						return errors.Join(saved, c.Commands.EndSubscription(ctx, d.ID, e.ID))
					}
					return saved
				}
				d.Failures, d.FailedEvent, d.Error = 0, "", ""
			}
			d.Position = events[i].Position
		}
		if len(events) == 0 || !time.Now().Before(end) || ctx.Err() != nil {
			return save("", 0)
		}
	}
}
