package buildout

import (
	"cmp"
	"fmt"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/prose"
)

// Buildouts is the category of buildouts' streams, which hold all their versions.
var Buildouts = event.NewCategory("buildout", event.On(event.BoardTopic),
	event.Of(Created{}, "Made the buildout"),
	event.Of(VersionCreated{}, func(e VersionCreated) string { return fmt.Sprint("Started version ", e.Number) }),
	event.Of(VersionRevised{}, func(e VersionRevised) string { return fmt.Sprint("Revised version ", e.Number) }),
	event.Of(VersionDiscarded{}, func(e VersionDiscarded) string { return fmt.Sprint("Discarded version ", e.Number) }),
	event.Of(VersionHandedOver{}, func(e VersionHandedOver, name event.Namer) string {
		return fmt.Sprintf("Handed version %d to %s", e.Number, name(string(e.Owner)))
	}),

	event.Of(BuildStarted{}, func(e BuildStarted) string {
		return fmt.Sprintf("Began to build version %d, with %s", e.Number, prose.Count(len(e.Attempts), "case"))
	}),
	event.Of(CaseGraded{}, func(e CaseGraded) string {
		if e.Result.Pass {
			return "A case passed" + prose.Because(e.Result.Description)
		}
		return "A case failed" + prose.Because(cmp.Or(e.Result.Description, e.Result.Reason))
	}),
	event.Of(BuildFinished{}, func(e BuildFinished) string { return fmt.Sprintf("The build of version %d finished", e.Number) }),
	event.Of(BuildFailed{Reason: "No model is configured."}, func(e BuildFailed) string {
		return fmt.Sprintf("The build of version %d failed%s", e.Number, prose.Because(e.Reason))
	}),
	event.Of(BuildCancelled{}, func(e BuildCancelled) string { return fmt.Sprint("Cancelled the build of version ", e.Number) }),

	event.Of(FindingOpened{}, func(e FindingOpened) string { return "Opened a finding" + prose.Because(e.Finding.Text) }),
	event.Of(FindingResolved{Note: "A case now covers it."}, func(e FindingResolved) string { return "Resolved a finding" + prose.Because(e.Note) }),
	event.Of(VersionPromoted{}, func(e VersionPromoted) string { return fmt.Sprint("Promoted version ", e.Number) }),
	event.Of(PromotionRefused{Code: "gate_blocked", Reasons: []string{"A case that must pass has failed."}}, func(e PromotionRefused) string {
		return fmt.Sprintf("Version %d was refused promotion%s", e.Number, prose.Because(cmp.Or(cmp.Or(e.Reasons...), prose.Words(e.Code))))
	}),
	event.Of(ListingSet{Listed: true}, func(e ListingSet) string {
		if e.Listed {
			return fmt.Sprintf("Listed version %d in the marketplace", e.Number)
		}
		return fmt.Sprintf("Took version %d out of the marketplace", e.Number)
	}),
	event.Of(VersionDeprecated{}, func(e VersionDeprecated) string {
		return fmt.Sprintf("Deprecated version %d%s", e.Number, prose.Because(e.Reason))
	}),
).WithArchiving()

// About names the version that an event concerns.
type About struct {
	Number int `json:"number"`
}

// VersionNumber returns it.
func (a About) VersionNumber() int { return a.Number }

// Planning.
type (
	// Created opens a buildout. Its first version follows in the same append.
	Created struct {
		ID        ID                 `json:"buildout_id"`
		Workspace access.WorkspaceID `json:"workspace_id"`
	}
	// VersionCreated puts a new card in Planning.
	VersionCreated struct {
		About
		Owner access.PersonID `json:"owner_id"`
		// Continues is the unpublished version that this one is a copy of, whose authors are its authors too.
		Continues int    `json:"continues,omitzero"`
		Digest    Digest `json:"digest"`
		Bundle    Bundle `json:"bundle"`
	}
	// VersionRevised replaces the bundle of a version that is still in Planning.
	VersionRevised struct {
		About
		Author access.PersonID `json:"author_id,omitempty"`
		Digest Digest          `json:"digest"`
		Bundle Bundle          `json:"bundle"`
	}
)

func (Created) EventType() string        { return "buildout.created" }
func (VersionCreated) EventType() string { return "version.created" }
func (VersionRevised) EventType() string { return "version.revised" }

// Audience implements access.Founding.
func (e Created) Audience() access.Audience {
	return access.Audience{Resource: string(e.ID), Reach: access.ReachWorkspace, Workspace: e.Workspace}
}

// Building.
type (
	// BuildStarted freezes a version, and queues a run for each attempt at each of its cases.
	BuildStarted struct {
		About
		Buildout ID              `json:"buildout_id"`
		Build    int             `json:"build"` // counts the buildout's builds
		Digest   Digest          `json:"digest"`
		Person   access.PersonID `json:"person_id"`
		Attempts []int           `json:"attempts"` // by case
	}
	// CaseGraded is the verdict on one case, once all its attempts are over.
	CaseGraded struct {
		About
		Digest Digest `json:"digest"`
		Result Result `json:"result"`
	}
	// BuildFinished moves a version to QA, however its cases went.
	BuildFinished struct{ About }
	// BuildFailed sends a version back to Planning, because its suite could not be run.
	BuildFailed struct {
		About
		Reason string `json:"reason"`
	}
	// BuildCancelled sends a version back to Planning, because a person said so.
	BuildCancelled struct{ About }
)

func (BuildStarted) EventType() string   { return "build.started" }
func (CaseGraded) EventType() string     { return "case.graded" }
func (BuildFinished) EventType() string  { return "build.finished" }
func (BuildFailed) EventType() string    { return "build.failed" }
func (BuildCancelled) EventType() string { return "build.cancelled" }

// Review and release.
type (
	// FindingOpened blocks a version's promotion until someone resolves it.
	FindingOpened struct {
		About
		Finding Finding `json:"finding"`
	}
	// FindingResolved says that a person has looked into a finding.
	FindingResolved struct {
		About
		ID     string          `json:"finding_id"`
		Note   string          `json:"note,omitempty"`
		Person access.PersonID `json:"person_id,omitempty"`
	}
	// VersionPromoted publishes a version through the gate with the given hash.
	VersionPromoted struct {
		About
		Digest Digest `json:"digest"`
		Hash   string `json:"hash"`
	}
	// PromotionRefused records an attempt that the gate stopped.
	PromotionRefused struct {
		About
		Code    string   `json:"code"`
		Reasons []string `json:"reasons"`
	}
	// ListingSet offers a published version to the deployment's other workspaces, or stops doing so.
	ListingSet struct {
		About
		Listed bool `json:"listed"`
	}
	// VersionDeprecated ends new installs of a version. Coworkers that are pinned to it go on.
	VersionDeprecated struct {
		About
		Reason string `json:"reason,omitempty"`
	}
)

func (FindingOpened) EventType() string     { return "finding.opened" }
func (FindingResolved) EventType() string   { return "finding.resolved" }
func (VersionPromoted) EventType() string   { return "version.promoted" }
func (PromotionRefused) EventType() string  { return "promotion.refused" }
func (ListingSet) EventType() string        { return "version.listing_set" }
func (VersionDeprecated) EventType() string { return "version.deprecated" }
