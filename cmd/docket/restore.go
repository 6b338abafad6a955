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
	"docket/domain/prose"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/platform/secretfile"
	"docket/platform/sqldb"
)

func restoreCommand() *cobra.Command {
	var (
		s       settings
		keyFile string
		later   []string
	)
	cmd := &cobra.Command{
		Use:   "restore EXPORT [LATER-EXPORT...]",
		Short: "Load an audit export into an empty log",
		Long: `Load an audit export into an empty log, on any backend, and then any incremental ones, in order.

It takes the server's own storage flags, variables and configuration file. No server may
be running on that storage. If it is interrupted, run it again.`,
		Args:    cobra.MinimumNArgs(1),
		PreRunE: s.resolve,
		RunE: func(cmd *cobra.Command, args []string) error {
			erasures, err := readErasures(cmd.Context(), later)
			if err != nil {
				return err
			}
			verified, err := s.restore(cmd.Context(), args, keyFile, erasures)
			if err == nil && len(later) > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "Applied %s.\n", prose.Count(len(erasures), "erasure"))
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Restored %d events. The tree hash is %s.\nCoworkers stay paused until an admin runs: docket work resume\n"+unconfirmedNotice, verified.Tree.N, verified.Tree.Hash)
			}
			return err
		},
	}
	s.declareStorage(cmd.Flags())
	cmd.Flags().StringVar(&keyFile, "key", "", "the public key's file; by default the export's own word is taken, which shows damage but not forgery")
	cmd.Flags().StringArrayVar(&later, "erasures", nil, "a `FILE` of erasures to apply: any later export, or what docket erasure list --json printed")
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

func (s *settings) restore(ctx context.Context, exports []string, keyFile string, erasures []*seal.Erasure) (verified seal.Verified, err error) {
	chain := make([]seal.Export, len(exports))
	for i, path := range exports {
		chain[i] = seal.Export{Name: path, Read: func(read func(io.Reader) error) error {
			_, err := readText(ctx, path, func(r io.Reader) (any, error) { return nil, read(r) })
			return err
		}}
	}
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
	key, err := publicKeyOf(ctx, exports[0], keyFile)
	if err != nil {
		return verified, err
	}
	if verified, err = s.verifyForRestore(chain, key); err != nil {
		return verified, err
	}

	if err := secretfile.Replace(s.restoringMark(), exports[0]+"\n"); err != nil {
		return verified, err
	}
	if err := seal.Restore(ctx, log, chain, key, verified); err != nil {
		return verified, err
	}
	held, err := heldState(ctx, log)
	if err == nil {
		err = repeatErasures(ctx, log, erasures)
	}
	if err != nil {
		return verified, err
	}
	head, err := log.Head(ctx)
	if held.backup = backupEndingAt(head); err != nil {
		return verified, err
	}
	// The first start seals the log afresh, and the anchor holds it to the tree that was exported.
	// Old read models may have seen events that the export lacks, which would keep the server from starting.
	err = errors.Join(s.with(ctx, statePart, func(db sqldb.DB) error { return held.save(ctx, db) }),
		s.discard(ctx, sealPart), s.setAside(ctx, viewsPart, s.asideFolder("restore")), s.anchor().Save(verified.Checkpoint))
	if err != nil {
		return verified, err
	}
	if len(erasures)+len(verified.Erasures) > 0 {
		if err := s.clearLeftovers(); err != nil {
			return verified, err
		}
	}
	return verified, os.Remove(s.restoringMark())
}

// verifyForRestore also keeps a restore from quietly taking back what this data folder has signed.
func (s *settings) verifyForRestore(chain []seal.Export, key seal.PublicKey) (verified seal.Verified, err error) {
	_, signedHere, err := s.anchor().read()
	if err != nil {
		return verified, err
	}
	verified, err = seal.Verify(chain, key, signedHere, nil)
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
