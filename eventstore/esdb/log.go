// Package esdb keeps the log in EventStoreDB, in a server that other applications may share.
package esdb

import (
	"context"
	"errors"
	"fmt"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"docket/platform/sqldb"
	"docket/platform/wait"
)

// resubscribeDelay spaces out attempts to renew a dropped subscription.
const resubscribeDelay = 500 * time.Millisecond

// Log implements eventstore.Log.
type Log struct {
	pool *pool
	// prefix begins the server's name for each of Docket's streams.
	prefix string
	gaps   *gaps
	keys   keys
}

// Open connects to the server that a URL names, and checks that its log can be read. The log takes ownership of a
// database, in which it keeps its streams' keys. No error repeats the URL, which may hold a password.
func Open(ctx context.Context, url string, db sqldb.DB) (*Log, error) {
	l, err := Peek(ctx, url, db)
	if err != nil {
		return nil, err
	}
	if err := l.keys.createTable(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the table of keys: %w", err), l.Close())
	}
	return l, nil
}

// Peek is Open for reading only. It creates nothing.
func Peek(ctx context.Context, url string, db sqldb.DB) (*Log, error) {
	config, namespace, err := parseURL(url)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the EventStoreDB URL %w", err), db.Close())
	}
	l := &Log{pool: newPool(config), prefix: namespace + ".", gaps: newGaps(), keys: keys{db}}
	if _, err := l.Head(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open EventStoreDB: %w", err), l.Close())
	}
	return l, nil
}

// Close implements eventstore.Log. Calls that are under way end with ErrUnavailable.
func (l *Log) Close() error {
	l.pool.close()
	return l.keys.db.Close()
}

// Watch implements eventstore.Log, with a subscription to Docket's streams.
func (l *Log) Watch(ctx context.Context, hint func()) {
	ctx, cancel := wait.Within(ctx, l.pool.closed)
	defer cancel()
	for {
		l.subscribe(ctx, hint)
		if !wait.Sleep(ctx, resubscribeDelay) {
			return
		}
	}
}

// subscribe hints until the subscription is dropped. It reports no failure: reads meet the same ones.
func (l *Log) subscribe(ctx context.Context, hint func()) {
	_ = l.pool.use(ctx, func(ctx context.Context, c *client.Client) error {
		subscription, err := c.SubscribeToAll(ctx, client.SubscribeToAllOptions{
			From:   client.End{},
			Filter: &client.SubscriptionFilter{Type: client.StreamFilterType, Prefixes: []string{l.prefix}},
		})
		if err != nil {
			return err
		}
		defer subscription.Close()
		hint() // for whatever was appended while nobody was subscribed
		for {
			switch next := subscription.Recv(); {
			case next.SubscriptionDropped != nil:
				return next.SubscriptionDropped.Error
			case next.EventAppeared != nil:
				hint()
			}
		}
	})
}
