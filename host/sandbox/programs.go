package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// toolchains are where installers and version managers keep programs in the user's home, and look for them.
var toolchains = []string{
	".nvm", ".volta", ".bun/bin", ".deno/bin", ".rustup", ".cargo/bin", "go/bin", "sdk", ".pyenv", ".rbenv", ".asdf", ".tool-versions",
	".sdkman/candidates", ".local/bin", ".local/lib", ".local/pipx/venvs", ".local/share/pipx/venvs", ".local/share/uv/python",
	".local/share/uv/tools", ".local/share/mise", ".local/share/fnm", ".config/mise/config.toml",
	".config/go/env", "Library/Application Support/go/env", ".cargo/config.toml",
}

// programs returns what must be read to run those on PATH, and the paths that a command line names.
func programs(argv []string, path string, changeable []string) (paths []string) {
	trusted := func(path string) bool { return filepath.IsAbs(path) && !withinAny(changeable, filepath.Clean(path)) }
	var files []string
	for _, arg := range argv {
		if _, value, isFlag := strings.Cut(arg, "="); isFlag && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if trusted(arg) && exists(arg) {
			files = append(files, arg)
		}
	}
	for _, folder := range filepath.SplitList(path) {
		if !trusted(folder) || withinAny(system, folder) {
			continue
		}
		paths = append(paths, folder, installation(folder))
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if file := filepath.Join(folder, entry.Name()); entry.Type()&os.ModeSymlink != 0 && !isFolder(file) {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		paths = append(paths, file, installation(filepath.Dir(file)), installation(filepath.Dir(resolve(file))))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// installation returns the packages, SDK or virtual environment that a folder of programs is part of, or "".
func installation(folder string) string {
	if above, _, ok := strings.Cut(folder+"/", "/node_modules/"); ok {
		return above + "/node_modules"
	}
	prefix := filepath.Dir(folder)
	// A checkout may have a bin and a lib too, and ~/.local has the user's data.
	if filepath.Base(folder) == "bin" && filepath.Base(prefix) != ".local" && !exists(filepath.Join(prefix, ".git")) &&
		(isFolder(filepath.Join(prefix, "lib")) || isFolder(filepath.Join(prefix, "libexec"))) {
		return prefix
	}
	return ""
}
