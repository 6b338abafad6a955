package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
)

// payload is 400 bytes.
var payload = []byte(`{"name":"Renewals","text":"` + strings.Repeat("x", 371) + `"}`)

// newEvent returns the first event of a new stream, in one of eight categories.
func newEvent(n int) eventstore.Event {
	id := uuid.Must(uuid.NewV7()).String()
	return eventstore.Event{
		ID: id, Type: "thing.created", Stream: fmt.Sprintf("kind%d-%s", n%8, id), Version: 1, Time: time.Now(), Data: payload,
		Metadata: eventstore.Metadata{Schema: 1, WorkspaceID: id, CorrelationID: id, Actor: eventstore.Actor{ID: id, Kind: "person", Via: "token:" + id}},
	}
}

// A peer is another way to append.
type peer struct {
	name   string
	open   func(context.Context, store) (appends trial, done func(), err error)
	target target
}

var peers = map[backend][]peer{
	onSQLite:   {{"a transaction for each", openPlainSQLite, atLeast(4)}},
	onPostgres: {{"Message DB", openMessageDB, atLeast(6)}, {"watermill-sql", openWatermill, atLeast(2)}},
}

func measureAppends(ctx context.Context, on backend) error {
	var trials []trial
	for _, p := range append([]peer{{name: "Docket", open: openSealedLog}}, peers[on]...) {
		s, err := newStore(on)
		if err != nil {
			return err
		}
		defer s.remove()
		appends, done, err := p.open(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		defer done()
		trials = append(trials, appends)
	}
	rates, err := inTurn(*runs, trials...)
	if err != nil {
		return err
	}
	for i, p := range peers[on] {
		compare("appends a second, until sealed, beside "+p.name, rates[0], rates[i+1], p.target)
	}
	return nil
}

// openSealedLog puts together the log and the seal as a server does.
func openSealedLog(ctx context.Context, s store) (trial, func(), error) {
	log, err := s.openLog(ctx)
	if err != nil {
		return nil, nil, err
	}
	tail, err := eventstore.NewTail(ctx, log)
	if err != nil {
		return nil, nil, err
	}
	var tiles sqldb.DB
	if s.database != "" {
		tiles, err = sqldb.OpenPostgres(ctx, s.database)
	} else {
		tiles, err = sqldb.OpenSQLite(ctx, filepath.Join(s.dir, "seal.db"), sqlitefile.Durable)
	}
	if err != nil {
		return nil, nil, err
	}
	secret, err := seal.NewKey()
	key, unread := seal.ParseKey(secret)
	if err := errors.Join(err, unread); err != nil {
		return nil, nil, err
	}
	sealing, err := seal.Open(ctx, tiles, tail, key, noAnchor{})
	if err != nil {
		return nil, nil, err
	}

	following, stop := context.WithCancel(ctx)
	var followers sync.WaitGroup
	followers.Go(func() { _ = tail.Run(following) }) // if either fails, so does the checkpoint
	followers.Go(func() { _ = eventstore.Follow(following, tail, sealing.Handler()) })
	followers.Go(func() { sealing.Guard(following) })
	appendOne := func(ctx context.Context, n int) error {
		e := newEvent(n)
		_, err := tail.Append(ctx, e.Stream, 0, []eventstore.Event{e})
		return err
	}
	sealed := func(ctx context.Context) error {
		_, err := sealing.Checkpoint(ctx)
		return err
	}
	return rate(ctx, appendOne, sealed), func() {
		stop()
		followers.Wait()
		_, _ = log.Close(), tiles.Close()
	}, nil
}

type noAnchor struct{}

func (noAnchor) Load() (seal.Checkpoint, error) { return "", nil }
func (noAnchor) Save(seal.Checkpoint) error     { return nil }
