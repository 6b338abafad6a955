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
}

// RunOf returns the id of the run of one attempt at one case.
func (e BuildStarted) RunOf(index, attempt int) string {
	return fmt.Sprintf("%s-b%d-%d_%d-%d", e.Buildout, e.Build, index%threads, index, attempt+1)
}

// Means is what a build has to run with.
type Means struct {
	HasModel bool
	// Readable holds the sources' documents that were found in the buildout's workspace.
	Readable map[folio.DocumentID]bool
}

// Build runs a version's suite. One that cannot run goes straight back to Planning, and says why.
func (b *Buildout) Build(by access.Principal, number int, means Means) ([]event.Event, error) {
	v, err := b.buildable(by, number, Planning)
	if err != nil {
		return nil, err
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
	if !means.HasModel && (b.Body.NeedsModel() || slices.ContainsFunc(b.Evals, func(c suite.Case) bool { return len(c.Rubrics()) > 0 })) {
		return "It needs a model, and no model is set. Start the server with DOCKET_MODEL_URL and DOCKET_MODEL."
	}
	for _, source := range b.Manifest.Sources {
		if !means.Readable[source.Document] {
			return fmt.Sprintf("The source %s names %s, which is not a document of this workspace.", source.Name, source.Document)
		}
	}
	return ""
}

// An Attempt is how one run of a case stands.
type Attempt struct {
	Over     bool
	Observed suite.Observed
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
	graded := map[int]bool{}
	for _, r := range v.Results {
		graded[r.Case] = true
	}
	var (
		events []event.Event
		busy   [threads]bool
	)
	for i, c := range v.Bundle.Evals {
		if graded[i] || busy[i%threads] || len(events) == maxGradedAtOnce {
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
		}
		events = append(events, CaseGraded{About: About{number}, Digest: v.Digest, Result: result})
	}
	if len(graded)+len(events) == len(v.Bundle.Evals) {
		events = append(append(events, BuildFinished{About{number}}), v.unopened(b.baseline())...)
	}
	return events, nil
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
