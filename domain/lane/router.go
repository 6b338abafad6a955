package lane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/roster"
)

// RuntimeID is the id by which a job names Docket's own runtime.
const RuntimeID HostID = "docket"

// RuntimeManifest describes Docket's own runtime, given the model of each tier.
func RuntimeManifest(models map[roster.Tier]string) Manifest {
	surfaces := map[Concern]Fidelity{}
	for _, concern := range Concerns {
		surfaces[concern] = Primitive
	}
	surfaces[Collect], surfaces[Memory] = Wrapped, Emulated // a run's answer is the receipt, and its memory is in its prompt
	return Manifest{
		Schema: ManifestSchema, Host: string(RuntimeID), Kind: Runtime, TierModels: models, Surfaces: surfaces,
		Support: ToolSupport{Subagent: true, AgentTeam: true, IndependentAgents: true, PreToolUseAsk: true},
	}
}

// A Route is a host as it was when a job started. Whatever it advertises later, the job keeps this.
type Route struct {
	Host      HostID    `json:"host_id"`
	Substrate Substrate `json:"substrate" enum:"tmux,native,subagent,serial"`
	Width     int       `json:"width" doc:"How many of the job's lanes it runs at once."`
	Manifest  Manifest  `json:"manifest"`
}

// A Candidate is a host that the router may look at.
type Candidate struct {
	ID       HostID
	Manifest Manifest
	Verified bool
	// Unfit says why it can be given nothing at all, if so.
	Unfit string
}

// A Field is everyone who could take part in a job.
type Field struct {
	// Hosts are the workspace's that are not silent, and any that the job names.
	Hosts   []Candidate
	Runtime Candidate
	// Coworkers are those that the job names and that its person may use.
	Coworkers map[roster.BotID]roster.Kind
	// Members are those that it names who belong to the workspace.
	Members map[access.PersonID]bool
}

func unavailable(format string, args ...any) error {
	return fault.New(fault.Conflict, string(HostUnavailable), format, args...)
}

// Submit routes a complete job, and queues the lanes that depend on none.
func Submit(by access.Principal, id JobID, s Spec, f Field) ([]event.Event, error) {
	host, err := f.choose(s)
	if err != nil {
		return nil, err
	}
	submitted := Submitted{ID: id, Person: by.Person, Spec: s}
	submitted.Host, submitted.Lanes = host.ID, slices.Clone(s.Lanes)
	var drops []Degraded
	join := func(c Candidate) {
		if m := c.Manifest; submitted.route(c.ID).Host == "" {
			submitted.Routes = append(submitted.Routes, Route{Host: c.ID, Substrate: m.Rung(), Width: m.width(), Manifest: m})
			drops = append(drops, m.drops(c.ID)...)
		}
	}
	join(host)
	for i, t := range s.Lanes {
		if permitted, _ := f.permit(host, t.Specialist, t.Permission); permitted != t.Permission {
			submitted.Lanes[i].Permission = permitted
			drops = append(drops, Degraded{Task: t.ID, Host: host.ID, What: "permission", From: string(t.Permission), To: string(permitted),
				Reason: fmt.Sprintf("The host does not offer %s.", t.Permission),
				Effect: map[Permission]string{Deny: "The lane may only read.", Ask: "A person decides each change."}[permitted]})
		}
		if t.Review == nil {
			continue
		}
		if reviewer, err := f.reviewer(*t.Review, fmt.Sprintf("lanes[%d].review", i)); err != nil {
			return nil, err
		} else if reviewer.ID != "" {
			join(reviewer)
		}
	}

	d := new(Job).draft()
	d.emit(submitted)
	for _, drop := range drops {
		d.emit(drop)
	}
	return d.settle(), nil
}

func (e Submitted) route(host HostID) Route {
	if i := slices.IndexFunc(e.Routes, func(r Route) bool { return r.Host == host }); i >= 0 {
		return e.Routes[i]
	}
	return Route{}
}

// choose reads what hosts can do, and never what they are called. A job whose specialists are all coworkers is the runtime's.
func (f Field) choose(s Spec) (Candidate, error) {
	candidates := f.Hosts
	if s.Host == "" && !slices.ContainsFunc(s.Lanes, func(t Task) bool { return f.Coworkers[roster.BotID(t.Specialist)] == "" }) {
		s.Host = RuntimeID
	}
	if s.Host != "" {
		named, err := f.named(s.Host)
		if err != nil {
			return named, err
		}
		candidates = []Candidate{named}
	}
	var (
		fit     []Candidate
		reasons []string
	)
	for _, c := range candidates {
		why := c.Unfit
		for _, t := range s.Lanes {
			why = cmp.Or(why, f.objection(c, t.Specialist, t.Tier, t.Permission))
		}
		if why == "" {
			fit = append(fit, c)
		} else if len(reasons) < 5 {
			reasons = append(reasons, fmt.Sprintf("Host %s %s.", c.ID, why))
		}
	}
	if len(fit) == 0 {
		return Candidate{}, unavailable("No host can take this job. %s", cmp.Or(strings.Join(reasons, " "), "None is running; start one with `docket host`."))
	}
	cost := func(c Candidate) []int {
		narrowed := slices.ContainsFunc(s.Lanes, func(t Task) bool { p, _ := f.permit(c, t.Specialist, t.Permission); return p != t.Permission })
		one := map[bool]int{true: 1}
		return []int{one[narrowed], c.Manifest.height(), one[!c.Verified]}
	}
	return slices.MinFunc(fit, func(a, b Candidate) int { return slices.Compare(cost(a), cost(b)) }), nil
}

func (f Field) named(id HostID) (Candidate, error) {
	if id == RuntimeID {
		return f.Runtime, nil
	}
	if i := slices.IndexFunc(f.Hosts, func(c Candidate) bool { return c.ID == id }); i >= 0 {
		return f.Hosts[i], nil
	}
	return Candidate{}, fault.NotFound("host")
}

// objection says why a host cannot take a lane, or nothing.
func (f Field) objection(c Candidate, specialist Specialist, tier roster.Tier, wanted Permission) string {
	switch kind := f.Coworkers[roster.BotID(specialist)]; {
	case c.ID == RuntimeID && kind == "":
		return fmt.Sprintf("runs coworkers, and %q is the id of none that you may use", specialist)
	case c.ID == RuntimeID && kind == roster.BuiltIn && len(c.Manifest.TierModels) == 0:
		return "has no model; set DOCKET_MODEL_URL and DOCKET_MODEL"
	case !slices.Contains(c.Manifest.tiers(), tier):
		return fmt.Sprintf("does not run the tier %s", tier)
	}
	if _, enforced := f.permit(c, specialist, wanted); !enforced {
		return fmt.Sprintf("cannot hold %s to the permission %s, and a permission is never widened", specialist, wanted)
	}
	return ""
}

// permit knows that the runtime cannot answer for what a remote or an installed coworker does.
func (f Field) permit(c Candidate, specialist Specialist, wanted Permission) (Permission, bool) {
	if c.ID == RuntimeID && f.Coworkers[roster.BotID(specialist)] != roster.BuiltIn {
		c.Manifest.Permissions = []Permission{Allow}
	}
	return c.Manifest.permit(wanted)
}

// reviewer returns the host on which a review will run, which is none for a person's. A review may only read.
func (f Field) reviewer(r Reviewer, field string) (c Candidate, err error) {
	switch {
	case r.Person != "" && !f.Members[r.Person]:
		return c, fault.InField(field+".person_id", "is not a member of the workspace")
	case r.Person != "":
		return c, nil
	case r.Host == RuntimeID:
		return c, fault.InField(field+".host_id", "is Docket's own runtime; name the coworker, as bot_id")
	}
	if c, err = f.named(r.host()); err != nil {
		return c, err
	}
	if why := cmp.Or(c.Unfit, f.objection(c, r.specialist(), r.Tier, Deny)); why != "" {
		return c, unavailable("The reviewer in %s cannot be had. Host %s %s.", field, c.ID, why)
	}
	return c, nil
}

func (r Reviewer) host() HostID { return cmp.Or(r.Host, RuntimeID) }

func (r Reviewer) specialist() Specialist { return cmp.Or(Specialist(r.Bot), "reviewer") }
