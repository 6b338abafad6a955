package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"docket/eventstore"
	"docket/eventstore/esdb"
	"docket/eventstore/postgres"
	"docket/eventstore/sqlite"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
)

// A part is one of the things that a deployment stores: a SQLite file, or some of PostgreSQL's tables.
type part struct {
	file, tables string
	durability   sqlitefile.Durability
	// remedy is what to do if it is damaged. A part that has none is rebuilt from the log.
	remedy string
}

var (
	logPart = part{file: "log.db", tables: "docket_events",
		remedy: "Put back a copy, or restore an audit export into new storage, with docket restore."}
	statePart = part{file: "state.db", tables: "docket_deliveries or docket_restored", durability: sqlitefile.Durable,
		remedy: "Stop the server, and put back a copy or remove it. Without it, runs and webhooks stay paused until docket work resume."}
	sealPart  = part{file: "seal.db", tables: "docket_seal or docket_seal_tiles", durability: sqlitefile.Durable}
	viewsPart = part{file: "views.db", tables: "docket_projections", durability: sqlitefile.Disposable}

	parts = []part{logPart, statePart, sealPart, viewsPart}
)

func (p part) rebuildable() bool { return p.remedy == "" }

func (s *settings) pathOf(p part) string { return filepath.Join(s.Data, p.file) }

// nameOf names a part without showing where it is.
func (s *settings) nameOf(p part) string {
	switch {
	case p == logPart && s.Log != "":
		return "the log in EventStoreDB"
	case s.DB != "":
		return "the table " + p.tables
	}
	return p.file
}

func (s *settings) openLog(ctx context.Context) (eventstore.Log, error) {
	if s.Log != "" {
		return s.openESDB(ctx, esdb.Open)
	}
	if s.DB != "" {
		return postgres.Open(ctx, s.DB)
	}
	if err := os.MkdirAll(s.Data, 0o700); err != nil {
		return nil, err
	}
	return sqlite.Open(ctx, s.pathOf(logPart))
}

// openESDB gives the log the database in which its keys are.
func (s *settings) openESDB(ctx context.Context, open func(context.Context, string, sqldb.DB) (*esdb.Log, error)) (eventstore.Log, error) {
	keys, err := sqldb.OpenPostgres(ctx, s.DB)
	if err != nil {
		return nil, err
	}
	return open(ctx, s.Log, keys)
}

// open opens the database of any part but the log.
func (s *settings) open(ctx context.Context, p part) (sqldb.DB, error) {
	if s.DB != "" {
		return sqldb.OpenPostgres(ctx, s.DB)
	}
	return sqldb.OpenSQLite(ctx, s.pathOf(p), p.durability)
}

// with lends a part's database for one change.
func (s *settings) with(ctx context.Context, p part, change func(sqldb.DB) error) error {
	db, err := s.open(ctx, p)
	if err == nil {
		err = errors.Join(change(db), db.Close())
	}
	return s.explain(p, err)
}

// eachFileOf acts on those of a part's SQLite files that exist. The caller has the log open, which keeps servers out.
func (s *settings) eachFileOf(p part, act func(path string) error) error {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := act(s.pathOf(p) + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *settings) diskProbe(readModels sqldb.DB) disk.Probe {
	if s.DB != "" {
		return disk.InPostgres(readModels)
	}
	return disk.InFolder(s.Data)
}
