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

	Repository RepositoryName `json:"repository,omitempty" doc:"Its own name for the job's repository, if it has a clone."`
	Coworkers  []Specialist   `json:"coworkers,omitempty" doc:"On Docket's own runtime, in a job on another host: those whose lanes it runs."`
}

// A Candidate is a host that the router may look at.
type Candidate struct {
	ID       HostID
	Manifest Manifest
	Verified bool
	Stopped  bool
	// Borrowed says that the job's person is not its owner.
	Borrowed bool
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
	r := Routing{repository: host.Manifest.clone(s.Repository)}
	if s.Base != "" && r.repository.Name == "" && host.ID != RuntimeID {
		return nil, fault.InField("base", "needs a repository, and host %s would run this job in none", host.ID)
	}
	r.join(host)
	if err := r.add(s.Lanes, f); err != nil {
		return nil, err
	}
	s.Host, s.Repository, s.Lanes = host.ID, r.repository.Name, r.Lanes

	d := new(Job).draft()
	d.emit(Submitted{ID: id, Person: by.Person, Spec: s, Routes: r.Routes})
	for _, drop := range r.Drops {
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

// hostOf returns where a specialist works.
func (e Submitted) hostOf(s Specialist) HostID {
	if slices.Contains(e.route(RuntimeID).Coworkers, s) {
		return RuntimeID
	}
	return e.Host
}

func (f Field) isCoworker(s Specialist) bool { return f.Coworkers[roster.BotID(s)] != "" }

// choose reads what hosts can do, and never what they are called. A job whose specialists are all coworkers is the runtime's.
func (f Field) choose(s Spec) (Candidate, error) {
	if s.Host == "" && len(s.Lanes) > 0 && len(f.hosted(s.Lanes)) == 0 {
		s.Host = RuntimeID
	}
	fit, err := f.fit(s)
	if err != nil {
		return Candidate{}, err
	}
	// A host that has just stopped may be restarting, so a job waits for it only if it has no better.
	fit = preferring(fit, func(c Candidate) bool { return !c.Stopped })
	fit = preferring(fit, func(c Candidate) bool {
		return s.Repository != "" && c.Manifest.clone(s.Repository).Name == s.Repository
	})
	if err := onePlace(fit, s.Repository); err != nil {
		return Candidate{}, err
	}
	cost := func(c Candidate) []int {
		narrowed := slices.ContainsFunc(f.hosted(s.Lanes), func(t Task) bool { p, _ := c.Manifest.permit(t.Permission); return p != t.Permission })
		one := map[bool]int{true: 1}
		return []int{one[narrowed], c.Manifest.height(), one[!c.Verified], one[c.Borrowed]}
	}
	return slices.MinFunc(fit, func(a, b Candidate) int { return slices.Compare(cost(a), cost(b)) }), nil
}

// hosted returns the lanes that are no coworker's.
func (f Field) hosted(lanes []Task) []Task {
	return slices.DeleteFunc(slices.Clone(lanes), func(t Task) bool { return f.isCoworker(t.Specialist) })
}

// preferring returns the hosts that have some merit, unless none has.
func preferring(hosts []Candidate, merit func(Candidate) bool) []Candidate {
	if !slices.ContainsFunc(hosts, merit) {
		return hosts
	}
	return slices.DeleteFunc(hosts, func(c Candidate) bool { return !merit(c) })
}

// maxTold is how many hosts a refusal speaks of.
const maxTold = 5

// fit returns the hosts that could take a job, or says of each why it cannot.
func (f Field) fit(s Spec) (fit []Candidate, _ error) {
	candidates := f.Hosts
	if s.Host != "" {
		named, err := f.named(s.Host)
		if err != nil {
			return nil, err
		}
		candidates = []Candidate{named}
	}
	var own, others []string
	for _, c := range candidates {
		why := cmp.Or(c.Unfit, f.objectionToJob(c, s))
		switch told := fmt.Sprintf("Host %s %s.", c.ID, why); {
		case why == "":
			fit = append(fit, c)
		case c.Borrowed:
			others = append(others, told)
		default:
			own = append(own, told)
		}
	}
	if reasons := slices.Concat(own, others); len(fit) == 0 {
		return nil, unavailable("No host can take this job. %s",
			cmp.Or(strings.Join(reasons[:min(len(reasons), maxTold)], " "), "None is running; start one with `docket host`."))
	}
	return fit, nil
}

func (f Field) objectionToJob(c Candidate, s Spec) (why string) {
	m := c.Manifest
	_, readOnly := m.permit(Deny)
	switch {
	case c.ID == RuntimeID && len(s.Lanes) == 0:
		return "runs coworkers, and has no lead to plan a job; give the lanes"
	case c.ID != RuntimeID && s.Repository != "" && m.clone(s.Repository).Name == "":
		return fmt.Sprintf("has no clone of %s (it has %s)", s.Repository, listOrNone(m.RepositoryNames()))
	case len(s.Lanes) == 0 && (!readOnly || len(m.tiers()) == 0):
		return "cannot run a lead under the permission deny; give the lanes"
	case c.ID != RuntimeID:
		s.Lanes = f.hosted(s.Lanes)
	}
	for _, t := range s.Lanes {
		why = cmp.Or(why, f.objection(c, t))
	}
	return why
}

// onePlace refuses to let the choice of a host decide what a job works on.
func onePlace(fit []Candidate, named RepositoryName) error {
	var (
		places []Repository
		told   []string
		differ bool
	)
	for _, c := range fit {
		here := c.Manifest.clone(named)
		if !slices.Contains(places, here) {
			differ = differ || slices.ContainsFunc(places, func(r Repository) bool { return !r.Is(here) })
			places, told = append(places, here), append(told, fmt.Sprintf("host %s in %s", c.ID, cmp.Or(here.Name, "no repository")))
		}
	}
	if differ {
		return unavailable("The hosts that fit would run this job in different places: %s. Choose, with repository or host_id.",
			strings.Join(told[:min(len(told), maxTold)], ", "))
	}
	return nil
}

func listOrNone[T ~string](names []T) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return cmp.Or(strings.Join(words, ", "), "none")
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
func (f Field) objection(c Candidate, t Task) string {
	_, enforced := f.permit(c, t.Specialist, t.Permission)
	lacking := slices.IndexFunc(t.Checks, func(name CheckName) bool { return !slices.Contains(c.Manifest.Checks, name) })
	switch kind := f.Coworkers[roster.BotID(t.Specialist)]; {
	case c.ID == RuntimeID && kind == "":
		return fmt.Sprintf("runs coworkers, and %q is the id of none that you may use", t.Specialist)
	case c.ID == RuntimeID && kind == roster.BuiltIn && len(c.Manifest.TierModels) == 0:
		return "has no model; an admin can add one with docket model set"
	case !slices.Contains(c.Manifest.tiers(), t.Tier):
		return fmt.Sprintf("does not run the tier %s", t.Tier)
	case lacking >= 0:
		return fmt.Sprintf("has no check named %s (it has %s)", t.Checks[lacking], listOrNone(c.Manifest.Checks))
	case !enforced && t.Permission == Allow && c.Manifest.Sandbox == Unconfined:
		return "has no sandbox to confine an agent under allow, and no narrower permission"
	case !enforced:
		return fmt.Sprintf("cannot hold %s to the permission %s, and a permission is never widened", t.Specialist, t.Permission)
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
	if why := cmp.Or(c.Unfit, f.objection(c, Task{Specialist: r.specialist(), Tier: r.Tier, Permission: Deny})); why != "" {
		return c, unavailable("The reviewer in %s cannot be had. Host %s %s.", field, c.ID, why)
	}
	return c, nil
}

func (r Reviewer) host() HostID { return cmp.Or(r.Host, RuntimeID) }

func (r Reviewer) specialist() Specialist { return cmp.Or(Specialist(r.Bot), "reviewer") }
