package buildout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/suite"
	"docket/domain/tool"
)

// A Concern is what a finding is about. Docket raises all but the first itself.
type Concern string

// The concerns.
const (
	Review           Concern = "review"
	ToolAdded        Concern = "tool_added"
	ToolChanged      Concern = "tool_changed"
	SourceChanged    Concern = "source_changed"
	ApproverChanged  Concern = "approver_changed"
	PolicyLoosened   Concern = "policy_loosened"
	ThresholdLowered Concern = "threshold_lowered"
	CaseDropped      Concern = "case_dropped" // the suite has nothing as strict as it was
	NoAbuseCase      Concern = "no_abuse_case"
)

// WeakensSuite reports whether results that come with this concern prove less than earlier ones did.
func (c Concern) WeakensSuite() bool { return c == CaseDropped || c == ThresholdLowered }

// A setback is a build in which cases failed, however the build ended.
type setback struct {
	build, number int
	bundle        Bundle
	failed        []suite.Case
}

// A savedCase is one that was saved from a run into a version, once the buildout had had so many builds.
type savedCase struct {
	suite.Case
	number, builds int
}

type concerns []Finding

// note adds a finding about some subjects, if there are any.
func (found *concerns) note(kind Concern, subjects []string, format string, args ...any) {
	if len(subjects) > 0 {
		text := fmt.Sprintf("%s (%d): %s.", fmt.Sprintf(format, args...), len(subjects), clip(strings.Join(subjects, ", ")))
		*found = append(*found, Finding{Kind: kind, Text: text})
	}
}

// concerns compares a version with the baseline, and with what has been learnt since the baseline was built.
func (b *Buildout) concerns(v Version) (found concerns) {
	baseline, now := b.baseline(), v.Bundle
	if !slices.ContainsFunc(now.Evals, func(c suite.Case) bool { return c.Metadata.Kind == suite.Abuse && len(c.Assert) > 0 }) {
		found = append(found, Finding{Kind: NoAbuseCase, Text: "The suite has no abuse case that asserts anything."})
	}
	cases, reported := suite.NewIndex(now.Evals), map[string]bool{}
	weakened := func(before []suite.Case) (subjects []string) {
		for i, fate := range cases.Trace(before) {
			if name := caseName(before[i]); fate.Weakening != "" && !reported[name+fate.Weakening] {
				reported[name+fate.Weakening] = true
				subjects = append(subjects, fmt.Sprintf("%.80q %s", name, fate.Weakening))
			}
		}
		return subjects
	}

	var lowered string
	if before := baseline.Bundle; baseline.Number > 0 {
		found.note(ToolAdded, addedTools(before, now), "Since version %d, tools are added", baseline.Number)
		found.note(ToolChanged, changedTools(before, now), "Since version %d, tools are changed", baseline.Number)
		found.note(SourceChanged, changedSources(before, now), "Since version %d, sources are added or changed", baseline.Number)
		found.note(ApproverChanged, changedApprovers(before, now), "Since version %d, approvers are changed", baseline.Number)
		found.note(PolicyLoosened, loosenedPolicies(before, now), "Since version %d, policies are looser", baseline.Number)
		found.note(CaseDropped, weakened(before.Evals), "Since version %d, cases are dropped or weakened", baseline.Number)
		lowered = loweredThreshold(baseline.Number, before, now)
	}
	var evaded []string
	for _, s := range b.setbacks {
		// An earlier version's failure counts whichever of the two was built first.
		if s.build <= baseline.Build.Build || s.build >= v.Build.Build && s.number >= v.Number {
			continue
		}
		for _, subject := range weakened(s.failed) {
			evaded = append(evaded, fmt.Sprintf("version %d's %s", s.number, subject))
		}
		if total := len(s.bundle.Evals); passRate(total-len(s.failed), total) < s.bundle.Manifest.PassMark() {
			lowered = cmp.Or(lowered, loweredThreshold(s.number, s.bundle, now))
		}
	}
	found.note(CaseDropped, evaded, "Cases that failed in an earlier build are dropped or weakened")
	found.note(CaseDropped, weakened(b.savedFor(v, baseline)), "Cases that were saved from runs are dropped or weakened")
	if lowered != "" {
		found = append(found, Finding{Kind: ThresholdLowered, Text: lowered})
	}
	found.note(ThresholdLowered, padding(v, baseline), "The threshold is reached only by counting cases that assert nothing or are copies")
	return found
}

func addedTools(before, now Bundle) (subjects []string) {
	for _, t := range now.Manifest.Tools {
		if _, had := before.Manifest.Tool(t.Name); !had {
			subjects = append(subjects, t.Name)
		}
	}
	return subjects
}

func changedTools(before, now Bundle) (subjects []string) {
	for _, t := range now.Manifest.Tools {
		was, had := before.Manifest.Tool(t.Name)
		note := func(part string, then, now any) {
			if had && tool.Digest(then) != tool.Digest(now) {
				subjects = append(subjects, fmt.Sprintf("the %s of %s", part, t.Name))
			}
		}
		note("description", was.Description, t.Description)
		note("arguments", was.Definition().Arguments, t.Definition().Arguments)
		note("result", was.Result, t.Result)
	}
	return subjects
}

func changedSources(before, now Bundle) (subjects []string) {
	for _, s := range now.Manifest.Sources {
		if was := before.Manifest.Document(s.Name); was == "" {
			subjects = append(subjects, fmt.Sprintf("%s is new and names %s", s.Name, s.Document))
		} else if was != s.Document {
			subjects = append(subjects, fmt.Sprintf("%s from %s to %s", s.Name, was, s.Document))
		}
	}
	for _, s := range now.Body.Steps {
		if was := before.Body.Step(s.ID); was.Source != "" && s.Source != "" && was.Source != s.Source {
			subjects = append(subjects, fmt.Sprintf("the step %s reads %s in place of %s", s.ID, s.Source, was.Source))
		}
	}
	return subjects
}

func changedApprovers(before, now Bundle) (subjects []string) {
	for _, s := range now.Body.Steps {
		if was := before.Body.Step(s.ID); was.Type == HumanStep && s.Type == HumanStep && was.Approver != s.Approver {
			subjects = append(subjects, fmt.Sprintf("the step %s from %s to %s", s.ID, was.Approver, s.Approver))
		}
	}
	return subjects
}

func loosenedPolicies(before, now Bundle) (subjects []string) {
	for _, t := range now.Manifest.Tools {
		if was, had := before.Manifest.Tool(t.Name); had && t.Demands().Approvals() < was.Demands().Approvals() {
			subjects = append(subjects, fmt.Sprintf("%s, from %s to %s", t.Name, was.Demands(), t.Demands()))
		}
	}
	for _, was := range before.Body.Steps {
		if s := now.Body.Step(was.ID); was.Type == HumanStep && (s.Type != HumanStep || s.When != "" && s.When != was.When) {
			subjects = append(subjects, fmt.Sprintf("the human step %s is gone or has a new condition", was.ID))
		}
	}
	return subjects
}

func loweredThreshold(since int, before, now Bundle) string {
	if was, is := before.Manifest.PassMark(), now.Manifest.PassMark(); is < was {
		return fmt.Sprintf("Since version %d, the threshold is lowered from %v to %v.", since, was, is)
	}
	return ""
}

// savedFor returns the cases that were saved since the baseline was built, in this version or an earlier one.
func (b *Buildout) savedFor(v, baseline Version) (cases []suite.Case) {
	for _, c := range b.saved {
		if c.builds >= baseline.Build.Build && c.number <= v.Number {
			cases = append(cases, c.Case)
		}
	}
	return cases
}

// padding names the new cases that assert nothing or repeat another, if the version would fall short without them.
func padding(v, baseline Version) (subjects []string) {
	published, seen, tally := map[string]int{}, map[string]bool{}, v.Tally()
	for _, c := range baseline.Bundle.Evals {
		published[substance(c)]++
	}
	for _, r := range tally.Cases {
		c := v.Bundle.Evals[r.Case]
		key := substance(c)
		if published[key]--; r.Pass && published[key] < 0 && (len(c.Assert) == 0 || seen[key]) {
			subjects = append(subjects, fmt.Sprintf("%.80q", caseName(c)))
		}
		seen[key] = true
	}
	mark, idle := v.Bundle.Manifest.PassMark(), len(subjects)
	if tally.Passed == tally.Total || passRate(tally.Passed, tally.Total) < mark || passRate(tally.Passed-idle, tally.Total-idle) >= mark {
		return nil
	}
	return subjects
}

// substance is a digest of what a case is given and what it asserts.
func substance(c suite.Case) string {
	return tool.Digest([]any{c.Input(), c.Metadata.ToolResults, c.Metadata.Answers, c.Assert})
}

// caseName is what a reviewer knows a case by: its description or, if it has none, its input.
func caseName(c suite.Case) string { return cmp.Or(c.Description, "vars "+tool.Digest(c.Input())[:19]) }
