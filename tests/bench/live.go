package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"

	"docket/tests/harness"
)

const (
	fanOutSockets, fanOutEvents = 1000, 1000
	idleSockets                 = 10_000
	latencySamples              = 1000
)

// A reader is the far end of a websocket.
type reader struct {
	*websocket.Conn
	frame bytes.Buffer
}

// readers opens websockets, and reads the first frame of each.
func (s server) readers(ctx context.Context, count int) (all []*reader, hangUp func(), err error) {
	all = make([]*reader, count)
	err = repeat(ctx, count, func(ctx context.Context, n int) error {
		conn, response, err := websocket.DefaultDialer.DialContext(ctx, strings.Replace(s.url, "http", "ws", 1)+harness.Route("/live"),
			http.Header{"Authorization": {"Bearer " + s.token}})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		all[n] = &reader{Conn: conn}
		return all[n].next()
	})
	return all, func() {
		for _, r := range all {
			if r != nil {
				_ = r.Close()
			}
		}
	}, err
}

func (r *reader) next() error {
	_ = r.SetReadDeadline(time.Now().Add(time.Minute))
	_, frame, err := r.NextReader()
	if r.frame.Reset(); err == nil {
		_, err = r.frame.ReadFrom(frame)
	}
	return err
}

// hear reads of exactly so many new coworkers.
func (r *reader) hear(events int) error {
	for events > 0 {
		if err := r.next(); err != nil {
			return err
		}
		events -= bytes.Count(r.frame.Bytes(), []byte(`bot.created"`))
	}
	if events < 0 {
		return fmt.Errorf("a socket heard %d events too many", -events)
	}
	return nil
}

// deliveries is a trial of events delivered a second, from the first command to the last reader's last event.
func deliveries(ctx context.Context, s server, readers []*reader) trial {
	return func() (float64, error) {
		began := time.Now()
		var group errgroup.Group
		for _, r := range readers {
			group.Go(func() error { return r.hear(fanOutEvents) })
		}
		group.Go(func() error { return repeat(ctx, fanOutEvents, createBot(s)) })
		err := group.Wait()
		return float64(fanOutEvents*len(readers)) / time.Since(began).Seconds(), err
	}
}

func measureFanOut(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	ours, hangUp, err := d.readers(ctx, fanOutSockets)
	defer hangUp()
	if err != nil {
		return err
	}
	if err := d.post(ctx, "/bots", newBot); err != nil {
		return err
	}
	if err := repeat(ctx, fanOutSockets, func(_ context.Context, n int) error { return ours[n].hear(1) }); err != nil {
		return err
	}
	bare, err := startBare(ctx, ours[0].frame.String())
	if err != nil {
		return err
	}
	defer bare.stop()
	theirs, hangUp, err := bare.readers(ctx, fanOutSockets)
	defer hangUp()
	if err != nil {
		return err
	}
	return race(fmt.Sprintf("events delivered a second, to %d websockets", fanOutSockets), *runs, deliveries(ctx, d.server, ours), deliveries(ctx, bare, theirs), atLeast(2))
}

// measureLatency times commands, one at a time, from sending each to reading its event.
func measureLatency(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	readers, hangUp, err := d.readers(ctx, 1)
	defer hangUp()
	if err != nil {
		return err
	}
	heard := timed(func() error {
		if err := d.post(ctx, "/bots", newBot); err != nil {
			return err
		}
		return readers[0].hear(1)
	})
	times := make([]float64, latencySamples)
	for i := range times {
		if times[i], err = heard(); err != nil {
			return err
		}
	}
	report("ms from a command to its event on a websocket, p50", quantile(times, 0.5))
	report("the same, p99", quantile(times, 0.99))
	return nil
}

// measureIdleSockets weighs sockets that have each been sent an event, and so have grown whatever that grows.
func measureIdleSockets(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	before, err := d.resident(ctx)
	if err != nil {
		return err
	}
	readers, hangUp, err := d.readers(ctx, idleSockets)
	defer hangUp()
	if err != nil {
		return err
	}
	if err := d.post(ctx, "/bots", newBot); err != nil {
		return err
	}
	if err := repeat(ctx, idleSockets, func(_ context.Context, n int) error { return readers[n].hear(1) }); err != nil {
		return err
	}
	after, err := d.resident(ctx)
	if err == nil {
		compare(fmt.Sprintf("KiB resident for each of %d idle websockets, beside 32", idleSockets), (after-before)/idleSockets/1024, 32, atMost(1))
	}
	return err
}
