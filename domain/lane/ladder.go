package lane

import (
	"fmt"
	"slices"
	"strings"
)

// A Substrate is a rung of the ladder: the way in which a job's lanes are run.
type Substrate string

// The rungs, strongest first.
const (
	Tmux     Substrate = "tmux"
	Native   Substrate = "native"
	Subagent Substrate = "subagent"
	Serial   Substrate = "serial"
)

// Substrates lists them, strongest first.
var Substrates = []Substrate{Tmux, Native, Subagent, Serial}

type rung struct {
	Substrate
	offered func(ToolSupport) bool
	lack    string // why a host is not on it
	width   int    // how many of a job's lanes run at once
	effect  string // of having dropped to it
}

var ladder = []rung{
	{Tmux, func(s ToolSupport) bool { return s.Tmux }, "tmux", 16, ""},
	{Native, func(s ToolSupport) bool { return s.AgentTeam }, "agents of its own to delegate to", 16,
		"There are no panes to watch. Each specialist runs as one of the host's own agents."},
	{Subagent, func(s ToolSupport) bool { return s.Subagent }, "subagents", 4,
		"There are no panes to watch. A general agent is told each specialist's role, and at most 4 lanes run at once."},
	{Serial, func(ToolSupport) bool { return true }, "", 1,
		"There are no panes to watch. A general agent is told each specialist's role, and lanes run one at a time."},
}

func (m Manifest) height() int {
	return slices.IndexFunc(ladder, func(r rung) bool { return r.offered(m.Support) })
}

// Rung returns the strongest substrate that the host offers.
func (m Manifest) Rung() Substrate { return ladder[m.height()].Substrate }

// width is how many of a job's lanes the host runs at once.
func (m Manifest) width() int {
	if !m.Support.IndependentAgents {
		return 1
	}
	return ladder[m.height()].width
}

// drops says what a job gives up by running on this host.
func (m Manifest) drops(host HostID) (drops []Degraded) {
	at := m.height()
	if at > 0 {
		var lacks []string
		for _, r := range ladder[:at] {
			lacks = append(lacks, r.lack)
		}
		drops = append(drops, Degraded{Host: host, What: "substrate", From: string(Tmux), To: string(m.Rung()),
			Reason: "The host offers no " + strings.Join(lacks, ", and no ") + ".", Effect: ladder[at].effect})
	}
	if m.width() < ladder[at].width {
		drops = append(drops, Degraded{Host: host, What: "parallelism", From: "parallel", To: "one_at_a_time",
			Reason: "The host cannot run independent agents.", Effect: "Lanes run one at a time."})
	}
	for _, concern := range Concerns {
		if m.Surfaces[concern] == Lost {
			drops = append(drops, Degraded{Host: host, What: string(concern), From: string(Primitive), To: string(Lost),
				Reason: "The host has nothing for this, and its adapter cannot stand in.", Effect: "Lanes run without it."})
		}
	}
	return drops
}

// A Permission is what happens when an agent wants to change something.
type Permission string

// The permissions.
const (
	Deny  Permission = "deny"  // it may only read
	Ask   Permission = "ask"   // a person decides each call
	Allow Permission = "allow" // it may work in the work folder
)

// AllPermissions lists them, narrowest first.
var AllPermissions = []Permission{Deny, Ask, Allow}

// permit returns the widest permission that the host enforces and that is no wider than the one wanted.
// Capability may degrade, but permission never widens: if there is none, the lane is refused.
// Allow is for the work folder alone, so a host that has no sandbox cannot enforce it.
func (m Manifest) permit(wanted Permission) (Permission, bool) {
	enforced := m.Permissions
	if enforced == nil && m.Support.PreToolUseAsk {
		enforced = AllPermissions
	} else if enforced == nil {
		enforced = []Permission{Allow}
	}
	for _, p := range slices.Backward(AllPermissions[:slices.Index(AllPermissions, wanted)+1]) {
		if slices.Contains(enforced, p) && (p != Allow || m.Sandbox != Unconfined) {
			return p, true
		}
	}
	return "", false
}

// Offers refuses an assignment that the host could take only on a lower rung, or with a wider permission.
func (m Manifest) Offers(a Assignment) error {
	if !slices.ContainsFunc(ladder, func(r rung) bool { return r.Substrate == a.Substrate && r.offered(m.Support) }) {
		return fmt.Errorf("the job started on the %s rung, which is not on offer here", a.Substrate)
	}
	if permitted, ok := m.permit(a.Permission); !ok || permitted != a.Permission {
		return fmt.Errorf("the permission %s cannot be enforced here", a.Permission)
	}
	return nil
}
