package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"docket/domain/prose"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/eventstore/sqlite"
	"docket/platform/disk"
	"docket/platform/pgpool"
	"docket/platform/sqldb"
)

// examineStorage also returns the connectors' events, if the log can be read.
func (s *settings) examineStorage(ctx context.Context) ([]finding, []eventstore.Event) {
	folder := s.examineFolder()
	audit := s.examineAudit()
	database, answers := s.examineDatabase(ctx)
	if !answers && s.Log == "" {
		return []finding{folder, database, audit}, nil
	}
	log, survey := s.examineLog(ctx)
	findings := []finding{folder, database, log, audit}
	if log.verdict == verdictOK && survey.Events > 0 && database.verdict == verdictOK {
		findings = append(findings, s.examineRemains(ctx)...)
	}
	return findings, survey.Category
}

func (s *settings) examineFolder() finding {
	const subject, remedy = "data folder", "Give --data a folder that the server's user may write to."
	nearest := filepath.Clean(s.Data)
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	if err != nil {
		return wrong(subject, err, remedy)
	} else if !info.IsDir() {
		return wrong(subject, fmt.Errorf("%s is not a folder", nearest), remedy)
	} else if err := mayWrite(nearest); err != nil {
		return wrong(subject, fmt.Errorf("%s: %w", nearest, err), remedy)
	} else if nearest != filepath.Clean(s.Data) {
		return fine(subject, "%s will be made at the first start", s.Data)
	} else if err := s.checkNotRestoring(); err != nil {
		return wrong(subject, err, "")
	}
	return fine(subject, "%s can be written to", s.Data)
}

// examineDatabase also reports whether it answers, as SQLite always does.
func (s *settings) examineDatabase(ctx context.Context) (_ finding, answers bool) {
	const subject = "database"
	if s.DB == "" {
		return s.examineSQLite(ctx), true
	}
	pool, err := pgpool.Connect(ctx, s.DB)
	if err != nil {
		if errors.Is(err, pgpool.ErrReadOnly) {
			return wrong(subject, pgpool.ErrReadOnly, "Point --db at the primary, as a user who may write, or name every server in it, with commas between them."), false
		}
		if mayQuotePassword(s.DB, err) {
			return wrong(subject, errors.New("--db is malformed, names a file that cannot be read, or leads to no server; the reason could show its password"),
				"Check that PostgreSQL is up. Write postgres://user:password@host:5432/database, percent-encode the password, and check each setting after the ?."), false
		}
		return wrong(subject, err, "Check that PostgreSQL is up, and the host, user and password in --db. The database must exist: Docket makes only its tables."), false
	}
	defer pool.Close()
	config := pool.Config().ConnConfig
	switch err := pool.CheckMayCreate(ctx); {
	case errors.Is(err, pgpool.ErrMayNotCreate):
		return wrong(subject, err, "Make "+config.User+" the database's owner, or grant it CREATE on the schema."), true
	case err != nil:
		return wrong(subject, err, "Check that PostgreSQL is up."), true
	}
	return fine(subject, "PostgreSQL at %s lets %s write", config.Host, config.User), true
}

// mayQuotePassword reports whether an error may show a password that was not escaped, and so was read as another part of the URL.
func mayQuotePassword(url string, err error) bool {
	_, unparsed := errors.AsType[*pgconn.ParseConfigError](err)
	_, rest, _ := strings.Cut(url, "://")
	end := strings.IndexAny(rest, "/?#@")
	return unparsed || end >= 0 && strings.Contains(rest[end+1:], "@")
}

func (s *settings) examineSQLite(ctx context.Context) finding {
	const subject = "database"
	for _, p := range parts {
		path := s.pathOf(p)
		if err := mayWrite(path); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return wrong(subject, fmt.Errorf("%s: %w", path, err), "Let the server's user read and write that file.")
		}
		if err := sqlite.Check(ctx, path); err != nil {
			return wrong(subject, fmt.Errorf("%s is damaged: %w", path, err),
				cmp.Or(p.remedy, "The server rebuilds it by itself. To have that done at once, stop the server, delete "+p.file+"* and start it again."))
		}
	}
	return fine(subject, "SQLite, with no damaged file")
}

func (s *settings) examineLog(ctx context.Context) (finding, eventstore.Survey) {
	const subject = "log"
	var log eventstore.Survey
	err := s.peekLog(ctx, func(made eventstore.Log) (err error) {
		log, err = eventstore.TakeSurvey(ctx, made, tool.Connectors.Name)
		return err
	})
	switch {
	case errors.Is(err, eventstore.ErrNewerFormat):
		return wrong(subject, err, "Run a newer Docket."), log
	case err != nil && s.Log != "":
		return wrong(subject, err, "Check that EventStoreDB is up, and the address, user and TLS settings in --log."), log
	case err != nil:
		return wrong(subject, err, "Let the server's user read the log. If it is damaged, restore an audit export."), log
	}
	// What keeps this check from being made is another finding.
	if loss, ok := errors.AsType[*lossError](s.checkForLoss(ctx)); ok && loss.copiedLive {
		return caution(subject, "the other files are ahead of it, as in a copy of a running server's folder",
			"The next start sets them aside, and pauses runs and webhooks until docket work resume."), log
	} else if ok {
		return wrong(subject, loss, loss.remedy()), log
	}
	if log.Events == 0 {
		return fine(subject, "empty; the first start creates the admin"), log
	}
	return fine(subject, "holds %s; only the server, and docket audit verify, check them against the seal", prose.Count(log.Events, "event")), log
}

// examineRemains notes what a log that has events should have beside it, and lacks.
func (s *settings) examineRemains(ctx context.Context) (findings []finding) {
	if _, err := os.Stat(string(s.anchor())); errors.Is(err, fs.ErrNotExist) {
		findings = append(findings, caution("checkpoint", string(s.anchor())+" does not exist, so nothing holds the log to what was signed before",
			"Unless this node is new, put back a copy."))
	}
	kept := false
	read := func(q sqldb.Querier) error {
		_, err := readState(ctx, q)
		kept = !disk.TableMissing(err)
		return err
	}
	if s.DB != "" {
		_ = s.with(ctx, statePart, func(db sqldb.DB) error { return read(db) }) // it has just answered
	} else if _ = sqldb.PeekSQLite(s.pathOf(statePart), read); !kept {
		_, kept, _ = s.stateInSealFile(ctx)
	}
	if !kept {
		findings = append(findings, caution("state", s.nameOf(statePart)+" is gone, so the next start pauses runs and webhooks",
			"Put back a copy, or run docket work resume afterwards."))
	}
	return findings
}

func (s *settings) examineAudit() finding {
	last, err := s.anchor().Load()
	if err != nil {
		return wrong("checkpoint", err, "")
	}
	const subject, keepOld = "audit key", "Give the old key as --audit-key, or else hand auditors the new public key."
	path := s.auditKeyPath()
	key, err := readAuditKey(path)
	switch toBeMade := errors.Is(err, fs.ErrNotExist) && s.AuditKey == ""; {
	case toBeMade && last == "":
		return fine(subject, "%s will be made at the first start", path)
	case toBeMade:
		return wrong(subject, fmt.Errorf("%s is gone, and the next start would make another", path), keepOld)
	case err != nil:
		return wrong(subject, err, "Give --audit-key a key file that Docket made, and that the server's user may read.")
	}
	if _, foreign := key.Public.Open(last); last != "" && foreign != nil {
		return caution(subject, path+" did not sign the last checkpoint", keepOld)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o004 != 0 && runtime.GOOS != "windows" {
		return caution(subject, "every user may read "+path, "Run chmod 600 on it.")
	}
	return fine(subject, "%s can sign", path)
}
