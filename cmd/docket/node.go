package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"docket/commands"
	"docket/commands/packages"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/eventstore/watched"
	"docket/platform/sqldb"
	"docket/projections"
	"docket/transport/eventformat"
	"docket/transport/live"
	"docket/workers/builds"
	"docket/workers/erasures"
	"docket/workers/jobs"
	"docket/workers/loop"
	"docket/workers/runs"
	"docket/workers/sweep"
	"docket/workers/webhooks"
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
	workers  *loop.Loop
	webhooks *webhooks.Sender
	handlers []eventstore.Handler

	damage watches
	// discarding are the parts that the node before this one found damaged.
	discarding []part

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
	if err := s.checkSecretsKey(); err != nil {
		return err
	}
	if err := n.openStorage(ctx, s, work.Models.Remote); err != nil {
		return err
	}

	if registry, err := n.commands.SecretRegistry(ctx); err != nil {
		return err
	} else if err := s.checkSecretNames(registry, shipped); err != nil {
		return err
	}
	work.useSecrets(&n.commands.Secrets.Resolver)
	n.commands.Configured, n.commands.MayCallModel, n.commands.Try = work.configured, work.modelGuard.Check, work.Models.Try
	n.commands.Tools, n.commands.Jobs = listTools(work.Connectors), s.Hosts.terms(work.ApprovalLife)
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
	work.Worker = loop.NewWorker()
	sweeping, swept := sweep.Kind(n.commands, work.Worker)
	work.Swept = swept
	n.workers = loop.New(runs.Kind(work.Config), builds.Kind(n.commands, n.views, work.Worker), jobs.Kind(n.commands, n.views, work.Worker), n.webhooks.Kind(), sweeping,
		erasures.Kind(n.commands, n.views, work.Worker), erasures.RetentionKind(n.commands, n.views, work.Worker))
	n.handlers = append(n.views.Handlers(), n.seal.Handler(), n.hub.Handler(), n.workers.Handler(head))
	return nil
}

// openStorage changes nothing until it knows that it can go on with the log.
func (n *node) openStorage(ctx context.Context, s *settings, guarded *http.Client) error {
	if err := s.checkNotRestoring(); err != nil {
		return err
	}
	err := s.checkForLoss(ctx)
	loss, lost := errors.AsType[*lossError](err)
	if lost && !loss.copiedLive {
		return fmt.Errorf("%w. Nothing was changed. %s", loss, loss.remedy())
	} else if !lost && err != nil {
		return err
	}
	checked := s.newWatches()
	s.checkFiles(ctx, checked, true)
	if err := s.beyondRepair(checked); err != nil {
		return err
	}
	if lost {
		aside := s.asideFolder("loss")
		if err := s.acceptLoss(ctx, aside); err != nil {
			return err
		}
		slog.ErrorContext(ctx, "the other files were ahead of the log, as in a copy of a running server's folder; runs and webhooks are paused until docket work resume",
			"found", loss, "set_aside_in", aside)
	}

	log, err := s.openLog(ctx)
	if err != nil {
		return s.explain(logPart, err)
	}
	n.opened = append(n.opened, log)
	watchedLog := &watched.Log{Log: log, Damage: n.damage[logPart]}
	if n.tail, err = eventstore.NewTail(ctx, watchedLog); err != nil {
		return err
	}
	stateDB, err := n.open(ctx, s, statePart)
	if err != nil {
		return s.explain(statePart, err)
	}
	st, err := s.prepareState(ctx, stateDB, n.tail)
	if err != nil {
		return cmp.Or(s.beyondRepair(n.damage), s.explain(statePart, err))
	}
	for _, p := range append(checked.found(), n.discarding...) {
		slog.WarnContext(ctx, "rebuilding what is damaged, from the log", "in", s.nameOf(p))
		if err := s.discard(ctx, p); err != nil {
			return err
		}
	}

	readModels, err := n.open(ctx, s, viewsPart)
	if err != nil {
		return n.damage[viewsPart].Note(err)
	}
	if n.views, err = projections.Open(ctx, n.damage[viewsPart].Over(readModels), n.tail); err != nil {
		return err
	}
	sealDB := stateDB // on PostgreSQL they share a pool
	if s.DB == "" {
		if sealDB, err = n.open(ctx, s, sealPart); err == nil {
			err = dropStateFromSealFile(ctx, sealDB)
		}
		if err != nil {
			return n.damage[sealPart].Note(err)
		}
	}
	sealDB, stateDB = n.damage[sealPart].Over(sealDB), n.damage[statePart].Over(stateDB)
	if n.seal, err = s.openSeal(ctx, sealDB, n.tail); err != nil {
		return err
	}

	n.room = func(ctx context.Context) error { return watchedLog.Room(ctx, s.diskProbe(readModels)) }
	n.storage = func(ctx context.Context) error { return n.checkStorage(ctx, sealDB, stateDB) }
	n.commands = commands.New(n.tail, n.views)
	n.commands.Scratch, n.commands.ClearLeftovers, n.commands.Backup = s.Data, s.clearLeftovers, st.backup
	n.commands.EventTypes, n.commands.RestoredAt = projections.EventTypes(), st.restoredAt
	n.webhooks = webhooks.New(webhooks.Config{Log: n.tail, Views: n.views, Commands: n.commands, DB: stateDB, Client: *guarded, Encode: eventformat.CloudEvent})
	n.commands.CanSign = n.webhooks.CanSign
	n.commands.Secrets, err = s.openSecrets(ctx, stateDB, n.commands)
	return err
}

func (n *node) open(ctx context.Context, s *settings, p part) (sqldb.DB, error) {
	db, err := s.open(ctx, p)
	if err == nil {
		n.opened = append(n.opened, db)
	}
	return db, err
}

// checkStorage returns why storage cannot serve. It reads a little of the parts that an idle node leaves alone.
func (n *node) checkStorage(ctx context.Context, sealDB, stateDB sqldb.DB) error {
	err := stateDB.CheckWritable(ctx)
	if err == nil {
		_, _, sealErr := seal.Extent(ctx, sealDB)
		_, stateErr := readState(ctx, stateDB)
		_, logErr := n.tail.Head(ctx)
		err = errors.Join(n.damage[sealPart].Note(sealErr), stateErr, logErr)
	}
	if damaged := n.damage.found(); len(damaged) > 0 {
		return n.damage[damaged[0]].Err()
	}
	return eventstore.Unavailable(err)
}

func (n *node) close() (err error) {
	for _, c := range slices.Backward(n.opened) {
		err = errors.Join(err, c.Close())
	}
	return err
}
