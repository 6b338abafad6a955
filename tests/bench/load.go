package main

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 64

// A workload is one request, made over and over.
type workload struct{ name, method, path, body string }

var newBot = `{"name":"Renewals","title":"Watches contract renewals","role_description":"` +
	strings.Repeat("You list the contracts that renew soon. ", 6) + `"}`

func workloads(ctx context.Context, docket *server) ([]workload, error) {
	var bot struct{ ID string }
	answer, err := docket.call(ctx, http.MethodPost, "/bots", newBot)
	if err == nil {
		err = json.Unmarshal(answer, &bot)
	}
	return []workload{
		{"durable commands, until projected (POST /bots)", http.MethodPost, "/bots", newBot},
		{"queries (GET /bots/{id})", http.MethodGet, "/bots/" + bot.ID, ""},
	}, err
}

// load returns the requests answered a second. Any that fails ends the run.
func load(ctx context.Context, s *server, w workload) (float64, error) {
	var answered atomic.Int64
	began := time.Now()
	callers, calling := errgroup.WithContext(ctx)
	for range connections {
		callers.Go(func() error {
			for time.Since(began) < *length {
				if _, err := s.call(calling, w.method, w.path, w.body); err != nil {
					return err
				}
				answered.Add(1)
			}
			return nil
		})
	}
	err := callers.Wait()
	if err == nil && s.token != "" {
		err = s.awaitProjections(ctx)
	}
	return float64(answered.Load()) / time.Since(began).Seconds(), err
}

func (s *server) awaitProjections(ctx context.Context) error {
	for {
		var list struct{ Items []struct{ Lag int } }
		answer, err := s.call(ctx, http.MethodGet, "/projections", "")
		if err == nil {
			err = json.Unmarshal(answer, &list)
		}
		lag := 0
		for _, projection := range list.Items {
			lag += projection.Lag
		}
		if err == nil && lag == 0 || err != nil && !strings.Contains(string(answer), "projection_building") {
			return err
		}
		time.Sleep(min(5*time.Millisecond+time.Duration(lag)*time.Microsecond, time.Second))
	}
}
