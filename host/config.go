package host

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/lane"
	"docket/host/adapter"
)

// A Config is what the host's operator decides. Nothing else names a program to run.
type Config struct {
	// Name is what the host registers as. By default, the machine's name and the kind of agent.
	Name string `json:"name"`
	// Work is the folder in which agents work. By default, the current one.
	Work string `json:"work"`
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
	Routing []Route          `json:"routing"`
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
	paths := []*string{&c.Work, &c.TokenFile, &c.TmuxSocket}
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

	var check fault.Check
	if c.Agent.Kind == "" {
		check.Fail("agent.kind", "is required; set it in the file that --config names, or pass --kind")
	}
	if c.Concurrency < 1 {
		check.Fail("concurrency", "must be 1 or more")
	}
	fault.OneOf(&check, "highest_rung", c.HighestRung, lane.Substrates...)
	checkRoutes(&check, c.Routing)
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

func (c Config) wantsTmux() bool { return c.HighestRung == lane.Tmux && (c.Tmux == nil || *c.Tmux) }

// limit takes the rungs that are turned off out of what the agent offers.
func (c Config) limit(s *lane.ToolSupport) {
	s.AgentTeam = s.AgentTeam && c.HighestRung != lane.Subagent && c.HighestRung != lane.Serial
	s.Subagent = s.Subagent && c.HighestRung != lane.Serial
}

// A Route sends some of a host's lanes to another box.
type Route struct {
	Specialists []lane.Specialist `json:"specialists"`
	Reviews     bool              `json:"reviews"`

	// SSH is a destination as ssh takes it, and SSHConfig a file that it reads in place of the user's own.
	SSH       string `json:"ssh"`
	SSHConfig string `json:"ssh_config"`
	// Docket is the binary on that box. By default, the one on its PATH.
	Docket string `json:"docket"`
	// Work is the work folder on that box.
	Work string `json:"work"`
	// Agent is the agent on that box. By default, it is set up as the host's is.
	Agent *adapter.Settings `json:"agent"`
}

func checkRoutes(c *fault.Check, routes []Route) {
	for i, r := range routes {
		at := fmt.Sprintf("routing[%d].", i)
		c.Required(at+"ssh", r.SSH)
		c.Required(at+"work", r.Work)
		if len(r.Specialists) == 0 && !r.Reviews {
			c.Fail(at+"specialists", "is empty; name some, or set reviews")
		}
		if r.Agent != nil {
			if _, err := adapter.New(*r.Agent); err != nil {
				c.Fail(at+"agent", "cannot be used: %v", err)
			}
		}
	}
}

// route returns the first route that takes an assignment, or nil if it stays here.
func (c Config) route(a lane.Assignment) *Route {
	for i, r := range c.Routing {
		if a.Role == lane.Review && r.Reviews || a.Role == lane.Work && slices.Contains(r.Specialists, a.Specialist) {
			return &c.Routing[i]
		}
	}
	return nil
}

// command starts a wrapper on the box. Options given here win over any file's.
func (r *Route) command() []string {
	argv := []string{"ssh", "-T"}
	for _, option := range []string{
		"BatchMode=yes", "StrictHostKeyChecking=yes", "ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes",
		"ConnectTimeout=15", "ServerAliveInterval=15",
	} {
		argv = append(argv, "-o", option)
	}
	if r.SSHConfig != "" {
		argv = append(argv, "-F", r.SSHConfig)
	}
	// The box's shell reads this line, so all else travels in the order.
	docket := "'" + strings.ReplaceAll(cmp.Or(r.Docket, "docket"), "'", `'\''`) + "'"
	return append(argv, "--", r.SSH, docket+" host exec")
}
