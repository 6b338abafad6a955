// Package secretfile writes files that only their owner can read, and that nobody sees half written.
package secretfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Create writes a file, unless there is one already.
func Create(path, content string) (created bool, err error) {
	if _, err := os.Lstat(path); err == nil { // no draft, for which a full disk has no room
		return false, nil
	}
	if err = write(path, content, os.Link); errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// Replace writes a file, in place of any that there is.
func Replace(path, content string) error { return write(path, content, os.Rename) }

// write syncs a draft beside path, and has install put it in place.
func write(path, content string, install func(draft, path string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return install(draft.Name(), path)
}
