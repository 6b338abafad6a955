package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"docket/domain/input"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/platform/secretfile"
	"docket/platform/sqldb"
)

func restoreCommand() *cobra.Command {
	var (
		s       settings
		keyFile string
	)
	cmd := &cobra.Command{
		Use:   "restore EXPORT",
		Short: "Load an audit export into an empty log",
		Long: `Load an audit export into an empty log, on any backend.

It takes the server's own storage flags, variables and configuration file. No server may
be running on that storage. If it is interrupted, run it again.`,
		Args:    cobra.ExactArgs(1),
		PreRunE: s.resolve,
		RunE: func(cmd *cobra.Command, args []string) error {
			verified, err := s.restore(cmd.Context(), args[0], keyFile)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Restored %d events. The tree hash is %s.\nCoworkers stay paused until an admin runs: docket work resume\n", verified.Tree.N, verified.Tree.Hash)
			}
			return err
		},
	}
	s.declareStorage(cmd.Flags())
	cmd.Flags().StringVar(&keyFile, "key", "", "the public key's file; by default the export's own word is taken, which shows damage but not forgery")
	return cmd
}

// readText hands a file's text to read. An export is read more than once, so it cannot be a pipe.
func readText[T any](ctx context.Context, path string, read func(io.Reader) (T, error)) (none T, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && !info.Mode().IsRegular() {
		return none, fmt.Errorf("%s is not a plain file; save it to one first", path)
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	return read(input.TextReader(file))
}

func publicKeyOf(ctx context.Context, export, keyFile string) (key seal.PublicKey, err error) {
	if keyFile == "" {
		return readText(ctx, export, seal.KeyIn)
	}
	text, err := readText(ctx, keyFile, func(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, 1<<10)) })
	if err == nil {
		key, err = seal.ParsePublicKey(string(text))
	}
	if err != nil {
		return key, fmt.Errorf("--key: %w", err)
	}
	return key, nil
}

func (s *settings) restore(ctx context.Context, export, keyFile string) (verified seal.Verified, err error) {
	log, err := s.openLog(ctx)
	if err != nil {
		return verified, err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	if head, err := log.Head(ctx); err != nil {
		return verified, err
	} else if head != eventstore.Start && s.checkNotRestoring() == nil {
		return verified, errors.New("the log is not empty: restore into a new data folder or database")
	}
	key, err := publicKeyOf(ctx, export, keyFile)
	if err != nil {
		return verified, err
	}
	if verified, err = s.verifyForRestore(ctx, export, key); err != nil {
		return verified, err
	}

	if err := secretfile.Replace(s.restoringMark(), export+"\n"); err != nil {
		return verified, err
	}
	if _, err := readText(ctx, export, func(r io.Reader) (any, error) { return nil, seal.Restore(ctx, log, r, key) }); err != nil {
		return verified, err
	}
	held, err := heldState(ctx, log)
	if err != nil {
		return verified, err
	}
	// The first start seals the log afresh, and the anchor holds it to the tree that was exported.
	// Old read models may have seen events that the export lacks, which would keep the server from starting.
	err = errors.Join(s.with(ctx, statePart, func(db sqldb.DB) error { return held.save(ctx, db) }),
		s.discard(ctx, sealPart), s.setAside(ctx, viewsPart, s.asideFolder("restore")), s.anchor().Save(verified.Checkpoint))
	if err != nil {
		return verified, err
	}
	return verified, os.Remove(s.restoringMark())
}

// verifyForRestore also keeps a restore from quietly taking back what this data folder has signed.
func (s *settings) verifyForRestore(ctx context.Context, export string, key seal.PublicKey) (verified seal.Verified, err error) {
	_, signedHere, err := s.anchor().read()
	if err != nil {
		return verified, err
	}
	verified, err = readText(ctx, export, func(r io.Reader) (seal.Verified, error) { return seal.Verify(r, key, signedHere, nil) })
	if errors.Is(err, seal.ErrNotSince) {
		return verified, fmt.Errorf("%w. That checkpoint is %s; to accept the loss, move it away", err, s.anchor())
	} else if err != nil {
		return verified, fmt.Errorf("nothing was restored, as the export does not verify: %w", err)
	}
	return verified, nil
}

// restoringMark is a file that exists while the log holds only a part of an export.
func (s *settings) restoringMark() string { return filepath.Join(s.Data, "restoring") }

func (s *settings) checkNotRestoring() error {
	if _, err := os.Stat(s.restoringMark()); err == nil {
		return errors.New("a restore into this data folder has not finished: run docket restore again")
	}
	return nil
}
