package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"docket/eventstore"
	"docket/eventstore/disk"
	"docket/eventstore/esdb"
	"docket/eventstore/postgres"
	"docket/eventstore/sqldb"
	"docket/eventstore/sqlite"
)

func (s *settings) openLog(ctx context.Context) (eventstore.Log, error) {
	if s.Log != "" {
		return esdb.Open(ctx, s.Log)
	}
	if s.DB != "" {
		return postgres.Open(ctx, s.DB)
	}
	if err := os.MkdirAll(s.Data, 0o700); err != nil {
		return nil, err
	}
	return sqlite.Open(ctx, filepath.Join(s.Data, "log.db"))
}

func (s *settings) openReadModels(ctx context.Context) (sqldb.DB, error) {
	if s.DB != "" {
		return sqldb.OpenPostgres(ctx, s.DB)
	}
	db, err := sqldb.OpenSQLite(ctx, filepath.Join(s.Data, "views.db"), sqlite.Disposable)
	if err != nil && !disk.Full(err) {
		return nil, fmt.Errorf("%w; if it is damaged, delete it and it is rebuilt", err)
	}
	return db, err
}

func (s *settings) diskProbe(readModels sqldb.DB) disk.Probe {
	if s.DB != "" {
		return disk.InPostgres(readModels)
	}
	return disk.InFolder(s.Data)
}
