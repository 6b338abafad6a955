package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// rules are all that a command may touch. Each path stands for what is beneath it too, and has no links in it.
type rules struct {
	Read  []string `json:"read"`
	Write []string `json:"write"`
	// List are folders that may be listed, though not all in them may be read.
	List        []string `json:"list"`
	UnixSockets bool     `json:"unix_sockets"`
}

var (
	// system is where Linux and macOS keep what belongs to no user.
	system = []string{
		"/bin", "/sbin", "/usr", "/lib", "/lib32", "/lib64", "/libx32", "/opt", "/etc", "/proc", "/sys", "/nix", "/gnu", "/snap",
		"/etc/resolv.conf", "/run/systemd/resolve", "/run/current-system", "/var/lib/ca-certificates", "/var/cache/fontconfig", "/home/linuxbrew",
		"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library", "/Applications",
		"/var/db/dyld", "/var/db/timezone", "/var/db/mds", "/var/db/xcode_select_link", "/var/select",
	}
	// devices leave out terminals, through which a command could reach the user's shell.
	devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
)

func (p Policy) rules(c Command, h *home) rules {
	r := rules{UnixSockets: p.UnixSockets}
	tree := append([]string{p.Work}, p.Writable...)
	r.Write = resolveAll(slices.Concat(devices, p.Write, []string{p.Scratch, h.cache}))
	if !p.ReadOnly {
		r.Write = append(r.Write, resolveAll(tree)...)
	}
	hidden := p.hidden()
	for _, path := range resolveAll(slices.Concat(tree, p.Readable, p.Read, []string{p.Self})) {
		// A hidden folder that is asked for by name is meant.
		r.allowAround(path, slices.DeleteFunc(slices.Clone(hidden), func(secret string) bool { return secret == path && isFolder(path) }))
	}

	// What nobody named is never as wide as a home or a temporary folder, nor chosen by a link that a lane can change.
	private := resolveAll([]string{"~/", h.user, os.TempDir(), "/tmp", "/var/tmp"})
	changeable := slices.Concat(tree, resolveAll(tree), r.Write)
	found := slices.DeleteFunc(slices.Concat(h.borrowed, programs(c.Argv, h.env["PATH"], changeable)), func(path string) bool {
		return slices.ContainsFunc(private, func(folder string) bool { return within(resolve(path), folder) })
	})
	for _, path := range resolveAll(slices.Concat(system, found)) {
		r.allowAround(path, slices.Concat(hidden, private))
	}
	return r
}

func (p Policy) hidden() []string {
	paths := append([]string{"~/.ssh"}, p.Hidden...)
	if config, err := os.UserConfigDir(); err == nil {
		paths = append(paths, filepath.Join(config, "docket"))
	}
	return resolveAll(paths)
}

// allowAround lets a path be read, but for what is hidden in it. Landlock can only allow, so it names all the rest.
func (r *rules) allowAround(path string, hidden []string) {
	inside := slices.DeleteFunc(slices.Clone(hidden), func(secret string) bool { return !within(path, secret) })
	switch info, err := os.Lstat(path); {
	case err != nil || info.Mode()&os.ModeSymlink != 0 || slices.Contains(inside, path) || withinAny(r.Read, path):
	case len(inside) == 0:
		r.Read = append(r.Read, path)
	default:
		if !slices.ContainsFunc(inside, isFolder) {
			r.List = append(r.List, path)
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			r.allowAround(filepath.Join(path, entry.Name()), inside)
		}
	}
}

// within says whether a path is a folder, or is beneath it.
func within(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

func withinAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(folder, path) })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// expand puts the user's home in the place of ~/.
func expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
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

func resolveAll(paths []string) (resolved []string) {
	for _, path := range paths {
		if path = expand(path); filepath.IsAbs(path) {
			resolved = append(resolved, resolve(path))
		}
	}
	return resolved
}
