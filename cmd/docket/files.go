package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// createSecret writes a file that only its owner can read, unless there is one already.
func createSecret(path, content string) (created bool, err error) {
	if err = writeWhole(path, content, os.Link); errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// writeWhole syncs a draft beside path and has install put it in place, so that nobody sees it half written.
func writeWhole(path, content string, install func(draft, path string) error) error {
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
