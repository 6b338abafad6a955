package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An entry has a mode of its own, since the building machine may not keep any.
type entry struct {
	name string
	mode fs.FileMode
	data []byte
}

// shipped are the kinds of file that go in. Whatever else lies in those folders, such as a server's data, stays out.
var shipped = []string{".md", ".yaml", ".csv", ".json", ".png"}

// contents lays a folder out as make build leaves a clone, so that the README's walk-through works in it as typed.
func contents(folder, binary string) ([]entry, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	entries := []entry{{path.Join(folder, "bin", filepath.Base(binary)), 0o755, program}}
	for _, root := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs", "examples"} {
		err = errors.Join(err, fs.WalkDir(os.DirFS("."), root, func(name string, file fs.DirEntry, err error) error {
			if err != nil || file.IsDir() || strings.Contains(name, "/.") || !slices.Contains(shipped, path.Ext(name)) {
				return err
			}
			data, err := os.ReadFile(name)
			entries = append(entries, entry{path.Join(folder, name), 0o644, data})
			return err
		}))
	}
	return entries, err
}

func writeTar(w io.Writer, entries []entry, modified time.Time) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		if err := archive.WriteHeader(&tar.Header{Name: e.name, Mode: int64(e.mode), Size: int64(len(e.data)), ModTime: modified}); err != nil {
			return err
		}
		if _, err := archive.Write(e.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, entries []entry, modified time.Time) error {
	archive := zip.NewWriter(w)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(e.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
