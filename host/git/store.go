package git

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A Store is a folder of worktrees, outside any checkout. Many processes may use it at once.
type Store struct {
	Dir string
	// Clone lends its objects. A box with an empty folder has none.
	Clone *Clone
}

const lockSuffix = ".lock"

// A slot is one attempt's folder. It is in use for as long as a process holds its lock.
type slot struct {
	dir  string
	lock *flock.Flock
}

func (s Store) slots() string { return filepath.Join(s.Dir, "trees") }

// reserve makes a slot. Its name is never used again, as an agent whose host was killed may still be writing there.
func (s Store) reserve() (slot, error) {
	if err := os.MkdirAll(s.slots(), 0o700); err != nil {
		return slot{}, err
	}
	parent, err := filepath.Abs(s.slots())
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err != nil {
		return slot{}, err
	}
	for {
		dir := filepath.Join(parent, strings.ToLower(rand.Text()[:12]))
		lock := flock.New(dir + lockSuffix)
		if err := lock.Lock(); err != nil {
			return slot{}, err
		}
		if exists(lock.Path()) {
			return slot{dir, lock}, os.Mkdir(dir, 0o700)
		}
		_ = lock.Close() // a sweep came between making the file and locking it
	}
}

// Sweep removes the worktrees of processes that have died.
func (s Store) Sweep() error {
	entries, err := os.ReadDir(s.slots())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		dir := filepath.Join(s.slots(), strings.TrimSuffix(entry.Name(), lockSuffix))
		lock := flock.New(dir + lockSuffix)
		free, lockErr := lock.TryLock()
		if err = errors.Join(err, lockErr); free {
			err = errors.Join(err, slot{dir, lock}.remove())
		}
	}
	return err
}

func (s slot) remove() error {
	defer s.lock.Close()
	if os.RemoveAll(s.dir) != nil {
		// Some tools, Go among them, make folders read-only.
		if root, err := os.OpenRoot(s.dir); err == nil {
			_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					_ = root.Chmod(path, 0o700)
				}
				return nil
			})
			_ = root.Close()
		}
		if err := os.RemoveAll(s.dir); err != nil {
			return err
		}
	}
	_ = os.Remove(s.lock.Path()) // Windows keeps an open file, which is then harmless
	return nil
}
