package harness

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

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

func Example(t *testing.T, name ...string) string {
	return Read(t, Root(append([]string{"examples"}, name...)...))
}

const (
	ExampleContract = "examples/services-agreement.md"
	ExampleSkill    = "examples/package/skills/clause-review/SKILL.md"
)
