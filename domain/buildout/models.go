package buildout

import (
	"cmp"
	"fmt"
	"slices"

	"docket/domain/roster"
)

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
