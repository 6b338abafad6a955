package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"docket/eventstore"
	"docket/eventstore/sqldb"
)

func acceptLossCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "accept-loss",
		Short: "Go on with a log that has lost events, or is at odds with its seal",
		Long: `Go on with a log that has lost events, or is at odds with its seal.

It sets the last checkpoint aside, has the next start rebuild the seal and the read models from
the log as it is, and pauses runs and webhooks. Auditors' own checkpoints still show the loss.

It takes the server's own storage flags, variables and configuration file. Stop every server
first, and run it for each data folder.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.resolve(cmd.Flags()); err != nil {
				return err
			}
			aside := filepath.Join(s.Data, "before-loss-"+time.Now().UTC().Format("20060102T150405"))
			err := s.acceptLoss(cmd.Context(), aside)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "The next start takes the log as it is. What was set aside is in %s.\nCoworkers and webhooks stay paused until an admin runs: docket work resume\n", aside)
			}
			return err
		},
	}
	s.declareStorage(cmd.Flags())
	return cmd
}

func (s *settings) acceptLoss(ctx context.Context, aside string) (err error) {
	head := eventstore.Start
	err = s.peekLog(ctx, func(log eventstore.Log) (err error) {
		head, err = log.Head(ctx)
		return err
	})
	if err = cmp.Or(s.checkNotRestoring(), s.explain(logPart, err)); err != nil {
		return err
	} else if head == eventstore.Start {
		return errors.New("the log is missing or empty, so there is nothing to go on with: use docket restore, or a new data folder and database")
	}
	log, err := s.openLog(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()

	// The pause comes first, so that no start can follow without it.
	err = s.with(ctx, statePart, func(db sqldb.DB) error {
		st, err := s.prepareState(ctx, db, log)
		if err != nil {
			return err
		}
		held, err := heldState(ctx, log)
		if err != nil {
			return err
		}
		held.deliveries = st.deliveries
		held.deliveries.Rewind(head)
		return held.save(ctx, db)
	})
	if err = cmp.Or(err, os.MkdirAll(aside, 0o700)); err != nil {
		return err
	}
	setAside := func(path string) error { return os.Rename(path, filepath.Join(aside, filepath.Base(path))) }
	for _, p := range []part{viewsPart, sealPart} {
		if s.DB == "" {
			err = s.eachFileOf(p, setAside)
		} else {
			err = s.discard(ctx, p)
		}
		if err != nil {
			return err
		}
	}
	if err := setAside(string(s.anchor())); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
