package host

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"docket/platform/secretfile"
)

// A TokenFile keeps a host's token between runs.
type TokenFile string

// TokenFile returns where this host keeps its token for a server. It refuses a place in the work folder, which agents read.
func (h *Host) TokenFile(server string) (TokenFile, error) {
	path := h.config.TokenFile
	if path == "" {
		dir, err := tokenFolder()
		if err != nil {
			return "", fmt.Errorf("%w; set token_file", err)
		}
		sum := sha256.Sum256([]byte(server + "\n" + h.config.Name + "\n" + h.config.Work))
		path = filepath.Join(dir, fmt.Sprintf("%x.token", sum[:8]))
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if inside(h.config.Work, path) {
		return "", fmt.Errorf("the host's token would be kept at %s, in the work folder, which agents read; set token_file to a place outside it", path)
	}
	return TokenFile(path), nil
}

func tokenFolder() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "docket", "hosts"), nil
}

func inside(folder, path string) bool {
	within, err := filepath.Rel(resolve(folder), resolve(path))
	return err == nil && filepath.IsLocal(within)
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// Read returns "" if no token has been kept.
func (f TokenFile) Read() (string, error) {
	token, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(token)), err
}

// Write keeps a token where only this user can read it.
func (f TokenFile) Write(token string) error { return secretfile.Replace(string(f), token+"\n") }
