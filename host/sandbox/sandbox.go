// Package sandbox keeps an agent or a check, and all that it starts, to the files of its own lane.
package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"docket/domain/lane"
)

// Settings are the operator's choices, from the host's configuration.
type Settings struct {
	// Read and Write are further files and folders. Each is absolute or starts with ~/.
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
	// UnixSockets lets a lane reach every Unix socket, and so whatever listens on one.
	UnixSockets bool `json:"unix_sockets,omitzero"`
	// Container is the operator's word that the host is itself confined. It counts only where there is no sandbox.
	Container bool `json:"container,omitzero"`
}

// Kind says what confines agents on this machine.
func (s Settings) Kind() lane.Sandbox {
	kind := available()
	if kind == lane.Unconfined && s.Container {
		return lane.Container
	}
	return kind
}

// Limit names the sandbox in a manifest. Without one, it takes out whatever would run a lane's code unasked.
func (s Settings) Limit(m *lane.Manifest) error {
	if m.Sandbox = s.Kind(); m.Sandbox != lane.Unconfined {
		return nil
	}
	m.Checks = nil
	if m.Permissions = slices.DeleteFunc(slices.Clone(m.Permissions), func(p lane.Permission) bool { return p == lane.Allow }); len(m.Permissions) == 0 {
		return errors.New("this machine has no sandbox, and the agent offers only the permission allow; if the host is itself a container, set sandbox.container")
	}
	return nil
}

// A Policy is what one run of a command may touch. Its paths are absolute.
type Policy struct {
	Settings
	Self     string // the docket binary
	Work     string // where the command runs
	ReadOnly bool   // neither Work nor Writable may be written
	Scratch  string // the attempt's private folder
	Project  string // lanes of one project share their build caches

	// Readable and Writable are the rest of the worktree.
	Readable, Writable []string
	// Hidden paths are left out of any folder that is allowed. What is allowed within one still is.
	Hidden []string
}

// A Command is what to run, in the work folder and without a shell.
type Command struct {
	Argv  []string
	Env   []string // the whole environment
	Stdin string
	// Homes are what the program needs of the user's own.
	Homes []Home
}

// Check refuses a policy that would have a hidden path in a writable folder, from which nothing can be left out.
func (p Policy) Check() error {
	if !p.confines() {
		return nil
	}
	for _, folder := range resolveAll(slices.Concat([]string{p.Work}, p.Writable, p.Write)) {
		for _, secret := range p.hidden() {
			if info, err := os.Stat(secret); err == nil && within(folder, secret) && (secret != folder || !info.IsDir()) {
				return fmt.Errorf("agents may write in %s, so %s cannot be kept from them; move it, or give them a narrower folder", folder, secret)
			}
		}
	}
	return nil
}

func (p Policy) confines() bool { return available() != lane.Unconfined }

// Confine returns a command that runs c in the sandbox, or c itself if there is none. Call release when it has ended.
func (p Policy) Confine(c Command) (confined Command, release func(), err error) {
	if !p.confines() {
		return c, func() {}, nil
	}
	if err := p.Check(); err != nil {
		return Command{}, nil, err
	}
	h, err := p.newHome(c)
	if err != nil {
		return Command{}, nil, fmt.Errorf("prepare the lane's home: %w", err)
	}
	c.Argv = p.rules(c, h).command(p.Self, c.Argv)
	c.Env, c.Homes = nil, nil
	for _, name := range slices.Sorted(maps.Keys(h.env)) {
		c.Env = append(c.Env, name+"="+h.env[name])
	}
	return c, h.keepSignedIn(), nil
}

var denial = regexp.MustCompile(`(?im)^.*(permission denied|operation not permitted|\bEACCES\b|\bEPERM\b).*$`)

// Explain returns a sentence for whoever reads a failed command's output, if that shows a denial, and otherwise "".
func (p Policy) Explain(output string) string {
	line := denial.FindString(output)
	if line == "" || !p.confines() {
		return ""
	}
	where := "its work folder, $HOME and $TMPDIR"
	if p.ReadOnly {
		where = "$HOME and $TMPDIR"
	}
	return fmt.Sprintf("The sandbox may have caused %.200q. This lane writes only in %s, and reads little else of the user's. "+
		"The host's operator can allow a path with sandbox.read or sandbox.write.", strings.TrimSpace(line), where)
}

// RemoveAll is os.RemoveAll for a folder in which a command may have left read-only folders, as Go does.
func RemoveAll(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	if root, err := os.OpenRoot(folder); err == nil {
		_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = root.Chmod(filepath.FromSlash(path), 0o700) // the removal reports what this could not mend
			}
			return nil
		})
		_ = root.Close()
	}
	return os.RemoveAll(folder)
}
