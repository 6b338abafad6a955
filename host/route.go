package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/fault"
	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/sandbox"
	"docket/host/wrapper"
)

// A Route sends some of a host's lanes to another box.
type Route struct {
	Specialists []lane.Specialist `json:"specialists"`
	Reviews     bool              `json:"reviews"`

	// SSH is a destination as ssh takes it, and SSHConfig a file that it reads in place of the user's own.
	SSH       string `json:"ssh"`
	SSHConfig string `json:"ssh_config"`
	// Docket is the binary on that box. By default, the one on its PATH.
	Docket string `json:"docket"`
	// Work is the work folder on that box. A job in a repository needs none, and borrows from it if it is a clone.
	Work string `json:"work"`
	// State is where that box keeps its worktrees. By default, in its user's state folder.
	State string `json:"state"`
	// Sandbox is for that box. The host's does not carry over, as it names the host's paths.
	Sandbox sandbox.Settings `json:"sandbox"`
	// Agent is the agent on that box. By default, it is set up as the host's is.
	Agent *adapter.Settings `json:"agent"`
}

func checkRoutes(c *fault.Check, routes []Route) {
	for i, r := range routes {
		at := fmt.Sprintf("routing[%d].", i)
		c.Required(at+"ssh", r.SSH)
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
	if a.Lease == "" { // the probe, which is of this machine
		return nil
	}
	for i, r := range c.Routing {
		if a.Role == lane.Review && r.Reviews || a.Role == lane.Work && slices.Contains(r.Specialists, a.Specialist) {
			return &c.Routing[i]
		}
	}
	return nil
}

// direct makes an order for this machine into one for the box.
func (r *Route) direct(o *wrapper.Order) {
	if o.Remote, o.State, o.Sandbox, o.Hidden = true, r.State, r.Sandbox, nil; o.Work != "" {
		o.Work = r.Work
	}
	if r.Agent != nil {
		o.Agent = *r.Agent
	}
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
