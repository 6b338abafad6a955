package access

import (
	"maps"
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
	event.Of(AdminRemovalCleared{}, func(e AdminRemovalCleared, name event.Namer) string {
		return "Found that an admin would remain without " + name(string(e.Person))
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

	paused    map[string]bool    // by coworker, and "" for all
	resumedAt int64              // the version at which all were last resumed
	removals  map[PersonID]int64 // the version of each person's stream at which their removal as an admin was last cleared
}

// Evolve implements event.State.
func (d *Deployment) Evolve(e event.Event, version int64) {
	switch e := e.(type) {
	case DeploymentFounded:
		d.Founding, d.paused, d.removals = e, map[string]bool{}, map[PersonID]int64{}
	case AdminRemovalCleared:
		d.removals[e.Person] = e.Version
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

type (
	// WorkPaused stops one coworker's runs at their next step or, with no id, everyone's.
	WorkPaused struct {
		Bot string `json:"bot_id,omitempty"`
	}
	// WorkResumed lets paused runs go on.
	WorkResumed struct {
		Bot string `json:"bot_id,omitempty"`
	}
)

func (WorkPaused) EventType() string  { return "work.paused" }
func (WorkResumed) EventType() string { return "work.resumed" }

func runsOf(bot string, name event.Namer) string {
	if bot == "" {
		return "all runs"
	}
	return "the runs of " + name(bot)
}

// Pauses says whose runs are held.
type Pauses struct {
	All      bool     `json:"all"`
	Restored bool     `json:"restored" doc:"Everything is paused because the log was restored or storage was lost, and no admin has resumed it since."`
	Bots     []string `json:"bots"`
}

// Hold reports whether a coworker's runs must wait.
func (p Pauses) Hold(bot string) bool { return p.All || slices.Contains(p.Bots, bot) }

// Pauses returns whose runs are held, in a log that was restored when this stream had the given version, or never if 0.
// A restored log may lack the end of what its runs did, so nothing goes on until a person says so.
func (d *Deployment) Pauses(restoredAt int64) Pauses {
	restored := restoredAt > 0 && d.resumedAt <= restoredAt
	bots := slices.DeleteFunc(slices.Sorted(maps.Keys(d.paused)), func(bot string) bool { return bot == "" })
	return Pauses{All: restored || d.paused[""], Restored: restored, Bots: bots}
}

// Pause holds a coworker's runs, or with no id everyone's, or lets them go on. It is for admins.
func (d *Deployment) Pause(by Principal, bot string, pause bool, restoredAt int64) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	switch {
	case pause && !d.paused[bot]:
		return []event.Event{WorkPaused{bot}}, nil
	case !pause && (d.paused[bot] || bot == "" && d.Pauses(restoredAt).All):
		return []event.Event{WorkResumed{bot}}, nil
	}
	return nil, nil
}
