package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"docket/commands"
	"docket/commands/packages"
	"docket/eventstore"
	"docket/eventstore/disk"
	"docket/eventstore/seal"
	"docket/projections"
	"docket/transport/eventformat"
	"docket/transport/live"
	"docket/workers/courier"
	"docket/workers/runner"
)

// A node is the parts of one server.
type node struct {
	tail     *eventstore.Tail
	room     func(context.Context) error
	storage  func(context.Context) error
	views    *projections.Views
	seal     *seal.Seal
	commands *commands.Service
	hub      *live.Hub
	workers  *runner.Pool
	courier  *courier.Courier
	handlers []eventstore.Handler

	tokenFile string
	firstLink string
	opened    []io.Closer
}

// assemble checks everything that it was told before it touches any storage.
func (n *node) assemble(ctx context.Context, s *settings) error {
	shipped, err := packages.Load(s.Package)
	if err != nil {
		return err
	}
	work, err := s.prepareWork()
	if err != nil {
		return err
	}
	n.opened = append(n.opened, work.Connectors)
	if err := n.openStorage(ctx, s, work.Models.Remote); err != nil {
		return err
	}

	n.commands.Models, n.commands.Tools, n.commands.Jobs = work.Models.Names(), listTools(work.Connectors), s.Hosts.terms(work.ApprovalLife)
	if n.tokenFile, err = found(ctx, n.commands, s.Data); err != nil {
		return fmt.Errorf("create the first admin: %w", err)
	}
	if n.firstLink, err = n.commands.FirstLink(ctx); err != nil {
		return fmt.Errorf("make the first sign-in link: %w", err)
	}
	if err := n.commands.Ship(ctx, shipped); err != nil {
		return fmt.Errorf("install the package: %w", err)
	}

	head, err := n.tail.Head(ctx)
	if err != nil {
		return err
	}
	if n.hub, err = live.NewHub(ctx, n.tail, n.views, n.commands, s.AllowOrigins); err != nil {
		return err
	}
	work.Commands, work.Views, work.Say = n.commands, n.views, n.hub.Say
	n.workers = runner.NewPool(work)
	n.handlers = append(n.views.Handlers(), n.seal.Handler(), n.hub.Handler(), n.workers.Handler(head))
	return nil
}

func (n *node) openStorage(ctx context.Context, s *settings, guarded *http.Client) error {
	if err := s.checkNotRestoring(); err != nil {
		return err
	}
	log, err := s.openLog(ctx)
	if err != nil {
		return err
	}
	n.opened = append(n.opened, log)
	watched := &disk.WatchedLog{Log: log}
	if n.tail, err = eventstore.NewTail(ctx, watched); err != nil {
		return err
	}

	readModels, err := s.openReadModels(ctx)
	if err != nil {
		return err
	}
	n.opened = append(n.opened, readModels)
	n.room = func(ctx context.Context) error { return watched.Room(ctx, s.diskProbe(readModels)) }
	n.storage = readModels.CheckWritable
	if n.views, err = projections.Open(ctx, readModels, n.tail); err != nil {
		return err
	}

	sealDB, err := s.openSealDB(ctx)
	if err != nil {
		return err
	}
	n.opened = append(n.opened, sealDB)
	if n.seal, err = s.openSeal(ctx, sealDB, n.tail); err != nil {
		return err
	}
	n.commands = commands.New(n.tail, n.views)
	n.commands.EventTypes, n.commands.CanSign = projections.EventTypes(), courier.CanSign
	if n.commands.RestoredAt, err = restoredAt(ctx, sealDB); err != nil {
		return err
	}
	n.courier, err = courier.Open(ctx, courier.Config{Log: n.tail, Views: n.views, Commands: n.commands, DB: sealDB, Client: *guarded, Encode: eventformat.CloudEvent})
	return err
}

func (n *node) close() (err error) {
	for _, c := range slices.Backward(n.opened) {
		err = errors.Join(err, c.Close())
	}
	return err
}
