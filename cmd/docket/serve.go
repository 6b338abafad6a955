package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"docket/eventstore"
	"docket/platform/disk"
	"docket/transport/session"
)

// drainTime is how long requests under way may take to finish once the server is told to stop.
const drainTime = 20 * time.Second

// maxRebuilds is how often one process rebuilds what is damaged. After that the disk is at fault, and the node stays unready.
const maxRebuilds = 5

func serveCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server.

Each flag can also be set by a variable: --rate-limit by DOCKET_RATE_LIMIT, and so on.
The first start creates an admin and writes their token to DATA/admin.token, unless
DOCKET_ADMIN_TOKEN gives one.`,
		Args:    cobra.NoArgs,
		PreRunE: s.resolve,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return serve(cmd.Context(), &s, cmd.OutOrStdout())
		},
	}
	s.declare(cmd.Flags())
	return cmd
}

// serve runs a node until ctx ends. If what the node derives from the log is damaged, another takes its place and rebuilds that.
func serve(ctx context.Context, s *settings, out io.Writer) error {
	flushSpans, err := startTraces(ctx)
	if err != nil {
		return err
	}
	defer flushSpans()
	port := new(port)
	defer port.close()
	var damaged []part
	for rebuilds := 0; ; rebuilds++ {
		n := &node{damage: s.newWatches(), discarding: damaged}
		err := errors.Join(n.run(ctx, s, port, rebuilds < maxRebuilds, out), n.close())
		rebuild, wanted := errors.AsType[*rebuildError](err)
		if !wanted || ctx.Err() != nil {
			return err
		}
		damaged = rebuild.damaged
	}
}

func (n *node) run(ctx context.Context, s *settings, port *port, mayRebuild bool, out io.Writer) error {
	if err := n.assemble(ctx, s); disk.Full(err) {
		return fmt.Errorf("the disk is full; free some space, and start again: %w", err)
	} else if err != nil && mayRebuild {
		return cmp.Or(s.beyondRepair(n.damage), s.rebuildWanted(n.damage), err)
	} else if err != nil {
		return err
	}
	listener, err := port.listener(ctx, s)
	if err != nil {
		return err
	}

	// Followers stop last, because the requests and the runs that are being finished wait for them.
	following, stopFollowing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopFollowing()
	group, serving := errgroup.WithContext(ctx)
	group.Go(func() error { return n.tail.Run(following) })
	group.Go(func() error { return eventstore.Follow(following, n.tail, n.handlers...) })
	group.Go(func() error { n.seal.Guard(following); return nil })
	group.Go(func() error { n.views.Supervise(following); return nil })
	group.Go(func() error { s.checkFiles(serving, n.damage, false); return nil })
	group.Go(func() error { _ = n.damage[sealPart].Note(n.seal.AwaitDamage(serving)); return nil })
	if mayRebuild {
		group.Go(func() error { return s.awaitRebuild(serving, n.damage) })
	}
	group.Go(func() error {
		defer stopFollowing()
		defer n.seal.SignOff(following)
		defer n.hub.Close()
		return n.work(serving, s, listener, port.address, out)
	})
	return group.Wait()
}

// work answers requests and does background work until ctx ends.
func (n *node) work(ctx context.Context, s *settings, listener net.Listener, address string, out io.Writer) error {
	group, ctx := errgroup.WithContext(ctx)
	programsTried := make(chan struct{})
	group.Go(func() error { n.workers.Run(ctx); return nil })
	group.Go(func() error { keepPrograms(ctx, n.commands, n.views, s.programNames(), programsTried); return nil })
	select {
	case <-programsTried:
	case <-time.After(programPatience):
	}

	public := cmp.Or(s.PublicURL, address)
	group.Go(func() error { return serveHTTP(ctx, listener, s.behind(n.routes(ctx, s, public))) })
	fmt.Fprintf(out, "Docket is listening on %s\n", address)
	if n.firstLink != "" {
		fmt.Fprintf(out, "Sign in to the console, once: %s%s\n", public, session.LinkPath(n.firstLink))
	}
	if n.tokenFile != "" {
		fmt.Fprintf(out, "To act as the admin: export DOCKET_TOKEN=$(cat %s)\n", n.tokenFile)
	}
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
