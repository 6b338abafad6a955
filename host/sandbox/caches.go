package sandbox

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A cache is a folder that a build tool keeps in its user's home. A project's lanes share one of their own, as
// whatever could write to the user's could change what the user builds.
type cache struct {
	folder string
	// variable moves it, to below in the folder that it names.
	variable, below string
	// downloads is the part that starts with what the user has, in a project that has one of the manifests.
	downloads string
	manifests []string
}

var (
	pythonManifests = []string{"pyproject.toml", "requirements*.txt", "setup.py"}

	caches = []cache{
		{folder: ".cache/go-build", variable: "GOCACHE"},
		{folder: "Library/Caches/go-build"},
		{folder: "go/pkg/mod", variable: "GOMODCACHE", downloads: "cache/download", manifests: []string{"go.mod"}},
		{folder: "go/pkg/sumdb"},
		{folder: ".npm", variable: "npm_config_cache", downloads: "_cacache", manifests: []string{"package.json"}},
		{folder: ".cargo/registry/cache", variable: "CARGO_HOME", below: "registry/cache", downloads: ".", manifests: []string{"Cargo.toml"}},
		{folder: ".cargo/registry/index", variable: "CARGO_HOME", below: "registry/index", downloads: ".", manifests: []string{"Cargo.toml"}},
		{folder: ".cargo/git/db", variable: "CARGO_HOME", below: "git/db", downloads: ".", manifests: []string{"Cargo.toml"}},
		{folder: ".cache/pip", variable: "PIP_CACHE_DIR", downloads: ".", manifests: pythonManifests},
		{folder: "Library/Caches/pip", downloads: ".", manifests: pythonManifests},
		{folder: ".m2/repository", downloads: ".", manifests: []string{"pom.xml"}},
		{folder: ".m2/wrapper", downloads: ".", manifests: []string{"mvnw"}},
		{folder: ".gradle/caches"},
		{folder: ".gradle/wrapper", variable: "GRADLE_USER_HOME", below: "wrapper", downloads: ".", manifests: []string{"gradlew"}},
	}
)

func (h *home) shareCaches(p Policy) error {
	base, err := os.UserCacheDir()
	if err != nil {
		base = p.Scratch
	}
	h.cache = filepath.Join(base, "docket", "caches", fmt.Sprintf("%.8x", sha256.Sum256([]byte(cmp.Or(p.Project, p.Work)))))
	if err := os.MkdirAll(h.cache, 0o700); err != nil {
		return err
	}
	shared, err := os.OpenRoot(h.cache)
	if err != nil {
		return err
	}
	defer shared.Close()
	files := namesIn(p.Work, 2)
	for _, c := range caches {
		// A cache that a lane has spoilt only makes a build slower.
		if shared.MkdirAll(c.folder, 0o700) != nil {
			continue
		}
		if err := h.link(filepath.Join(h.cache, c.folder), c.folder); err != nil {
			return err
		}
		if downloads := filepath.Join(h.usersCache(c), c.downloads); isFolder(downloads) && c.usedWith(files) {
			h.borrowed = append(h.borrowed, downloads)
			seed(shared, filepath.Join(c.folder, c.downloads), resolve(downloads))
		}
	}

	// Gradle can read a second cache itself. Its daemon would serve one lane from inside another's sandbox.
	if users := h.usersCache(cache{folder: ".gradle/caches", variable: "GRADLE_USER_HOME", below: "caches"}); isFolder(filepath.Join(users, "modules-2")) {
		h.env["GRADLE_RO_DEP_CACHE"], h.borrowed = users, append(h.borrowed, filepath.Join(users, "modules-2"))
	}
	h.add("GRADLE_OPTS", "-Dorg.gradle.daemon=false")
	for _, c := range caches {
		delete(h.env, c.variable)
	}
	return nil
}

func (h *home) usersCache(c cache) string {
	if moved := cmp.Or(h.env[c.variable], os.Getenv(c.variable)); filepath.IsAbs(moved) {
		return filepath.Join(moved, c.below)
	}
	return filepath.Join(h.user, c.folder)
}

// usedWith says whether a project that has some files uses the cache.
func (c cache) usedWith(files []string) bool {
	return slices.ContainsFunc(c.manifests, func(manifest string) bool {
		return slices.ContainsFunc(files, func(name string) bool { matches, _ := filepath.Match(manifest, name); return matches })
	})
}

// namesIn returns those of the files in a folder, and some levels down.
func namesIn(folder string, levels int) (names []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		} else if levels > 0 {
			names = append(names, namesIn(filepath.Join(folder, entry.Name()), levels-1)...)
		}
	}
	return names
}

// maxCopied is above the size of the indexes that tools rewrite in place. A larger file is linked.
const maxCopied = 16 << 10

// seed gives the lanes' cache what the user has downloaded since it last did. A file that it misses is fetched again.
func seed(shared *os.Root, folder, downloads string) {
	stamp, began := filepath.Join(folder, ".seeded"), time.Now().Add(-2*time.Second) // files' times are coarse
	var last time.Time
	if info, err := shared.Stat(stamp); err == nil {
		last = info.ModTime()
	}
	var visit func(from, to string)
	visit = func(from, to string) {
		entries, _ := os.ReadDir(from)
		if info, err := os.Stat(from); err == nil && info.ModTime().After(last) && shared.MkdirAll(to, 0o700) == nil {
			if into, err := shared.OpenRoot(to); err == nil {
				seedFiles(into, from, entries)
				_ = into.Close()
			}
		}
		for _, entry := range entries {
			if entry.IsDir() {
				visit(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
			}
		}
	}
	visit(downloads, folder)
	if put(shared, stamp, nil, 0o600) == nil {
		_ = shared.Chtimes(stamp, began, began)
	}
}

func seedFiles(into *os.Root, from string, entries []fs.DirEntry) {
	// A link to what the user has deleted would stand in the way of a download.
	seeded, _ := fs.ReadDir(into.FS(), ".")
	for _, entry := range seeded {
		if entry.Type()&fs.ModeSymlink != 0 && !exists(filepath.Join(from, entry.Name())) {
			_ = into.Remove(entry.Name())
		}
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(from, entry.Name())
		if _, err := into.Lstat(name); !errors.Is(err, fs.ErrNotExist) || !entry.Type().IsRegular() || strings.HasSuffix(name, ".lock") {
			continue
		}
		if info, err := entry.Info(); err != nil || info.Size() > maxCopied {
			_ = into.Symlink(path, name)
		} else if content, err := os.ReadFile(path); err == nil {
			_ = put(into, name, content, info.Mode().Perm()|0o600)
		}
	}
}

// put writes a file that nobody sees half written, in place of whatever has its name.
func put(root *os.Root, name string, content []byte, mode fs.FileMode) error {
	draft := name + "." + rand.Text()
	err := root.WriteFile(draft, content, mode)
	if err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}
