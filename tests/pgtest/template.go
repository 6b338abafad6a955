package pgtest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

var initdbFlags = []string{"-U", "docket", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"}

// initialize fills a folder as initdb does. Most packages start a server, and copying is ten times quicker than initdb,
// so the first result is kept in the user's cache.
func initialize(dir string) error {
	template, err := templatePath()
	if err != nil {
		return err
	}
	if _, err := os.Stat(template); err == nil {
		return os.CopyFS(dir, os.DirFS(template))
	}
	if err := run(dir, "initdb", append([]string{"-D", dir}, initdbFlags...)...); err != nil {
		return err
	}
	keep(dir, template)
	return nil
}

// templatePath names a folder for this build of initdb and its flags.
func templatePath() (string, error) {
	program, err := Program("initdb")
	if err != nil {
		return "", err
	}
	build, readErr := os.ReadFile(program)
	cache, err := os.UserCacheDir()
	name := fmt.Sprintf("initdb-%.8x", sha256.Sum256(fmt.Append(build, initdbFlags)))
	return filepath.Join(cache, "docket-tests", name), errors.Join(readErr, err)
}

// keep makes the template appear whole or not at all. It may fail, as when another package gets there first.
func keep(dir, template string) {
	draft := template + "-" + filepath.Base(dir)
	defer os.RemoveAll(draft)
	if os.CopyFS(draft, os.DirFS(dir)) == nil {
		_ = os.Rename(draft, template)
	}
}
