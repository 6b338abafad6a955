package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"docket/commands"
	"docket/commands/packages"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/live"
	"docket/workers/runner"
)

// drainTime is how long requests under way may take to finish once the server is told to stop.
const drainTime = 20 * time.Second

func serveCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server.

Each flag can also be set by a variable: --rate-limit by DOCKET_RATE_LIMIT, and so on.
The first start creates an admin and writes their token to DATA/admin.token, unless
DOCKET_ADMIN_TOKEN gives one.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.resolve(cmd.Flags()); err != nil {
				return err
			}
			return serve(cmd.Context(), &s, cmd.OutOrStdout())
		},
	}
	s.declare(cmd.Flags())
	return cmd
}

func serve(ctx context.Context, s *settings, out io.Writer) (err error) {
	shipped, err := packages.Load(s.Package)
	if err != nil {
		return err
	}
	work, err := s.prepareWork()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, work.Connectors.Close()) }()
	if err := s.checkNotRestoring(); err != nil {
		return err
	}
	log, err := s.openLog(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	readModels, err := s.openReadModels(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, readModels.Close()) }()

	tail, err := eventstore.NewTail(ctx, log)
	if err != nil {
		return err
	}
	views, err := projections.Open(ctx, readModels, tail)
	if err != nil {
		return err
	}
	sealDB, err := s.openSealDB(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sealDB.Close()) }()
	sealer, err := s.openSeal(ctx, sealDB, tail)
	if err != nil {
		return err
	}
	svc := commands.New(tail, views)
	svc.HasModel, svc.Tools = len(work.Models.Tiers) > 0, listTools(work.Connectors)
	if svc.RestoredAt, err = restoredAt(ctx, sealDB); err != nil {
		return err
	}
	tokenFile, err := found(ctx, svc, s.Data)
	if err != nil {
		return fmt.Errorf("create the first admin: %w", err)
	}
	if err := svc.Install(ctx, shipped); err != nil {
		return fmt.Errorf("install the package: %w", err)
	}
	hub, err := live.NewHub(ctx, tail, views, svc, s.AllowOrigins)
	if err != nil {
		return err
	}
	work.Commands, work.Views, work.Say = svc, views, hub.Say
	workers := runner.NewPool(work)
	head, err := tail.Head(ctx)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}

	// Followers outlive the signal to stop, because the requests being drained wait for them.
	following, stopFollowing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopFollowing()
	group, serving := errgroup.WithContext(ctx)
	group.Go(func() error { return tail.Run(following) })
	group.Go(func() error { sealer.Guard(following); return nil })
	group.Go(func() error { views.Supervise(following); return nil })
	group.Go(func() error {
		return eventstore.Follow(following, tail, append(views.Handlers(), hub.Handler(), sealer.Handler(), workers.Handler(head))...)
	})
	group.Go(func() error {
		defer stopFollowing()
		defer sealer.SignOff(following)
		defer hub.Close()
		working, stopWorking := context.WithCancel(serving)
		var workersDone sync.WaitGroup
		defer workersDone.Wait()
		defer stopWorking()
		programsTried := make(chan struct{})
		workersDone.Go(func() { workers.Run(working) })
		workersDone.Go(func() { keepPrograms(working, svc, views, s.programNames(), programsTried) })
		select {
		case <-programsTried:
		case <-time.After(programPatience):
		}
		fmt.Fprintf(out, "Docket is listening on http://%s\n", listener.Addr())
		if tokenFile != "" {
			fmt.Fprintf(out, "To act as the admin: export DOCKET_TOKEN=$(cat %s)\n", tokenFile)
		}
		return serveHTTP(serving, listener, api.New(api.Config{Commands: svc, Views: views, Live: hub, Seal: sealer, RateLimit: s.RateLimit}))
	})

	return group.Wait()
}

// serveHTTP serves until ctx ends, and then lets the requests under way finish.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	slog.InfoContext(ctx, "stopping")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		slog.WarnContext(ctx, "some requests did not finish in time", "error", err)
		return server.Close()
	}
	return nil
}
