package buildout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/suite"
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

	ModelChanges []string `json:"model_changes,omitempty" doc:"How the server's models differ from those of the build. The version must be built again."`

	Baseline int          `json:"baseline,omitzero" doc:"The number of the highest published version."`
	Diff     []Difference `json:"diff" doc:"From the baseline."`
	Findings []Finding    `json:"findings" doc:"Those that are open."`
	Resolved []Finding    `json:"resolved_findings"`
}

// Conditions are what a gate depends on outside its buildout.
type Conditions struct {
	// Models names the model of each tier, as the server is set up now.
	Models map[roster.Tier]string
	// SeparatePromoter keeps a version's authors from resolving its findings and from promoting it.
	SeparatePromoter bool
	// AttemptOf says how one of a build's runs stands.
	AttemptOf func(run string) (Attempt, error)
}

func (on Conditions) bars(person access.PersonID, v Version) bool {
	return on.SeparatePromoter && v.WrittenBy(person)
}

// WrittenBy reports whether a person wrote the version, or an unpublished one of which it is a copy.
func (v Version) WrittenBy(person access.PersonID) bool {
	return person != "" && slices.Contains(v.authors, person)
}

// baseline returns the highest published version, whose number is 0 if there is none.
func (b *Buildout) baseline() Version {
	v, _ := b.Version(b.published)
	return v
}

// Gate returns a version's release gate.
func (b *Buildout) Gate(by access.Principal, number int, on Conditions) (Gate, error) {
	if !by.Finds(b.audience) {
		return Gate{}, fault.NotFound("buildout")
	}
	v, err := b.Version(number)
	if err != nil {
		return Gate{}, err
	}
	// A log from before a rule may lack the rule's findings. They show here, and are recorded with the next change to any.
	v = b.draft().review(v.Number)
	baseline := b.baseline()
	g := Gate{Digest: v.Digest, Threshold: v.Bundle.Manifest.PassMark(), Results: v.Tally(), Baseline: baseline.Number, Diff: diff(baseline.Bundle, v.Bundle)}
	g.PassRate = passRate(g.Results.Passed, g.Results.Total)
	if g.ModelChanges, err = v.modelChanges(on); err != nil {
		return Gate{}, err
	}
	block := func(format string, args ...any) { g.Blockers = append(g.Blockers, fmt.Sprintf(format, args...)) }
	switch {
	case v.Discarded:
		block("It has been discarded.")
	case v.Stage != QA:
		block("It is in %s, and only a version in QA can be promoted.", v.Stage)
	case g.PassRate < g.Threshold:
		block("%d of %d cases pass, which is below the threshold of %v.", g.Results.Passed, g.Results.Total, g.Threshold)
	}
	if len(g.ModelChanges) > 0 {
		block("The model has changed since the build: %s. Build the version again.", strings.Join(g.ModelChanges, ", "))
	}
	g.review(v, baseline, block)
	for _, f := range v.findings {
		if v.Stage == Publishing && f.Resolved || v.settled(f, on) {
			g.Resolved = append(g.Resolved, f.Finding)
		} else {
			g.Findings = append(g.Findings, Finding{ID: f.ID, Kind: f.Kind, Text: f.Text})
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
	fates, passedBefore := suite.NewIndex(v.Bundle.Evals).Trace(baseline.Bundle.Evals), map[int]bool{}
	for _, r := range baseline.Results {
		passedBefore[fates[r.Case].Successor] = r.Pass
	}
	var blocking []string
	for _, r := range g.Results.Cases {
		if !r.Pass && r.Blocks {
			blocking = append(blocking, fmt.Sprintf("%.80q", caseName(v.Bundle.Evals[r.Case])))
		}
		if !r.Pass && passedBefore[r.Case] {
			g.Regressions = append(g.Regressions, r)
		}
	}
	if len(blocking) > 0 {
		block("Abuse or must-pass cases fail: %.1000s.", strings.Join(blocking, ", "))
	}
}

// Promote publishes a version whose gate is clear, and is still the one that was reviewed.
// If the workspace says so, nobody who wrote the version may promote it. A refusal is recorded.
func (b *Buildout) Promote(by access.Principal, number int, hash string, on Conditions) ([]event.Event, error) {
	v, err := b.buildable(by, number)
	if err != nil {
		return nil, err
	}
	var c fault.Check
	if c.Line("hash", hash); c.Err() != nil {
		return nil, c.Err()
	}
	g, err := b.Gate(by, number, on)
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
	case on.bars(by.Person, v):
		return refuse(fault.Conflict, "gate_blocked", "This workspace requires that a version is promoted by someone who did not write it.")
	}
	d := b.draft()
	d.emit(VersionPromoted{About: About{number}, Digest: v.Digest, Hash: hash})
	// The others may have a new baseline to answer to.
	for _, other := range b.versions {
		d.review(other.Number)
	}
	return d.events, nil
}

// A ModelUse is a model that a case was run or judged on, and the tier that it stood for.
type ModelUse struct {
	Tier  roster.Tier `json:"tier" enum:"cheap,mid,powerful"`
	Model string      `json:"model"`
}

// A ModelCall is a model that one step of a run called.
type ModelCall struct{ Step, Model string }

// withUses adds an attempt's models to those known. A rubric is no step of the body, and takes the default tier.
func (b Body) withUses(known []ModelUse, attempt Attempt) []ModelUse {
	for _, call := range attempt.Models {
		if use := (ModelUse{cmp.Or(b.Step(call.Step).Tier, roster.Mid), call.Model}); !slices.Contains(known, use) {
			known = append(known, use)
		}
	}
	return known
}

// modelChanges says in what a version in QA would run on other models than its results come from.
func (v Version) modelChanges(on Conditions) (changes []string, _ error) {
	if v.Stage != QA {
		return nil, nil
	}
	uses, err := v.modelUses(on.AttemptOf)
	for _, use := range uses {
		change := fmt.Sprintf("the %s tier was %s and is %s", use.Tier, use.Model, cmp.Or(on.Models[use.Tier], "not set"))
		if on.Models[use.Tier] != use.Model && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	return changes, err
}

func (v Version) modelUses(attemptOf func(run string) (Attempt, error)) (uses []ModelUse, _ error) {
	results := v.Tally().Cases
	for _, r := range results {
		uses = append(uses, r.Models...)
	}
	if len(uses) > 0 || !v.Bundle.needsModel() {
		return uses, nil
	}
	// The results in an older log do not name their models, but their runs do.
	for _, r := range results {
		for _, run := range r.Runs {
			attempt, err := attemptOf(run)
			if err != nil {
				return nil, err
			}
			uses = v.Bundle.Body.withUses(uses, attempt)
		}
	}
	return uses, nil
}
