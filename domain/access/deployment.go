package access

import (
	"slices"

	"docket/domain/event"
	"docket/domain/prose"
)

// Deployments is the category of the one stream that is about the deployment itself.
var Deployments = event.NewCategory("deployment", event.On(event.SettingsTopic),
	event.Of(DeploymentFounded{TokenHash: HashToken("example")}, "Founded the deployment"),
	event.Of(PackageListed{Bots: []string{"general-assistant"}, Skills: []string{"clause-review"}}, func(e PackageListed) string {
		return "Listed the package's " + prose.Count(len(e.Bots), "coworker") + " and " + prose.Count(len(e.Skills), "skill")
	}),
	event.Of(WorkPaused{}, func(e WorkPaused, name event.Namer) string { return "Paused " + runsOf(e.Bot, name) }),
	event.Of(WorkResumed{}, func(e WorkResumed, name event.Namer) string { return "Resumed " + runsOf(e.Bot, name) }),
)

type (
	// DeploymentFounded is a log's first event. Of nodes that start together, one appends it,
	// and all then create the same things.
	DeploymentFounded struct {
		Admin     PersonID    `json:"admin_id"`
		Workspace WorkspaceID `json:"workspace_id"`
		Project   ProjectID   `json:"project_id"`
		TokenHash TokenHash   `json:"token_hash"`
	}
	// PackageListed records what the deployment's package holds, so that what leaves it can be retired.
	PackageListed struct {
		Bots   []string `json:"bots"`
		Skills []string `json:"skills"`
	}
)

func (DeploymentFounded) EventType() string { return "deployment.founded" }
func (PackageListed) EventType() string     { return "package.listed" }

// A Deployment is one installation of Docket.
type Deployment struct {
	Founding DeploymentFounded
	Package  PackageListed

	paused    map[string]bool // by coworker, and "" for all
	resumedAt int64           // the version at which all were last resumed
}

// Evolve implements event.State.
func (d *Deployment) Evolve(e event.Event, version int64) {
	switch e := e.(type) {
	case DeploymentFounded:
		d.Founding, d.paused = e, map[string]bool{}
	case WorkPaused:
		d.paused[e.Bot] = true
	case WorkResumed:
		if delete(d.paused, e.Bot); e.Bot == "" {
			d.resumedAt = version
		}
	case PackageListed:
		d.Package = e
	}
}

// Founded reports whether the deployment has had its first start.
func (d *Deployment) Founded() bool { return d.Founding.Admin != "" }

// List records the package's contents, if they have changed.
func (d *Deployment) List(listed PackageListed) []event.Event {
	if slices.Equal(listed.Bots, d.Package.Bots) && slices.Equal(listed.Skills, d.Package.Skills) {
		return nil
	}
	return []event.Event{listed}
}
