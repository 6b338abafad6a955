package harness

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"docket/tests/pgtest"
)

// Root returns the path of a file in the repository.
func Root(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elem...)...)
}

// Samples returns the files that match a pattern in the folder of real, public documents and skills that
// DOCKET_TEST_SAMPLES names. They have their own licences, so the repository does not hold them.
func Samples(t testing.TB, pattern string) []string {
	t.Helper()
	dir := os.Getenv("DOCKET_TEST_SAMPLES")
	files, _ := filepath.Glob(filepath.Join(dir, pattern))
	if dir == "" || len(files) == 0 {
		pgtest.Lacking(t, "no real sample files: set DOCKET_TEST_SAMPLES to a folder that has "+pattern)
	}
	return files
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TempFile writes a file that lasts as long as the test, and returns its path.
func TempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// FolderDigest returns a text that changes if anything in a folder does.
func FolderDigest(t *testing.T, folder string) (digest string) {
	err := filepath.WalkDir(folder, func(path string, file fs.DirEntry, err error) error {
		if digest += "\n" + path; err == nil && !file.IsDir() {
			digest += fmt.Sprintf(" %x", sha256.Sum256([]byte(Read(t, path))))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return digest
}

// Example returns the content of a file in examples.
func Example(t *testing.T, name ...string) string {
	return Read(t, Root(append([]string{"examples"}, name...)...))
}

// These are the files that the README's walk-through uses.
const (
	ExampleContract = "examples/services-agreement.md"
	ExampleSkill    = "examples/package/skills/clause-review/SKILL.md"
)
