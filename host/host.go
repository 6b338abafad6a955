// Package host takes lanes from a server and runs them on the agents of this machine.
package host

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/bus"
	"docket/host/sandbox"
	"docket/host/tmux"
	"docket/transport/client"
)

const signOffTime = 2 * time.Second

// A Host is one machine's agent, offered to one server.
type Host struct {
	config   Config
	manifest lane.Manifest
	clones   []clone // the work folder's first, if it is one
	self     string
	tmux     *tmux.Server // nil without that rung
	log      *slog.Logger
	server   server

	mu   sync.Mutex
	jobs map[lane.JobID]*job
}

// Probe finds out what this machine can do. Close the host afterwards.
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
	if err := h.openClones(ctx); err != nil {
		return nil, err
	}
	h.manifest.Checks = h.config.checkNames()
	if err := h.config.Sandbox.Limit(&h.manifest); err != nil {
		return nil, err
	}
	if h.manifest.Sandbox == lane.Unconfined {
		log.Warn("this machine has no sandbox, so the host offers neither the permission allow nor checks; if it is itself a container, set sandbox.container")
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

// Install puts the agent's skill and commands in the work folder. It replaces no file.
func Install(config Config) error {
	config, err := config.complete()
	if err != nil {
		return err
	}
	agent, err := adapter.New(config.Agent)
	if err != nil {
		return err
	}
	return agent.Bootstrap(config.Work)
}

// Join sends the host's manifest to the server that knows the host by an id.
func (h *Host) Join(ctx context.Context, api *client.Client, id lane.HostID) error {
	h.server, h.manifest.Host, h.manifest.AdvertisedAt = server{api, id, h.log}, string(id), time.Now().UTC().Format(time.RFC3339)
	policy := sandbox.Policy{Settings: h.config.Sandbox, Work: filepath.Join(h.config.State, "trees"), Hidden: h.hidden()}
	if h.manifest.Folder {
		policy.Work = h.config.Work
	}
	if err := policy.Check(); err != nil {
		return err
	}
	if h.manifest.Folder {
		if err := h.equipFolder(); err != nil {
			return err
		}
	}
	h.sweep()
	return h.server.Advertise(ctx, h.manifest)
}

// equipFolder writes the agent's files and a copy of the manifest in a work folder that is no repository.
func (h *Host) equipFolder() error {
	if err := Install(h.config); err != nil {
		return err
	}
	file, err := json.Marshal(h.manifest, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(h.config.Work)
	if err != nil {
		return err
	}
	defer root.Close()
	return bus.Put(root, filepath.Join(".guild", "hosts", h.manifest.Host, "capability.json"), string(file)+"\n")
}

// hidden returns what no agent may read, whichever folders around it are allowed.
func (h *Host) hidden() []string {
	tokens, _ := tokenFolder() // without one, no token is kept there
	paths := []string{h.config.file, h.config.TokenFile, tokens}
	if h.tmux != nil {
		paths = append(paths, h.tmux.Socket)
	}
	for _, c := range h.clones {
		paths = append(paths, c.Top)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// Run takes lanes until ctx ends or the server turns the host away. Then it stops their agents and hands them back.
func (h *Host) Run(ctx context.Context) error {
	defer h.signOff(ctx)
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

// signOff tells the server to route no more jobs here. Without it, the server notices the silence.
func (h *Host) signOff(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signOffTime)
	defer cancel()
	_ = h.server.Stop(ctx)
}
