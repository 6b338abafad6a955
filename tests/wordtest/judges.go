package wordtest

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"docket/tests/npmtest"
)

//go:embed package.json package-lock.json
var manifest embed.FS

//go:embed judge.mjs
var script string

// Judge gives judge.mjs, which has Docxodus and the Open XML validator, a task and some files.
func Judge(task string, paths ...string) error {
	dir, err := npmtest.Fetch(manifest)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "judge.mjs")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return err
	}
	if said, err := exec.Command("node", append([]string{path, task}, paths...)...).CombinedOutput(); err != nil { //nolint:noctx // it ends by itself
		return fmt.Errorf("judge.mjs: %w: %s", err, said)
	}
	return nil
}
