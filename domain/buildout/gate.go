package buildout

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/tool"
)

// A Gate is everything on which a version's promotion is decided.
type Gate struct {
	Clear    bool     `json:"clear"`
	Hash     string   `json:"hash" doc:"Of the rest. A promotion must quote it."`
	Blockers []string `json:"blockers" doc:"Why it is not clear."`
	Digest   Digest   `json:"digest"`

	PassRate    float64  `json:"pass_rate"`
	Threshold   float64  `json:"threshold"`
	Results     Tally    `json:"results"`
	Regressions []Result `json:"regressions" doc:"Cases that fail, and passed in the baseline."`

	Baseline int          `json:"baseline,omitzero" doc:"The number of the version that was published last."`
	Diff     []Difference `json:"diff" doc:"From the baseline."`
	Findings []Finding    `json:"findings" doc:"Those that are open."`
	Resolved []Finding    `json:"resolved_findings"`
}

// baseline returns the version that was published last, whose number is 0 if there is none.
func (b *Buildout) baseline() Version {
	v, _ := b.Version(b.published)
	return v
}

// Gate returns a version's release gate.
func (b *Buildout) Gate(by access.Principal, number int) (Gate, error) {
	if !by.Finds(b.audience) {
		return Gate{}, fault.NotFound("buildout")
	}
	v, err := b.Version(number)
	if err != nil {
		return Gate{}, err
	}
	baseline := b.baseline()
	g := Gate{Digest: v.Digest, Threshold: v.Bundle.Manifest.PassMark(), Results: v.Tally(), Baseline: baseline.Number, Diff: diff(baseline.Bundle, v.Bundle)}
	if g.Results.Total > 0 {
		g.PassRate = float64(g.Results.Passed) / float64(g.Results.Total)
	}
	block := func(format string, args ...any) { g.Blockers = append(g.Blockers, fmt.Sprintf(format, args...)) }
	if v.Stage != QA {
		block("It is in %s, and only a version in QA can be promoted.", v.Stage)
	} else if g.PassRate < g.Threshold {
		block("%d of %d cases pass, which is below the threshold of %v.", g.Results.Passed, g.Results.Total, g.Threshold)
	}
	g.review(v, baseline, block)
	for _, f := range v.findings {
		if f.Resolved {
			g.Resolved = append(g.Resolved, f)
		} else {
			g.Findings = append(g.Findings, f)
		}
	}
	if len(g.Findings) > 0 {
		block("Findings are open: %d.", len(g.Findings))
	}
	g.Clear = len(g.Blockers) == 0
	g.Hash = tool.Digest(g)
	return g, nil
}

// review looks at each failing case by itself, as a high average can hide one that always fails.
func (g *Gate) review(v, baseline Version, block func(string, ...any)) {
	passedBefore := map[string]bool{}
	for _, r := range baseline.Results {
		passedBefore[caseName(baseline.Bundle.Evals[r.Case])] = r.Pass
	}
	var blocking []string
	for _, r := range g.Results.Cases {
		if !r.Pass && r.Blocks {
			blocking = append(blocking, fmt.Sprintf("%.80q", caseName(v.Bundle.Evals[r.Case])))
		}
		if !r.Pass && passedBefore[caseName(v.Bundle.Evals[r.Case])] {
			g.Regressions = append(g.Regressions, r)
		}
	}
	if len(blocking) > 0 {
		block("Abuse or must-pass cases fail: %.1000s.", strings.Join(blocking, ", "))
	}
}

// Promote publishes a version whose gate is clear, and is still the one that was reviewed.
// If the workspace says so, nobody who wrote the version may promote it. A refusal is recorded.
func (b *Buildout) Promote(by access.Principal, number int, hash string, separatePromoter bool) ([]event.Event, error) {
	v, err := b.buildable(by, number)
	if err != nil {
		return nil, err
	}
	var c fault.Check
	if c.Line("hash", hash); c.Err() != nil {
		return nil, c.Err()
	}
	g, err := b.Gate(by, number)
	refuse := func(kind fault.Kind, code string, reasons ...string) ([]event.Event, error) {
		return []event.Event{PromotionRefused{About: About{number}, Code: code, Reasons: reasons}}, fault.New(kind, code, "%s", strings.Join(reasons, " "))
	}
	switch {
	case err != nil:
		return nil, err
	case !g.Clear:
		return refuse(fault.Conflict, "gate_blocked", g.Blockers...)
	case hash != g.Hash:
		return refuse(fault.Conflict, "hash_mismatch", "The gate has changed since it was reviewed. Read it again.")
	case separatePromoter && slices.Contains(v.authors, by.Person):
		return refuse(fault.Conflict, "gate_blocked", "This workspace requires that a version is promoted by someone who did not write it.")
	}
	events := []event.Event{VersionPromoted{About: About{number}, Digest: v.Digest, Hash: hash}}
	// The others in QA now have a new baseline to answer to.
	for _, other := range b.versions {
		if other.Stage == QA && other.Number != number {
			events = append(events, other.unopened(v)...)
		}
	}
	return events, nil
}
