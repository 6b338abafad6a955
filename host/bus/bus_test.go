package bus

import (
	"os"
	"path/filepath"
	"testing"

	"docket/domain/lane"
)

func TestWritingStaysInsideTheWorkFolder(t *testing.T) {
	work, outside := t.TempDir(), t.TempDir()
	if err := Write(work, "j", nil); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"handoffs": outside, "notes.md": filepath.Join(outside, "notes.md")} {
		if err := os.Symlink(target, filepath.Join(work, Folder("j"), link)); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"handoffs/a.md", "../other/a.md", filepath.Join(outside, "a.md")} {
		if Write(work, "j", []lane.File{{Path: path}}) == nil {
			t.Errorf("%s was written", path)
		}
	}
	if Write(work, "..", nil) == nil {
		t.Error("a job called .. was written")
	}
	if err := Write(work, "j", []lane.File{{Path: "notes.md", Content: "Be brief."}}); err != nil {
		t.Fatal(err)
	}
	if notes, _ := os.ReadFile(filepath.Join(work, Folder("j"), "notes.md")); string(notes) != "Be brief." {
		t.Errorf("the notes are %q", notes)
	}
	if leaked, _ := os.ReadDir(outside); len(leaked) > 0 {
		t.Errorf("%v reached the folder outside", leaked)
	}
}
