package host

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/sandbox"
	"docket/host/wrapper"
)

const maxCheckSeconds = 24 * 60 * 60

// A Config is what the host's operator decides. Nothing else names a program to run.
type Config struct {
	// Name is what the host registers as. By default, the machine's name and the kind of agent.
	Name string `json:"name"`
	// Work is a repository, or a plain folder in which agents work. By default, the current folder.
	Work string `json:"work"`
	// Repositories are further clones, for the jobs that name them.
	Repositories []string `json:"repositories"`
	// State holds the worktrees, and lies outside every checkout. By default, it is in the user's state folder.
	State string `json:"state"`
	// CopyIgnored are ignored files and folders that a build needs, which each worktree gets a copy of. By default, none.
	CopyIgnored []string `json:"copy_ignored"`
	// Push names the remote to which a finished branch is sent. By default, it is sent nowhere.
	Push string `json:"push"`

	// Checks are the commands that lanes may ask for by name.
	Checks map[lane.CheckName][]string `json:"checks"`
	// CheckSeconds is how long each may take. By default, 15 minutes.
	CheckSeconds int `json:"check_timeout_seconds"`

	// TokenFile keeps the token of a host that registered itself. By default, it is in the user's configuration folder.
	TokenFile string `json:"token_file"`
	// Concurrency is how many lanes run at once, over all jobs. By default, 4.
	Concurrency int `json:"concurrency"`

	// Tmux can turn the top rung off. By default it is on if tmux is installed.
	Tmux *bool `json:"tmux"`
	// TmuxSocket is where to attach. By default it is in a temporary folder, and is logged.
	TmuxSocket string `json:"tmux_socket"`
	// HighestRung turns off every rung above it.
	HighestRung lane.Substrate `json:"highest_rung"`

	Agent   adapter.Settings `json:"agent"`
	Sandbox sandbox.Settings `json:"sandbox"`
	Routing []Route          `json:"routing"`

	file string // that it was read from
}

// ReadConfig reads a YAML file. The host's own paths in it are relative to its folder, or start with ~/.
func ReadConfig(path string) (c Config, err error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := input.YAMLFile(file, &c); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	if c.file, err = filepath.Abs(path); err != nil {
		return c, err
	}
	paths := []*string{&c.Work, &c.State, &c.TokenFile, &c.TmuxSocket}
	for _, list := range [][]string{c.Repositories, c.Sandbox.Read, c.Sandbox.Write} {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	for i := range c.Routing {
		paths = append(paths, &c.Routing[i].SSHConfig)
	}
	for _, p := range paths {
		if *p, err = absolute(*p, filepath.Dir(path)); err != nil {
			return c, fmt.Errorf("%s: %w", path, err)
		}
	}
	return c, nil
}

func absolute(path, from string) (string, error) {
	if inHome, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, inHome), err
	}
	if path == "" || filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Abs(filepath.Join(from, path))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// complete checks a configuration, and fills in its defaults.
func (c Config) complete() (_ Config, err error) {
	machine, _ := os.Hostname()
	c.Name = cmp.Or(c.Name, fmt.Sprintf("%s-%s", cmp.Or(machine, "host"), c.Agent.Kind))
	c.Concurrency, c.HighestRung = cmp.Or(c.Concurrency, 4), cmp.Or(c.HighestRung, lane.Tmux)
	c.State, c.CheckSeconds = cmp.Or(c.State, wrapper.DefaultState()), cmp.Or(c.CheckSeconds, 15*60)

	var check fault.Check
	if c.Agent.Kind == "" {
		check.Fail("agent.kind", "is required; set it in the file that --config names, or pass --kind")
	}
	if c.Concurrency < 1 {
		check.Fail("concurrency", "must be 1 or more")
	}
	fault.OneOf(&check, "highest_rung", c.HighestRung, lane.Substrates...)
	checkRoutes(&check, c.Routing)
	c.checkDelivery(&check)
	if c.Work, err = filepath.Abs(c.Work); err != nil {
		return c, err
	}
	if !isFolder(c.Work) {
		check.Fail("work", "is %s, which is not a folder", c.Work)
	}
	if folder := filepath.Dir(c.TmuxSocket); c.wantsTmux() && !isFolder(folder) {
		check.Fail("tmux_socket", "is in %s, which is not a folder", folder)
	}
	return c, check.Err()
}

func (c Config) checkDelivery(check *fault.Check) {
	for _, name := range c.checkNames() {
		if command := c.Checks[name]; !name.Valid() {
			check.Fail("checks", "has the name %q; use at most 64 letters, digits, dots, underscores and hyphens", name)
		} else if len(command) == 0 || command[0] == "" {
			check.Fail("checks."+string(name), "is empty; give a program and its arguments, as in [go, test, ./...]")
		}
	}
	if c.CheckSeconds < 1 || c.CheckSeconds > maxCheckSeconds {
		check.Fail("check_timeout_seconds", "must be from 1 to %d", maxCheckSeconds)
	}
	for i, path := range c.CopyIgnored {
		if !filepath.IsLocal(path) || filepath.Clean(path) == "." {
			check.Fail(fmt.Sprintf("copy_ignored[%d]", i), "is %q, which is not a relative path inside the work folder", path)
		}
	}
	if strings.HasPrefix(c.Push, "-") {
		check.Fail("push", "must name a remote, such as origin")
	}
}

func (c Config) checkNames() []lane.CheckName { return slices.Sorted(maps.Keys(c.Checks)) }

func (c Config) wantsTmux() bool { return c.HighestRung == lane.Tmux && (c.Tmux == nil || *c.Tmux) }

// limit takes the rungs that are turned off out of what the agent offers.
func (c Config) limit(s *lane.ToolSupport) {
	s.AgentTeam = s.AgentTeam && c.HighestRung != lane.Subagent && c.HighestRung != lane.Serial
	s.Subagent = s.Subagent && c.HighestRung != lane.Serial
}
