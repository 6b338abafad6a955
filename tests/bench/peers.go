package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgxpool"

	"docket/platform/sqlitefile"
	"docket/tests/harness"
	"docket/tests/npmtest"
)

// openPlainSQLite has the log's driver, settings and columns. It has no triggers, and leaves conflicts to the unique index.
func openPlainSQLite(ctx context.Context, s store) (trial, func(), error) {
	file, err := sqlitefile.Open(ctx, filepath.Join(s.dir, "plain.db"), sqlitefile.Durable)
	if err != nil {
		return nil, nil, err
	}
	run := func(ctx context.Context, statement string, args ...any) error {
		return file.Write(ctx, func(c *sqlitefile.Conn) error { return c.Exec(statement, args...) })
	}
	appendOne := func(ctx context.Context, n int) error {
		e := newEvent(n)
		metadata, err := json.Marshal(&e.Metadata)
		if err != nil {
			return err
		}
		return run(ctx, `INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)`, e.Version, e.ID, e.Stream, e.Type, e.Time.UnixMicro(), metadata, payload)
	}
	return rate(ctx, appendOne, nil), func() { _ = file.Close() }, run(ctx, `CREATE TABLE events (position INTEGER PRIMARY KEY,
		version INTEGER, id TEXT, stream TEXT, type TEXT, time INTEGER, metadata BLOB, data BLOB, UNIQUE (stream, version))`)
}

//go:embed messagedb
var messageDB embed.FS

// openMessageDB runs the package's own SQL, less its roles, and gives each caller a connection.
func openMessageDB(ctx context.Context, s store) (trial, func(), error) {
	manifest, _ := fs.Sub(messageDB, "messagedb")
	installed, err := npmtest.Fetch(manifest)
	if err != nil {
		return nil, nil, err
	}
	config, err := pgxpool.ParseConfig(s.database)
	if err != nil {
		return nil, nil, err
	}
	config.MaxConns, config.MinConns = callers, callers
	config.ConnConfig.RuntimeParams["search_path"] = "message_store, public"
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	for _, kind := range []string{"schema", "extensions", "tables", "types", "functions", "indexes"} {
		files, _ := filepath.Glob(filepath.Join(installed, "node_modules/@eventide/message-db/database", kind, "*.sql"))
		for _, file := range files {
			statements, err := os.ReadFile(file)
			if err == nil {
				_, err = pool.Exec(ctx, string(statements))
			}
			if err != nil {
				pool.Close()
				return nil, nil, fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return rate(ctx, func(ctx context.Context, n int) error {
		e := newEvent(n)
		metadata, err := json.Marshal(&e.Metadata)
		if err == nil {
			_, err = pool.Exec(ctx, `SELECT write_message($1, $2, $3, $4, $5, -1)`, e.ID, e.Stream, e.Type, payload, metadata)
		}
		return err
	}, nil), pool.Close, nil
}

// openWatermill builds the program in the folder watermill.
func openWatermill(ctx context.Context, s store) (trial, func(), error) {
	program := filepath.Join(s.dir, "watermill")
	if out, err := exec.CommandContext(ctx, "go", "build", "-C", harness.Root("tests", "bench", "watermill"), "-o", program).CombinedOutput(); err != nil {
		return nil, nil, fmt.Errorf("%w: %s", err, out)
	}
	return func() (float64, error) {
		cmd := exec.CommandContext(ctx, program, "-db", s.database, "-payload", string(payload), "-callers", strconv.Itoa(callers), "-time", length.String())
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			return 0, err
		}
		return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	}, func() {}, nil
}
