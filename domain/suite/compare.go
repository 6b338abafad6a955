package suite

import (
	"slices"

	"docket/domain/tool"
)

// A Fate is what has become of a case in a later suite.
type Fate struct {
	// Successor is the place of the case that took over from it, or -1.
	Successor int
	// Weakening says why that could pass where the case would fail. It completes a sentence that begins with the case.
	Weakening string
}

// An Index is a suite in which earlier cases can be traced.
type Index struct{ cases []terms }

// NewIndex indexes a suite.
func NewIndex(cases []Case) Index {
	var x Index
	for _, c := range cases {
		x.cases = append(x.cases, termsOf(c))
	}
	return x
}

// Trace returns the fate of each earlier case. One that is only renamed, moved or made stricter is not weakened.
func (x Index) Trace(earlier []Case) []Fate {
	before, taken := NewIndex(earlier).cases, make([]bool, len(x.cases))
	fates := slices.Repeat([]Fate{{Successor: -1, Weakening: "is gone"}}, len(before))
	for _, succeeds := range []func(was, is *terms) bool{
		func(was, is *terms) bool { return was.Description == is.Description && was.weakenedIn(is) == "" },
		func(was, is *terms) bool { return was.weakenedIn(is) == "" },
		func(was, is *terms) bool { return was.Description == is.Description && was.vars == is.vars },
		func(was, is *terms) bool { return was.Description == is.Description && was.Description != "" },
		func(was, is *terms) bool { return was.vars == is.vars },
	} {
		for i := range before {
			for j := 0; fates[i].Successor < 0 && j < len(x.cases); j++ {
				if !taken[j] && succeeds(&before[i], &x.cases[j]) {
					taken[j], fates[i] = true, Fate{Successor: j, Weakening: before[i].weakenedIn(&x.cases[j])}
				}
			}
		}
	}
	return fates
}

// terms are a case with digests of its parts.
type terms struct {
	Case
	vars, supplies string
	assertions     []string // sorted
}

func termsOf(c Case) terms {
	t := terms{Case: c, vars: tool.Digest(c.Input()), supplies: tool.Digest(Metadata{ToolResults: c.Metadata.ToolResults, Answers: c.Metadata.Answers})}
	for _, a := range c.Assert {
		t.assertions = append(t.assertions, tool.Digest(a))
	}
	slices.Sort(t.assertions)
	return t
}

// weakenedIn takes any change for a weakening, unless it can only make the case harder to pass.
func (t *terms) weakenedIn(later *terms) string {
	lost := func(assertion string) bool {
		_, kept := slices.BinarySearch(later.assertions, assertion)
		return !kept
	}
	switch {
	case t.vars != later.vars:
		return "has other vars"
	case t.supplies != later.supplies:
		return "is given other tool results or answers"
	case slices.ContainsFunc(t.assertions, lost):
		return "has an assertion removed or changed"
	case t.Threshold == nil && later.Threshold != nil:
		return "passes on a score where every assertion had to pass"
	case t.Threshold != nil && valueOr(later.Threshold, 0) < *t.Threshold:
		return "has its threshold lowered or removed"
	case t.Threshold != nil && !slices.Equal(later.assertions, t.assertions):
		return "has its score shared among other assertions"
	case t.Blocks() && !later.Blocks():
		return "has ceased to block a release"
	case later.Attempts() < t.Attempts():
		return "is repeated less often"
	}
	return ""
}
