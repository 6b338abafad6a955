package lane

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/roster"
	"docket/domain/tool"
)

// ManifestSchema names the format of a capability manifest.
const ManifestSchema = "guild.host_capability.v1"

const maxManifest = 32 << 10 // bytes

// A Kind is a family of hosts that share an adapter.
type Kind string

// The kinds for which there is an adapter. A host of any other is recorded, and given no work.
const (
	Claude   Kind = "claude"
	Codex    Kind = "codex"
	OpenCode Kind = "opencode"
	Command  Kind = "command"
	// Runtime is Docket's own, where a specialist is a coworker. No other host can claim to be it.
	Runtime Kind = "docket"
)

// A Concern is one of the things that every adapter must see to.
type Concern string

// The concerns.
const (
	Capabilities   Concern = "capabilities"
	Bootstrap      Concern = "bootstrap"
	Preflight      Concern = "preflight"
	Dispatch       Concern = "dispatch"
	Collect        Concern = "collect"
	CommandSurface Concern = "command_surface"
	Package        Concern = "package"
	Permissions    Concern = "permissions"
	ModelParams    Concern = "model_params"
	Memory         Concern = "memory"
	Wrapper        Concern = "wrapper"
)

// Concerns lists all eleven.
var Concerns = []Concern{Capabilities, Bootstrap, Preflight, Dispatch, Collect, CommandSurface, Package, Permissions, ModelParams, Memory, Wrapper}

// A Fidelity is the rung on which an adapter meets a concern.
type Fidelity string

// The fidelities, best first.
const (
	Primitive Fidelity = "native"   // the host has it
	Wrapped   Fidelity = "wrapped"  // Docket wraps what the host has
	Bridged   Fidelity = "bridged"  // translated to something else that the host has
	Emulated  Fidelity = "emulated" // Docket stands in for it
	Lost      Fidelity = "degraded" // it is missing
)

// A Sandbox is what keeps a host's agents to their own files.
type Sandbox string

// The sandboxes.
const (
	Landlock    Sandbox = "landlock"
	SandboxExec Sandbox = "sandbox-exec"
	Container   Sandbox = "container" // the operator's word that the host is itself confined
	Unconfined  Sandbox = "none"
)

// ToolSupport is what a host found that it can do.
type ToolSupport struct {
	Subagent          bool `json:"subagent" required:"false"`
	AgentTeam         bool `json:"agent_team" required:"false"`
	IndependentAgents bool `json:"independent_agents" required:"false"`
	Tmux              bool `json:"tmux" required:"false"`
	MCP               bool `json:"mcp" required:"false"`
	PreToolUseAsk     bool `json:"pre_tool_use_ask" required:"false"`
}

// A Manifest describes a host. It routes nothing itself. The fields from Version on are Docket's additions to the format.
type Manifest struct {
	Schema       string                 `json:"schema_version"`
	Host         string                 `json:"host_id" doc:"What the host calls itself. Nothing depends on it."`
	Kind         Kind                   `json:"host_kind"`
	AdvertisedAt string                 `json:"advertised_at,omitempty"`
	Source       string                 `json:"source,omitempty"`
	TierModels   map[roster.Tier]string `json:"tier_models,omitempty"`
	Tiers        []roster.Tier          `json:"supported_tiers,omitzero" doc:"By default, all three."`
	Models       []string               `json:"models,omitempty"`
	Support      ToolSupport            `json:"tool_support"`

	Version     string               `json:"host_version,omitempty"`
	Permissions []Permission         `json:"permissions,omitzero" doc:"Those that it can enforce. By default allow, and with pre_tool_use_ask all three."`
	Surfaces    map[Concern]Fidelity `json:"surfaces,omitempty" doc:"native, wrapped, bridged, emulated or degraded, for each concern of its adapter."`

	Repositories []Repository `json:"repositories,omitempty" doc:"Those that it has clones of. Unless it has a folder, the first takes the jobs that name none."`
	Folder       bool         `json:"folder,omitzero" doc:"Its work folder is no repository, so all the lanes that run there share it."`
	Checks       []CheckName  `json:"checks,omitempty" doc:"Those that a lane may ask for."`
	Sandbox      Sandbox      `json:"sandbox,omitempty" enum:"landlock,sandbox-exec,container,none" doc:"What confines its agents."`
}

// ParseManifest reads a manifest. Other programs write the format too, so keys that Docket does not know are passed over.
func ParseManifest(file []byte) (m Manifest, err error) {
	var c fault.Check
	if c.Size("file", len(file), maxManifest); c.Err() != nil {
		return m, c.Err()
	}
	if err := input.OpenJSON(file, &m); err != nil {
		return m, err
	}
	fault.OneOf(&c, "schema_version", m.Schema, ManifestSchema)
	c.Line("host_kind", string(m.Kind))
	c.OptionalLine("host_version", m.Version)
	for _, tier := range m.Tiers {
		fault.OneOf(&c, "supported_tiers", tier, roster.Tiers...)
	}
	for _, p := range m.Permissions {
		fault.OneOf(&c, "permissions", p, AllPermissions...)
	}
	for _, concern := range slices.Sorted(maps.Keys(m.Surfaces)) {
		if fault.OneOf(&c, "surfaces", concern, Concerns...) {
			fault.OneOf(&c, "surfaces."+string(concern), m.Surfaces[concern], Primitive, Wrapped, Bridged, Emulated, Lost)
		}
	}
	for _, r := range m.Repositories {
		if r.Name == "" || r.Name != r.Name.Canonical() {
			c.Fail("repositories", "must each have a name such as github.com/acme/shop: the origin's host and path, with no scheme, user or .git")
		} else if r.Root != "" && !rootShape.MatchString(string(r.Root)) {
			c.Fail("repositories", "must give each root_commit in full")
		}
	}
	checkNames(&c, "checks", m.Checks)
	if m.Sandbox != "" {
		fault.OneOf(&c, "sandbox", m.Sandbox, Landlock, SandboxExec, Container, Unconfined)
	}
	return m, c.Err()
}

var rootShape = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// SharesFolder reports whether lanes outside a repository all run in one folder. A `docket host` of the first release does not
// say so, and they do. Any other host that does not say keeps its lanes apart in its own way.
func (m Manifest) SharesFolder() bool {
	return m.Folder || m.Source == "docket-host" && len(m.Repositories) == 0
}

// RepositoryNames lists the host's.
func (m Manifest) RepositoryNames() (names []RepositoryName) {
	for _, r := range m.Repositories {
		names = append(names, r.Name)
	}
	return names
}

// clone returns the one in which the host would run a job that names a repository, or that names none. It is zero if there is none.
func (m Manifest) clone(named RepositoryName) Repository {
	clones := m.Repositories
	if named != "" {
		clones = Repository{Name: named}.Among(clones)
	}
	if len(clones) == 0 || named == "" && m.Folder {
		return Repository{}
	}
	return clones[0]
}

// Digest covers what a verification speaks for: the program and what it can do, but not when it said so.
func (m Manifest) Digest() string {
	m.Host, m.AdvertisedAt, m.Source = "", "", ""
	return tool.Digest(m)
}

// tiers returns those that the host runs, weakest first.
func (m Manifest) tiers() []roster.Tier {
	return slices.DeleteFunc(slices.Clone(roster.Tiers), func(t roster.Tier) bool { return m.Tiers != nil && !slices.Contains(m.Tiers, t) })
}

// above returns the next tier that the host runs, or "".
func (m Manifest) above(tier roster.Tier) roster.Tier {
	for _, t := range m.tiers() {
		if slices.Index(roster.Tiers, t) > slices.Index(roster.Tiers, tier) {
			return t
		}
	}
	return ""
}

// Probe returns the lane whose receipt verifies a host. Its id ties the receipt to this manifest.
func (m Manifest) Probe() Assignment {
	const seconds = 300
	a := Assignment{
		Job: "verify", Task: TaskID("verify-" + m.Digest()[len("sha256:"):][:12]), Role: Work, Attempt: 1, Specialist: "verifier", Team: []Specialist{"verifier"},
		Objective: "Show that this host can run a lane.", Prompt: "Change nothing. Hand over a receipt with the status ok.",
		Tier: append(m.tiers(), roster.Mid)[0], Substrate: m.Rung(), TimeoutSeconds: seconds,
	}
	strictest, _ := m.permit(Deny)
	a.Permission = cmp.Or(strictest, Allow)
	return a.instructed()
}
