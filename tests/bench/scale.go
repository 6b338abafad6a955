package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"docket/domain/event"
	"docket/eventstore"
	"docket/projections"
	"docket/tests/harness"
)

// A mixedLog is a deployment in which one member has worked for a day, and the admin for as many as it takes, each in a new workspace.
type mixedLog struct {
	*deployment
	size          int
	member, token string
	made          day    // by the member
	shared        string // the workspace in which they did so
	correlation   string
}

func deployMixed(ctx context.Context, on backend, size int) (*mixedLog, error) {
	d, err := deploy(ctx, on)
	if err != nil {
		return nil, err
	}
	m, sc := &mixedLog{deployment: d, size: size}, script{ctx: ctx}
	m.member = sc.post(d.server, "/people", harness.Obj{"name": "Example Member", "role": "member"}).ID()
	m.token = sc.post(d.server, "/people/"+m.member+"/tokens", harness.Obj{}).Str("token")
	m.shared = sc.get(d.server, "/workspaces").Str("items.0.id")
	sc.do(d.server, http.MethodPut, "/workspaces/"+m.shared+"/members/"+m.member, asJSON(harness.Obj{"role": "owner"}))
	m.made = sc.workDay(d.as(m.token), m.shared)

	first := sc.get(d.server, "/events?actor="+m.member)
	m.correlation = first.Str("items.0.correlation_id")
	sc.workDay(d.server, sc.post(d.server, "/workspaces", harness.Obj{"name": "Team"}).ID())
	if sc.err == nil {
		sc.err = d.multiply(ctx, eventstore.Position(first.Str("position")), size)
	}
	if sc.err != nil {
		d.remove()
	}
	return m, sc.err
}

type query struct {
	name, path string
	asMember   bool
}

func (m *mixedLog) queries() []query {
	middle := time.Now().Add(-time.Duration(m.size/2) * time.Second).UTC()
	return []query{
		{"one coworker", m.made.bot, true},
		{"one document", m.made.document, true},
		{"a page of the roster", "/bots", false},
		{"a page of the board", "/board?stage=publishing", false},
		{"a page of jobs", "/jobs", false},
		{"the roster of a small workspace", "/bots?workspace_id=" + m.shared, false},
		{"the inbox", "/approvals?state=pending", true},
		{"runs in a rare state", "/runs?state=failed", false},
		{"the runs of one coworker", "/runs?bot_id=" + strings.TrimPrefix(m.made.bot, "/bots/"), false},
		{"the roster of a member who sees little", "/bots", true},
		{"that member's board", "/board", true},
		{"that member's documents", "/documents", true},
		{"that member's jobs", "/jobs", true},
		{"that member's approvals", "/approvals", true},
		{"that member's history", "/events?type=bot.created", true},
		{"history of a rare type", "/events?type=person.created", false},
		{"history of a rare actor", "/events?actor=" + m.member, false},
		{"history of one correlation", "/events?correlation=" + m.correlation, false},
		{"history of an hour", "/events?from=" + middle.Format(time.RFC3339) + "&to=" + middle.Add(time.Hour).Format(time.RFC3339), false},
	}
}

func (m *mixedLog) ask(ctx context.Context, q query) trial {
	caller := m.server
	if q.asMember {
		caller = m.as(m.token)
	}
	return timed(func() error { return caller.get(ctx, afresh(q.path)) })
}

// startUp is a trial of the milliseconds from starting the server to its first answer. It ends once the log has been audited.
func (m *mixedLog) startUp(ctx context.Context) trial {
	return func() (float64, error) {
		m.stop()
		took, err := timed(func() error {
			if err := m.start(ctx); err != nil {
				return err
			}
			return m.get(ctx, m.made.bot)
		})()
		if err != nil {
			return 0, err
		}
		return took, m.settle(ctx)
	}
}

func measureScale(ctx context.Context, on backend) error {
	small, err := deployMixed(ctx, on, *largeLog/10)
	if err != nil {
		return err
	}
	defer small.remove()
	large, err := deployMixed(ctx, on, *largeLog)
	if err != nil {
		return err
	}
	defer large.remove()

	fmt.Printf("  at %d events, beside %d:\n", large.size, small.size)
	if err := race("ms to start and answer", *runs, large.startUp(ctx), small.startUp(ctx), atMost(1.5)); err != nil {
		return err
	}
	idle := func(m *mixedLog) trial {
		return func() (float64, error) {
			bytes, err := m.resident(ctx)
			return bytes / (1 << 20), err
		}
	}
	if err := race("MiB resident when idle", 1, idle(large), idle(small), atMost(1.5)); err != nil {
		return err
	}
	for i, q := range large.queries() {
		if err := race("ms for "+q.name, singleCalls/10, large.ask(ctx, q), small.ask(ctx, small.queries()[i]), atMost(1.5)); err != nil {
			return err
		}
	}
	if err := race("ms to erase a conversation", 7**runs, large.erase(ctx), small.erase(ctx), atMost(1.5)); err != nil {
		return err
	}
	small.stop()
	return measureRebuilds(ctx, large)
}

// measureRebuilds rebuilds each projection once, beside the median of some readings of the same log.
func measureRebuilds(ctx context.Context, m *mixedLog) error {
	m.stop()
	reading, err := inTurn(*runs, timed(func() error { return decodeLog(ctx, m.store) }))
	if err == nil {
		_, err = m.startUp(ctx)()
	}
	sc := script{ctx: ctx, err: err}
	for _, name := range harness.Column(sc.get(m.server, "/projections").List("items"), "name") {
		took, err := timed(func() error {
			if err := m.post(ctx, "/projections/"+name+"/rebuild", harness.File{}); err != nil {
				return err
			}
			return m.settle(ctx)
		})()
		if err != nil {
			return err
		}
		compare("events a second rebuilding "+name+", beside reading and decoding", 1000*float64(m.size)/took, 1000*float64(m.size)/reading[0], atLeast(0.5))
	}
	return sc.err
}

func decodeLog(ctx context.Context, s store) error {
	log, err := s.openLog(ctx)
	if err != nil {
		return err
	}
	defer log.Close()
	categories := map[string]event.Category{}
	for _, c := range projections.Categories {
		categories[c.Name] = c
	}
	for e, err := range eventstore.All(ctx, log, eventstore.Start) {
		if name, _ := e.Subject(); err == nil {
			_, err = categories[name].Decode(e.Type, e.Schema, e.Data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
