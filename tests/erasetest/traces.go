// Package erasetest orders erasures, and looks everywhere for what they should have taken.
package erasetest

import (
	"encoding/hex"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/pgtest"
)

// Erase orders an erasure, and returns it once it is done.
func Erase(by *harness.Client, stream string, copies bool) harness.Reply {
	by.T.Helper()
	return Await(by, by.Post("/erasures", harness.Obj{"stream": stream, "reason": "It was asked for.", "copies": copies}).ID())
}

// Await returns an erasure once it is done.
func Await(by *harness.Client, id string) (erasure harness.Reply) {
	by.T.Helper()
	harness.Eventually(by.T, "the erasure is done", func() bool {
		erasure = by.Get("/erasures/" + id)
		return erasure.Str("state") == "done"
	})
	return erasure
}

// Stored returns, by where it is, all that a deployment's storage gives to someone who has it.
func Stored(t *testing.T, d *harness.Deployment) map[string]string {
	t.Helper()
	stored := map[string]string{}
	err := filepath.WalkDir(d.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path) // a temporary file may have gone
			stored[entry.Name()] += string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if d.ESDB != nil {
		stored["EventStoreDB"] = d.ESDB.Dump()
	}
	if d.DB != "" {
		program, err := pgtest.Program("pg_dump")
		if err != nil {
			t.Fatal(err)
		}
		dump, err := exec.CommandContext(t.Context(), program, "--data-only", d.DB).Output()
		if err != nil {
			t.Fatalf("pg_dump: %v", err)
		}
		stored["pg_dump"] = string(dump)
	}
	return stored
}

// Holding returns the places that have a marker: as it is, in an index's lower case, or in the hexadecimal of a dump.
func Holding(places map[string]string, marker string) (found []string) {
	for place, content := range places {
		for _, form := range []string{marker, strings.ToLower(marker), hex.EncodeToString([]byte(marker))} {
			if i := strings.Index(content, form); i >= 0 {
				found = append(found, place+": "+strings.ToValidUTF8(content[max(0, i-80):min(len(content), i+80)], "?"))
				break
			}
		}
	}
	return found
}
