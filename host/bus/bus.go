// Package bus keeps a job's files under .guild/runs in a work folder. Agents can write there too, so no path is
// followed out of the folder, and no file is trusted to be a plain one.
package bus

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"docket/domain/lane"
)

// Folder returns where a job's files are, relative to the work folder.
func Folder(job lane.JobID) string { return filepath.Join(".guild", "runs", string(job)) }

// Write brings a job's folder up to date with some of its files.
func Write(work string, job lane.JobID, files []lane.File) error {
	if name := string(job); !filepath.IsLocal(name) || name == "." || filepath.Base(name) != name {
		return fmt.Errorf("%q is not a job's id", job)
	}
	root, err := os.OpenRoot(work)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(Folder(job), 0o755); err != nil {
		return err
	}
	for _, file := range files {
		if !filepath.IsLocal(file.Path) {
			return fmt.Errorf("%q is not a path inside a job's folder", file.Path)
		}
		if err := Put(root, filepath.Join(Folder(job), file.Path), file.Content); err != nil {
			return err
		}
	}
	return nil
}

// Put gives a file some content, unless it has it already. Nobody sees it half written, and a link in its place is
// replaced, not followed.
func Put(root *os.Root, path, content string) error {
	if old, err := Read(root, path, len(content)+1); err == nil && old == content {
		return nil
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), ".draft-"+rand.Text())
	err := root.WriteFile(draft, []byte(content), 0o644)
	if err == nil {
		err = root.Rename(draft, path)
	}
	if err != nil {
		_ = root.Remove(draft) // it may never have been made
	}
	return err
}

// ErrNotPlain refuses a link, a folder or a pipe, which could block its reader for good.
var ErrNotPlain = errors.New("is not a plain file")

// Read returns at most limit bytes of a plain file.
func Read(root *os.Root, path string, limit int) (string, error) {
	if info, err := root.Lstat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s %w", path, ErrNotPlain)
	}
	file, err := root.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)))
	return string(content), err
}
