package lane

import (
	"fmt"
	"slices"

	"docket/domain/fault"
)

// A Routing is where some lanes will run, and what they give up there.
type Routing struct {
	// Lanes have their defaults, and the permissions that they will get.
	Lanes []Task
	// Routes are all of the job's, with its own host first.
	Routes []Route
	// Drops are those that the job did not have already.
	Drops []Degraded

	repository Repository
}

// RoutePlan checks the lanes that are proposed for a job, and routes them on the host that it began with.
// The field is needed only for the coworkers and the other reviewers that they name.
func (e Submitted) RoutePlan(lanes []Task, f Field) (Routing, error) {
	if len(lanes) == 0 {
		return Routing{}, fault.InField("lanes", "is empty; a plan has from 1 to %d", MaxLanes)
	}
	plan, err := Spec{Objective: e.Objective, Lanes: lanes}.Complete()
	if err != nil {
		return Routing{}, err
	}
	r := Routing{Routes: slices.Clone(e.Routes)}
	if e.Repository != "" {
		r.repository = e.Routes[0].Manifest.clone(e.Repository)
	}
	f.Hosts = append([]Candidate{e.Routes[0].candidate()}, f.Hosts...)
	return r, r.add(plan.Lanes, f)
}

func (r Route) candidate() Candidate { return Candidate{ID: r.Host, Manifest: r.Manifest} }

// join gives a host a part in the job, and returns its route.
func (r *Routing) join(c Candidate) *Route {
	if i := slices.IndexFunc(r.Routes, func(route Route) bool { return route.Host == c.ID }); i >= 0 {
		return &r.Routes[i]
	}
	m := c.Manifest
	route := Route{Host: c.ID, Substrate: m.Rung(), Width: m.width(), Manifest: m}
	r.Drops = append(r.Drops, m.drops(c.ID)...)
	switch clones := r.repository.Among(m.Repositories); {
	case r.repository.Name == "" && r.Routes == nil && m.SharesFolder():
		r.Drops = append(r.Drops, Degraded{Host: c.ID, What: "isolation", From: "worktree", To: "shared_folder",
			Reason: "The host's work folder is not a git repository, or the host is too old to make worktrees.",
			Effect: "Lanes that write run one at a time, in that folder, and the job has no branch."})
	case r.repository.Name == "" || c.ID == RuntimeID:
	case len(clones) > 0:
		route.Repository = clones[0].Name
	default:
		r.Drops = append(r.Drops, Degraded{Host: c.ID, What: "repository", From: "worktree", To: "packet",
			Reason: fmt.Sprintf("The host has no clone of %s.", r.repository.Name), Effect: "It reviews the receipt and the diff, without the files around them."})
	}
	r.Routes = append(r.Routes, route)
	return &r.Routes[len(r.Routes)-1]
}

// add routes complete lanes, and their reviews.
func (r *Routing) add(lanes []Task, f Field) error {
	for i, t := range lanes {
		at, host := fmt.Sprintf("lanes[%d]", i), r.Routes[0].candidate()
		if host.ID != RuntimeID && f.isCoworker(t.Specialist) {
			host = f.Runtime
			r.delegate(t, host)
		}
		if why := f.objection(host, t); why != "" {
			return fault.InField(at, "cannot be run: host %s %s", host.ID, why)
		}
		if permitted, _ := f.permit(host, t.Specialist, t.Permission); permitted != t.Permission {
			r.Drops = append(r.Drops, narrowing(t, host, permitted))
			t.Permission = permitted
		}
		if r.Lanes = append(r.Lanes, t); t.Review == nil {
			continue
		}
		if reviewer, err := f.reviewer(*t.Review, at+".review"); err != nil {
			return err
		} else if reviewer.ID != "" {
			r.join(reviewer)
		}
	}
	return nil
}

// delegate sends a coworker's lane to the runtime, as no host's agent can be that coworker.
func (r *Routing) delegate(t Task, runtime Candidate) {
	if route := r.join(runtime); !slices.Contains(route.Coworkers, t.Specialist) {
		route.Coworkers = append(slices.Clip(route.Coworkers), t.Specialist)
	}
	r.Drops = append(r.Drops, Degraded{Task: t.ID, Host: RuntimeID, What: "files", From: "host", To: "none",
		Reason: "A coworker runs on Docket's own runtime, and not on the job's host.", Effect: "It can neither read nor change the job's files. Its receipt is all of its work."})
}

func narrowing(t Task, host Candidate, to Permission) Degraded {
	reason := fmt.Sprintf("The host does not offer %s.", t.Permission)
	if t.Permission == Allow && host.Manifest.Sandbox == Unconfined {
		reason = "The host has no sandbox to confine an agent under allow."
	}
	return Degraded{Task: t.ID, Host: host.ID, What: "permission", From: string(t.Permission), To: string(to), Reason: reason,
		Effect: map[Permission]string{Deny: "The lane may only read.", Ask: "A person decides each change."}[to]}
}
