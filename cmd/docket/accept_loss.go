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
	"docket/platform/sqldb"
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
		Args:    cobra.NoArgs,
		PreRunE: s.resolve,
		RunE: func(cmd *cobra.Command, _ []string) error {
			aside := s.asideFolder("loss")
			err := s.acceptLoss(cmd.Context(), aside)
			if err == nil {
				err = moveInto(aside, string(s.anchor()))
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "The next start takes the log as it is. Any files that were set aside are in %s.\nCoworkers and webhooks stay paused until an admin runs: docket work resume\n"+unconfirmedNotice, aside)
			}
			return err
		},
	}
	s.declareStorage(cmd.Flags())
	return cmd
}

// acceptLoss pauses work, and brings all but the last checkpoint back to the log as it is.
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
		held.deliveries, held.backup = st.deliveries, backupEndingAt(head)
		held.deliveries.Rewind(head)
		return held.save(ctx, db)
	})
	if err != nil {
		return err
	}
	for _, p := range []part{viewsPart, sealPart} {
		if err := s.setAside(ctx, p, aside); err != nil {
			return err
		}
	}
	return nil
}

// asideFolder names a new folder for what is put out of use, as it may be the last trace of some events.
func (s *settings) asideFolder(reason string) string {
	return filepath.Join(s.Data, "before-"+reason+"-"+time.Now().UTC().Format("20060102T150405"))
}

// clearLeftovers removes the read models that were set aside. They hold the text of any event, and no erasure could purge them.
func (s *settings) clearLeftovers() error {
	files, err := fs.Glob(os.DirFS(s.Data), "before-*/"+viewsPart.file+"*")
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.Data, file)))
	}
	return err
}

// setAside is discard, but keeps a part's SQLite files in a folder.
func (s *settings) setAside(ctx context.Context, p part, folder string) error {
	if s.DB != "" {
		return s.discard(ctx, p)
	}
	return s.eachFileOf(p, func(path string) error { return moveInto(folder, path) })
}

// moveInto makes the folder only if there is a file to move.
func moveInto(folder, path string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.Rename(path, filepath.Join(folder, filepath.Base(path)))
}
