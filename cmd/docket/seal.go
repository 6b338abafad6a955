package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/platform/secretfile"
	"docket/platform/sqldb"
)

func (s *settings) auditKeyPath() string {
	return cmp.Or(s.AuditKey, filepath.Join(s.Data, "audit.key"))
}

// openSeal makes a signing key only in the default place: a path that the operator gave is meant to have one.
func (s *settings) openSeal(ctx context.Context, db sqldb.DB, log *eventstore.Tail) (*seal.Seal, error) {
	if s.AuditKey == "" {
		fresh, err := seal.NewKey()
		if err == nil {
			_, err = secretfile.Create(s.auditKeyPath(), fresh)
		}
		if err != nil {
			return nil, err
		}
	}
	key, err := readAuditKey(s.auditKeyPath())
	if err != nil {
		return nil, err
	}
	return seal.Open(ctx, db, log, key, s.anchor())
}

func readAuditKey(path string) (key seal.Key, err error) {
	file, err := os.ReadFile(path)
	if err == nil {
		key, err = seal.ParseKey(string(file))
	}
	if err != nil {
		return key, fmt.Errorf("the audit key %s: %w", path, err)
	}
	return key, nil
}

// hostsOfURL matches a URL up to its path. net/url cannot read every list of hosts that PostgreSQL can.
var hostsOfURL = regexp.MustCompile(`^\w+://[^/?]*`)

// An anchorFile holds the last checkpoint that this node signed.
type anchorFile string

// anchor has a file for each database that the data folder is used with. It goes by the database's name,
// which the operator sets and a failover keeps, and by nothing that is read from the log.
func (s *settings) anchor() anchorFile {
	name := "audit.checkpoint"
	if db, err := url.Parse(hostsOfURL.ReplaceAllString(s.DB, "postgres://host")); err == nil && s.DB != "" {
		name = "audit." + url.PathEscape(strings.TrimPrefix(db.Path, "/")) + ".checkpoint"
	}
	return anchorFile(filepath.Join(s.Data, name))
}

func (f anchorFile) Load() (seal.Checkpoint, error) {
	checkpoint, _, err := f.read()
	return checkpoint, err
}

// read also returns the tree that was signed. Only a file that does not exist means that none was: an empty one is damaged.
func (f anchorFile) read() (checkpoint seal.Checkpoint, tree tlog.Tree, _ error) {
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return "", tree, nil
	} else if err != nil {
		return "", tree, err
	}
	checkpoint = seal.Checkpoint(text)
	if tree, err = checkpoint.Claim(); err != nil {
		return "", tree, fmt.Errorf("%s is damaged: %w. Put back a copy, or move it away to go on without what it proved", f, err)
	}
	return checkpoint, tree, nil
}

func (f anchorFile) Save(c seal.Checkpoint) error { return secretfile.Replace(string(f), string(c)) }
