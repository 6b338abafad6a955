package sqlitefile

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const schema = `CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL); CREATE INDEX by_text ON notes (text)`

// churn writes rows of many sizes in no order, so that pages are rearranged, and then deletes all those that say "gone".
func churn(exec func(query string, args ...any) error) error {
	random := rand.New(rand.NewPCG(1, 2))
	for range 6000 {
		id := random.IntN(3000)
		word := []string{"kept", "gone"}[id%2]
		text := fmt.Sprint(random.Int()) + strings.Repeat(word, 1+random.IntN([]int{10, 100, 2000}[random.IntN(3)]))
		if err := exec(`INSERT OR REPLACE INTO notes VALUES (?, ?)`, id, text); err != nil {
			return err
		}
	}
	return exec(`DELETE FROM notes WHERE id % 2 = 1`)
}

func count(t *testing.T, path, word string) (n int) {
	t.Helper()
	for _, suffix := range []string{"", "-wal"} {
		content, _ := os.ReadFile(path + suffix)
		n += bytes.Count(content, []byte(word))
	}
	return n
}

func scrubbed(t *testing.T, f *File, path string) {
	t.Helper()
	must(t, f.Scrub(t.Context()))
	if gone, kept := count(t, path, "gone"), count(t, path, "kept"); gone > 0 || kept == 0 {
		t.Errorf("the files hold %d deleted words, and %d others", gone, kept)
	}
	must(t, f.Close())
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	var verdict string
	must(t, db.QueryRowContext(t.Context(), `PRAGMA integrity_check`).Scan(&verdict))
	if verdict != "ok" {
		t.Error(verdict)
	}
}

func TestNothingThatWasDeletedIsLeftInTheFiles(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "new.db")
	f, err := Open(t.Context(), path, Disposable)
	must(t, err)
	_, err = f.DB().ExecContext(t.Context(), schema)
	must(t, err)
	must(t, f.Write(t.Context(), func(c *Conn) error { return churn(c.Exec) }))
	before, _ := f.conns[0].number(`PRAGMA page_count`)
	must(t, f.Scrub(t.Context()))
	if after, _ := f.conns[0].number(`PRAGMA page_count`); after != before {
		t.Errorf("the file was rewritten, from %d pages to %d", before, after)
	}
	scrubbed(t, f, path)
}

// This file is written with secure_delete alone, which shows that that is not enough.
func TestAnOlderFileIsRewritten(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "old.db")
	db, err := sql.Open("sqlite", path+"?_pragma=secure_delete(ON)")
	must(t, err)
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	exec := func(query string, args ...any) error {
		_, err := tx.ExecContext(t.Context(), query, args...)
		return err
	}
	must(t, exec(schema))
	must(t, churn(exec))
	must(t, tx.Commit())
	must(t, db.Close())
	if count(t, path, "gone") == 0 {
		t.Fatal("SQLite left nothing behind, so neither test shows anything")
	}
	f, err := Open(t.Context(), path, Disposable)
	must(t, err)
	scrubbed(t, f, path)
}
