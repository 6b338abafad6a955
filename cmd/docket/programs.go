package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/tool"
	"docket/platform/wait"
	"docket/projections"
	"docket/workers/connector"
)

const (
	// programPatience is how long a start waits for the configured connectors before it serves without them.
	programPatience = 15 * time.Second
	programRetry    = 30 * time.Second
	listingTime     = time.Minute
)

func listTools(pool *connector.Pool) func(context.Context, tool.Address) ([]tool.Definition, error) {
	return func(ctx context.Context, a tool.Address) ([]tool.Definition, error) {
		ctx, cancel := context.WithTimeout(ctx, listingTime)
		defer cancel()
		return pool.Tools(ctx, a)
	}
}

func (a agents) programNames() []string { return slices.Sorted(maps.Keys(a.Connectors)) }

// keepPrograms brings the log into line with the configuration's connectors, trying until it has.
// It closes tried once each has had its first chance.
func keepPrograms(ctx context.Context, svc *commands.Service, views *projections.Views, names []string, tried chan<- struct{}) {
	haveTried := sync.OnceFunc(func() { close(tried) })
	system := commands.Call{By: access.System}
	for {
		var errs error
		for _, name := range names {
			if _, err := svc.AddConnector(ctx, system, tool.Address{Name: name}); err != nil {
				errs = errors.Join(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
		haveTried()
		known, err := views.Connectors(ctx, access.System, projections.Page{Limit: new(1000)})
		for _, c := range known.Items {
			if c.URL == "" && !slices.Contains(names, c.Name) {
				_, failed := svc.RemoveConnector(ctx, system, c.Name)
				err = errors.Join(err, failed)
			}
		}
		if errs != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "a configured connector is not available; will try again", "error", errs)
		}
		if errs == nil && err == nil || !wait.Sleep(ctx, programRetry) {
			return
		}
	}
}
