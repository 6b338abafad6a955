// Package host takes lanes from a server and runs them on the agents of this machine.
package host

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/bus"
	"docket/host/tmux"
	"docket/transport/client"
)

// A Host is one machine's agent, offered to one server.
type Host struct {
	config   Config
	manifest lane.Manifest
	self     string
	tmux     *tmux.Server // nil without that rung
	log      *slog.Logger
	server   server

	mu   sync.Mutex
	jobs map[lane.JobID]*job
}

// Probe finds out what this machine can do, and prepares the work folder. Close the host afterwards.
func Probe(ctx context.Context, config Config, log *slog.Logger) (_ *Host, err error) {
	h := &Host{log: log, jobs: map[lane.JobID]*job{}}
	if h.config, err = config.complete(); err != nil {
		return nil, err
	}
	if h.self, err = os.Executable(); err != nil {
		return nil, err
	}
	agent, err := adapter.New(h.config.Agent)
	if err != nil {
		return nil, err
	}
	if h.manifest, err = agent.Capabilities(ctx); err != nil {
		return nil, err
	}
	if err := agent.Bootstrap(h.config.Work); err != nil {
		return nil, err
	}
	h.config.limit(&h.manifest.Support)
	if h.config.wantsTmux() {
		if program, err := tmux.Find(ctx); err != nil {
			log.Warn("there will be no panes", "error", err)
		} else if h.tmux, err = tmux.New(program, h.config.TmuxSocket, h.self, environment()); err != nil {
			return nil, err
		}
	}
	h.manifest.Support.Tmux = h.tmux != nil
	return h, nil
}

// Close removes the host's temporary files.
func (h *Host) Close() {
	if h.tmux != nil {
		h.tmux.Close()
	}
}

// Name is what the host registers as.
func (h *Host) Name() string { return h.config.Name }

// Rung is the strongest substrate that the host offers.
func (h *Host) Rung() lane.Substrate { return h.manifest.Rung() }

// Join writes the host's manifest to the work folder, and sends it to the server that knows the host by an id.
func (h *Host) Join(ctx context.Context, api *client.Client, id lane.HostID) error {
	h.server, h.manifest.Host, h.manifest.AdvertisedAt = server{api, id, h.log}, string(id), time.Now().UTC().Format(time.RFC3339)
	file, err := json.Marshal(h.manifest, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(h.config.Work)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := bus.Put(root, filepath.Join(".guild", "hosts", string(id), "capability.json"), string(file)+"\n"); err != nil {
		return err
	}
	return h.server.Advertise(ctx, h.manifest)
}

// Run takes lanes until ctx ends or the server turns the host away. Then it stops their agents and hands them back.
func (h *Host) Run(ctx context.Context) error {
	var work sync.WaitGroup
	defer work.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	slots := make(chan struct{}, h.config.Concurrency)
	for {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return nil
		}
		a, err := h.server.Claim(ctx)
		switch {
		case a != nil:
			j, first := h.enter(*a)
			if first {
				work.Go(func() { j.follow(ctx) })
			}
			work.Go(func() {
				defer func() { <-slots }()
				defer j.leave()
				j.take(ctx, *a)
			})
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return fmt.Errorf("claiming a lane: %w", err)
		default:
			<-slots
		}
	}
}
