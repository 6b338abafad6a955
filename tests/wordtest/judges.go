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

// Judge runs judge.mjs, which has Docxodus and the Open XML validator, and returns what it prints.
func Judge(args ...string) (string, error) {
	dir, err := npmtest.Fetch(manifest)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "judge.mjs")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return "", err
	}
	node := exec.Command("node", append([]string{path}, args...)...) //nolint:noctx // it ends by itself
	node.Stderr = os.Stderr
	out, err := node.Output()
	if err != nil {
		return "", fmt.Errorf("judge.mjs: %w", err)
	}
	return string(out), nil
}
