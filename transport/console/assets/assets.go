// Package assets holds the console's styles, scripts and icon.
package assets

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

// Prefix is where they are served.
const Prefix = "/assets/"

//go:embed *.css *.js *.svg
var files embed.FS

// folder changes with any file, so that a browser can keep them for good, and a script's imports with it.
var folder = sync.OnceValue(func() string {
	hash := sha256.New()
	entries, _ := files.ReadDir(".") // they are in the binary
	for _, entry := range entries {
		content, _ := fs.ReadFile(files, entry.Name())
		hash.Write(content)
	}
	return fmt.Sprintf("%s%x/", Prefix, hash.Sum(nil)[:6])
})

// URL returns the address of a file.
func URL(name string) string { return folder() + name }

// Handler serves them. During an upgrade a node is asked for another's, and answers with its own, for that once.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix), "/")
		if name == "" {
			http.NotFound(w, r)
			return
		}
		if r.URL.Path == URL(name) {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, files, name)
	})
}
