package buildout

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/suite"
)

const (
	// MinCases is a happy path, an edge and an abuse.
	MinCases = 3
	// threads is how many of a build's cases run at once. The runs of one thread take their turns in order.
	threads = 4
	// maxGradedAtOnce keeps one decision's events within an append.
	maxGradedAtOnce = 50
	maxReason       = 1000
)

// A Result is the verdict on one case. It passes only if every attempt at it did.
type Result struct {
	Case        int        `json:"case" doc:"Its index in the suite."`
	Description string     `json:"description"`
	Kind        suite.Kind `json:"kind,omitempty"`
	Blocks      bool       `json:"blocks" doc:"Its failure alone blocks promotion."`
	Pass        bool       `json:"pass"`
	Score       float64    `json:"score" doc:"The lowest of its attempts'."`
	Reason      string     `json:"reason,omitempty"`
	Runs        []string   `json:"run_ids"`
	Models      []ModelUse `json:"models,omitempty" doc:"Those that its runs called, the grader included."`
}

// RunOf returns the id of the run of one attempt at one case.
func (e BuildStarted) RunOf(index, attempt int) string {
	return fmt.Sprintf("%s-b%d-%d_%d-%d", e.Buildout, e.Build, index%threads, index, attempt+1)
}

// Means is what a build has to run with.
type Means struct {
	Conditions
	// Readable holds the sources' documents that were found in the buildout's workspace.
	Readable map[folio.DocumentID]bool
}

// Build runs a version's suite. One that cannot run goes straight back to Planning, and says why.
// A version in QA is built again only if its models have changed, so that nobody can try until a case happens to pass.
func (b *Buildout) Build(by access.Principal, number int, means Means) ([]event.Event, error) {
	v, err := b.buildable(by, number, Planning, QA)
	if err != nil {
		return nil, err
	}
	if changes, err := v.modelChanges(means.Conditions); err != nil {
		return nil, err
	} else if v.Stage == QA && len(changes) == 0 {
		return nil, errFrozen(number)
	}
	if len(v.Bundle.Evals) < MinCases {
		return nil, fault.InField("evals", "has %d cases, and a build needs %d: a happy path, an edge case and an abuse case", len(v.Bundle.Evals), MinCases)
	}
	started := BuildStarted{About: About{number}, Buildout: ID(b.audience.Resource), Build: b.builds + 1, Digest: v.Digest, Person: by.Person}
	if reason := v.Bundle.obstacle(means); reason != "" {
		return []event.Event{started, BuildFailed{About: started.About, Reason: reason}}, nil
	}
	for _, c := range v.Bundle.Evals {
		started.Attempts = append(started.Attempts, c.Attempts())
	}
	return []event.Event{started}, nil
}

func (b Bundle) obstacle(means Means) string {
	if unsupported := suite.Unsupported(b.Evals); len(unsupported) > 0 {
		return fmt.Sprintf("The suite uses what Docket cannot run: %.1000s. Replace or remove it.", strings.Join(unsupported, ", "))
	}
	if len(means.Models) == 0 && b.needsModel() {
		return "It needs a model, and no model is set. An admin can add one, with docket model set or in the console."
	}
	for _, source := range b.Manifest.Sources {
		if !means.Readable[source.Document] {
			return fmt.Sprintf("The source %s names %s, which is not a document of this workspace.", source.Name, source.Document)
		}
	}
	return ""
}

// Cancelled is the failure of a version whose build was cancelled.
const Cancelled = "The build was cancelled."

// CancelBuild sends a version that is being built back to Planning. It is for any builder.
func (b *Buildout) CancelBuild(by access.Principal, number int) ([]event.Event, error) {
	if v, err := b.buildable(by, number); err != nil || v.Failure == Cancelled {
		return nil, err
	}
	if _, err := b.buildable(by, number, Building); err != nil {
		return nil, err
	}
	return []event.Event{BuildCancelled{About{number}}}, nil
}

// GiveUp ends a build that Docket itself cannot move along.
func (b *Buildout) GiveUp(number int, cause string) ([]event.Event, error) {
	if v, err := b.Version(number); err != nil || v.Stage != Building {
		return nil, err
	}
	return []event.Event{BuildFailed{About: About{number}, Reason: clip("Docket could not grade the cases, and gave up: " + cause)}}, nil
}

// UngradedRuns returns the runs that a build under way is still waiting for.
func (v Version) UngradedRuns() (runs []string) {
	graded := v.graded()
	for i, attempts := range v.Build.Attempts {
		for n := 0; n < attempts && v.Stage == Building && !graded[i]; n++ {
			runs = append(runs, v.Build.RunOf(i, n))
		}
	}
	return runs
}

func (v Version) graded() map[int]bool {
	graded := map[int]bool{}
	for _, r := range v.Results {
		graded[r.Case] = true
	}
	return graded
}

// An Attempt is how one run of a case stands.
type Attempt struct {
	Over     bool
	Observed suite.Observed
	Models   []ModelCall
	// Failure says why the run gave no output. If Obstacle is set, the fault is not the version's, and nothing else would run either.
	Failure  string
	Obstacle bool
}

// Grade records the cases whose runs are over, and ends the build with the last. A result that is recorded
// is never sought again, so a build that was interrupted goes on from where it was.
func (b *Buildout) Grade(number int, attemptOf func(run string) (Attempt, error)) ([]event.Event, error) {
	v, err := b.Version(number)
	if err != nil || v.Stage != Building {
		return nil, err
	}
	d, graded := b.draft(), v.graded()
	var busy [threads]bool
	for i, c := range v.Bundle.Evals {
		if graded[i] || busy[i%threads] || len(d.events) == maxGradedAtOnce {
			continue
		}
		var attempts []Attempt
		for n := 0; n < v.Build.Attempts[i] && !busy[i%threads]; n++ {
			attempt, err := attemptOf(v.Build.RunOf(i, n))
			if err != nil {
				return nil, err
			}
			if attempt.Obstacle {
				return []event.Event{BuildFailed{About: About{number}, Reason: attempt.Failure}}, nil
			}
			busy[i%threads], attempts = !attempt.Over, append(attempts, attempt)
		}
		if busy[i%threads] {
			continue
		}
		result := Result{Case: i, Description: clip(c.Description), Kind: c.Metadata.Kind, Blocks: c.Blocks(), Pass: true, Score: 1}
		for n, attempt := range attempts {
			result.add(v.Build.RunOf(i, n), c, attempt)
			result.Models = v.Bundle.Body.withUses(result.Models, attempt)
		}
		d.emit(CaseGraded{About: About{number}, Digest: v.Digest, Result: result})
	}
	if len(graded)+len(d.events) == len(v.Bundle.Evals) {
		d.emit(BuildFinished{About{number}})
		d.review(number)
	}
	return d.events, nil
}

func (r *Result) add(run string, c suite.Case, attempt Attempt) {
	verdict := suite.Verdict{Reason: attempt.Failure}
	if attempt.Failure == "" {
		verdict = c.Grade(attempt.Observed)
	}
	if r.Pass && !verdict.Pass {
		r.Pass, r.Reason = false, clip(verdict.Reason)
	}
	r.Score, r.Runs = min(r.Score, verdict.Score), append(r.Runs, run)
}

// clip shortens text for a result, and keeps it storable.
func clip(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text[:min(len(text), maxReason)], ""), "\x00", "")
}

// A Tally is the results of a version's latest build.
type Tally struct {
	Passed int      `json:"passed"`
	Total  int      `json:"total"`
	Cases  []Result `json:"cases" doc:"Those graded so far, in the suite's order."`
}

func passRate(passed, total int) float64 { return float64(passed) / float64(max(total, 1)) }

// NewTally counts the results of a build of total cases.
func NewTally(results []Result, total int) Tally {
	t := Tally{Total: total, Cases: slices.SortedFunc(slices.Values(results), func(a, b Result) int { return a.Case - b.Case })}
	for _, r := range results {
		if r.Pass {
			t.Passed++
		}
	}
	return t
}

// Tally counts the version's results. One in Planning has none.
func (v Version) Tally() Tally {
	if v.Stage == Planning {
		return Tally{}
	}
	return NewTally(v.Results, len(v.Build.Attempts))
}
