package main

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/roster"
	"docket/eventstore"
	"docket/eventstore/postgres"
	"docket/eventstore/sqlite"
	"docket/eventstore/sqllog"
)

const (
	smallHistory, largeHistory = 100_000, 1_000_000
	memberToken                = "the token of the one member"
)

var historyBegins = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// fillHistory writes a log, an event a second, in which nearly everything is someone else's private coworker.
// A member, and a type of event, have 200 events each, spread through it.
func fillHistory(ctx context.Context, log *sqllog.Log, size int) (err error) {
	var page []eventstore.Event
	n := 0
	add := func(category event.Category, id string, version int64, actor access.PersonID, e event.Event) {
		schema, data, _ := category.Encode(e)
		page = append(page, eventstore.Event{
			ID: uuid.Must(uuid.NewV7()).String(), Type: e.EventType(), Stream: category.Stream(id), Version: version,
			Time: historyBegins.Add(time.Duration(n) * time.Second), Data: data,
			Metadata: eventstore.Metadata{Schema: schema, Actor: eventstore.Actor{ID: string(actor), Kind: "person"}, CorrelationID: fmt.Sprintf("c%07d", n/10)},
		})
		n++
	}
	add(access.People, "member", 1, "busy", access.PersonCreated{ID: "member", Name: "Member", Role: access.Member})
	add(access.Tokens, "t", 1, "busy", access.TokenIssued{
		ID: "t", Holder: access.Holder{ID: "member", Kind: access.KindPerson, Person: "member"}, Hash: access.HashToken(memberToken),
	})
	add(access.Workspaces, "w", 1, "busy", access.WorkspaceCreated{ID: "w", Cover: access.Cover{Name: "Shared"}})
	add(access.Workspaces, "w", 2, "busy", access.MemberSet{Person: "member", Role: access.Builder})
	profile := roster.Profile{Name: "Renewals", Title: "Watches renewals", RoleDescription: strings.Repeat("You list renewals. ", 8), Visibility: roster.Private}
	for bot := 0; n < size && err == nil; bot++ {
		id, owner, rare := fmt.Sprintf("%07d", bot), access.PersonID("busy"), bot%(size/400) == 0
		if rare {
			owner = "member"
		}
		add(roster.Bots, id, 1, owner, roster.BotCreated{ID: roster.BotID(id), Workspace: "w", Owner: owner, Profile: profile, Origin: roster.FromForm})
		if rare {
			add(roster.Bots, id, 2, "busy", roster.BotRetired{})
		} else {
			add(roster.Bots, id, 2, "granter", roster.ConfigurationChanged{Change: roster.Granted, Grant: roster.Grant{Kind: roster.GrantTool, Ref: "crm.find"}})
		}
		if len(page) >= 5000 || n >= size {
			err, page = log.Load(ctx, page), page[:0]
		}
	}
	return err
}

type historyQuery struct {
	name, query string
	asMember    bool
}

func historyQueries(size int) []historyQuery {
	middle := historyBegins.Add(time.Duration(size/2) * time.Second)
	return []historyQuery{
		{"a rare type", "type=bot.retired", false},
		{"a rare actor", "actor=member", false},
		{"one stream", "stream=bot-0040001", false},
		{"one correlation", "correlation=c0009000", false},
		{"an hour in the middle", "from=" + middle.Format(time.RFC3339) + "&to=" + middle.Add(time.Hour).Format(time.RFC3339), false},
		{"a common actor and a rare type", "actor=busy&type=bot.retired", false},
		{"a member who sees little", "", true},
		{"that member, and a common type", "type=bot.created", true},
		{"two common filters that never meet", "actor=granter&type=bot.created", false},
	}
}

func measureHistory(ctx context.Context, database string) error {
	small, err := timeHistory(ctx, database, smallHistory)
	if err != nil {
		return err
	}
	large, err := timeHistory(ctx, database, largeHistory)
	for i, took := range large {
		fmt.Printf("%-58s %10.1f %10.1f %7.1f\n", database+": "+historyQueries(0)[i].name, small[i], took, took/small[i])
	}
	return err
}

func timeHistory(ctx context.Context, database string, size int) (milliseconds []float64, err error) {
	admin, err := startDocket(ctx, database, func(dir, url string) error {
		open, at := sqlite.Open, filepath.Join(dir, "log.db")
		if url != "" {
			open, at = postgres.Open, url
		}
		log, err := open(ctx, at)
		if err != nil {
			return err
		}
		defer log.Close()
		return fillHistory(ctx, log.(*sqllog.Log), size)
	})
	if err != nil {
		return nil, err
	}
	defer admin.stop()
	if err := admin.awaitProjections(ctx); err != nil {
		return nil, err
	}
	for _, q := range historyQueries(size) {
		caller := *admin
		if q.asMember {
			caller.token = memberToken
		}
		var times []float64
		for range 9 {
			began := time.Now()
			if _, err := caller.call(ctx, http.MethodGet, "/events?"+q.query, ""); err != nil {
				return nil, err
			}
			times = append(times, time.Since(began).Seconds()*1000)
		}
		milliseconds = append(milliseconds, median(times))
	}
	return milliseconds, nil
}
