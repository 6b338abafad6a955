package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"docket/platform/wait"
	"docket/tests/harness"
)

var newBot = asJSON(harness.Obj{
	"name": "Renewals", "title": "Watches contract renewals", "role_description": strings.Repeat("You list the contracts that renew soon. ", 6),
})

func createBot(s server) job {
	return func(ctx context.Context, _ int) error { return s.post(ctx, "/bots", newBot) }
}

func measureCommands(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	sc := script{ctx: ctx}
	bare, err := startBare(ctx, sc.text(d.server, http.MethodPost, "/bots", newBot))
	if err != nil {
		return err
	}
	defer bare.stop()
	path := func() string { return "/bots" }
	return race("new coworkers a second, until projected and sealed", *runs,
		d.requests(ctx, http.MethodPost, path, newBot.Content, d.settle), bare.requests(ctx, http.MethodPost, path, newBot.Content, nil), atLeast(0.2))
}

const (
	rosterSize = 20_000
	boardSize  = 100
	// changeEvery is how often a card changes while the board is read.
	changeEvery = 100 * time.Millisecond
)

func measureQueries(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	bots, cards := make([]string, rosterSize), make([]string, boardSize)
	err = repeat(ctx, rosterSize, func(ctx context.Context, n int) error {
		sc := script{ctx: ctx}
		if bots[n] = "/bots/" + sc.do(d.server, http.MethodPost, "/bots", newBot).ID(); n < boardSize {
			cards[n] = "/buildouts/" + sc.post(d.server, "/buildouts", bundle(n)).ID() + "/versions/1"
		}
		return sc.err
	})
	if err == nil {
		err = d.settle(ctx)
	}
	if err != nil {
		return err
	}

	anyBot := func() string { return bots[rand.IntN(len(bots))] }
	if err := raceQuery(ctx, d, fmt.Sprintf("reads a second of a coworker, any of %d", rosterSize), anyBot, atLeast(0.3)); err != nil {
		return err
	}
	changing, stop := context.WithCancel(ctx)
	var editor errgroup.Group
	editor.Go(func() error {
		sc := script{ctx: ctx}
		for n := boardSize; sc.err == nil && wait.Sleep(changing, changeEvery); n++ {
			sc.do(d.server, http.MethodPut, cards[n%boardSize], asJSON(bundle(n)))
		}
		return sc.err
	})
	err = raceQuery(ctx, d, fmt.Sprintf("reads a second of %d cards, one changing every %s", boardSize, changeEvery), func() string { return "/board" }, atLeast(0.3))
	if stop(); err == nil {
		err = editor.Wait()
	}
	if err != nil {
		return err
	}
	return raceQuery(ctx, d, "the same, if no request is ever repeated", func() string { return afresh("/board") }, target{})
}

// afresh makes a query for a board unlike any before it, so that no page that was kept can answer it. It asks for the
// default limit, after zeros of which each is spelt in one of two ways.
func afresh(path string) string {
	route, query, _ := strings.Cut(path, "?")
	if route != "/board" && route != "/jobs" {
		return path
	}
	zeros := strings.ReplaceAll(fmt.Sprintf("%032b", rand.Uint32()), "1", "%30")
	return fmt.Sprintf("%s?limit=%s100&%s", route, zeros, query)
}

func raceQuery(ctx context.Context, d *deployment, what string, path func() string, t target) error {
	sc := script{ctx: ctx}
	bare, err := startBare(ctx, sc.text(d.server, http.MethodGet, path(), harness.File{}))
	if err != nil {
		return err
	}
	defer bare.stop()
	return race(what, *runs, d.requests(ctx, http.MethodGet, path, "", nil), bare.requests(ctx, http.MethodGet, path, "", nil), t)
}
