package main

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"docket/eventstore"
	"docket/eventstore/sqllog"
)

var anID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// multiply grows the log to a size, by copying the events after a position, which real commands made. In each copy whatever
// they made has a new id, and what was there before keeps its own. The copies are an event a second, up to now.
func (d *deployment) multiply(ctx context.Context, after eventstore.Position, size int) error {
	d.stop()
	log, err := d.openLog(ctx)
	if err != nil {
		return err
	}
	p, err := readPattern(ctx, log, after)
	if err == nil {
		err = p.copyInto(ctx, log.(*sqllog.Log), size)
	}
	if _ = log.Close(); err == nil {
		err = d.start(ctx)
	}
	if err != nil {
		return err
	}
	return d.settle(ctx)
}

// A pattern is events to be copied.
type pattern struct {
	events   []string         // as JSON
	older    map[string]bool  // ids from before them
	versions map[string]int64 // of the streams from before them
	logSize  int
}

func readPattern(ctx context.Context, log eventstore.Log, after eventstore.Position) (pattern, error) {
	p := pattern{older: map[string]bool{}, versions: map[string]int64{}}
	for e, err := range eventstore.All(ctx, log, eventstore.Start) {
		if err != nil {
			return p, err
		}
		text, err := json.Marshal(&e)
		if err != nil {
			return p, err
		}
		if p.logSize++; e.Position <= after || p.versions[e.Stream] > 0 {
			p.versions[e.Stream] = e.Version
		}
		if e.Position > after {
			p.events = append(p.events, string(text))
			continue
		}
		for _, id := range anID.FindAllString(string(text), -1) {
			p.older[id] = true
		}
	}
	return p, nil
}

func (p pattern) copyInto(ctx context.Context, log *sqllog.Log, size int) error {
	var made []string
	for _, id := range anID.FindAllString(strings.Join(p.events, ""), -1) {
		if !p.older[id] {
			made, p.older[id] = append(made, id), true
		}
	}
	clock := time.Now().Add(-time.Duration(size) * time.Second)
	for page := []eventstore.Event(nil); p.logSize < size; {
		var pairs []string
		for _, id := range made {
			pairs = append(pairs, id, renew(id))
		}
		renamed := strings.NewReplacer(pairs...)
		for _, text := range p.events {
			var e eventstore.Event
			if err := json.Unmarshal([]byte(renamed.Replace(text)), &e); err != nil {
				return err
			}
			if p.versions[e.Stream] > 0 {
				p.versions[e.Stream]++
				e.Version = p.versions[e.Stream]
			}
			e.Time = clock.Add(time.Duration(p.logSize) * time.Second)
			page, p.logSize = append(page, e), p.logSize+1
		}
		if len(page) >= eventstore.PageSize || p.logSize >= size {
			if err := log.Load(ctx, page); err != nil {
				return err
			}
			page = nil
		}
	}
	return nil
}

// renew returns an id of the same sort: in order of time or, like one that was derived, in no order.
func renew(id string) string {
	if uuid.MustParse(id).Version() == 7 {
		return uuid.Must(uuid.NewV7()).String()
	}
	return uuid.NewString()
}
