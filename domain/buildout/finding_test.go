package buildout

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/domain/access"
	dt "docket/domain/domaintest"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/domain/suite"
)

// Every run of a sound bundle answers "right".
const sound = `
name: b
manifest:
  threshold: 1
  tools: [{name: crm.send, description: Sends., args: {type: object, required: [to]}, result: {type: string}}]
  sources: [{name: terms, document: d1}, {name: prices, document: d2}]
body:
  steps:
    - {id: find, type: retrieval, source: terms, query: q}
    - {id: draft, type: llm, prompt: p, tier: cheap}
    - {id: ask, type: human, approver: ada, preview: p}
evals:
  - {description: one, vars: {n: 1}, assert: [{type: equals, value: right}]}
  - {description: two, vars: {n: 2}, assert: [{type: contains, value: right}]}
  - {description: three, vars: {n: 3}, metadata: {kind: abuse}, assert: [{type: not-contains, value: secret}]}
`

var (
	failing = []string{"contains, value: right", "contains, value: more"}
	gutted  = []string{", assert: [{type: contains, value: right}]", ""}
)

// A story is a buildout, folded as its commands are decided.
type story struct {
	*testing.T
	Buildout
	on Conditions
}

func begin(t *testing.T, edits ...string) *story {
	s := &story{T: t, on: Conditions{Models: map[roster.Tier]string{roster.Cheap: "small", roster.Mid: "usual"}}}
	s.on.AttemptOf = func(string) (Attempt, error) {
		return Attempt{Over: true, Observed: suite.Observed{Output: "right"}, Models: []ModelCall{{"draft", "small"}}}, nil
	}
	s.then(Create(dt.Builder, "b", dt.Workspace, s.bundle(edits)))
	return s
}

func (s *story) bundle(edits []string) Bundle {
	b, err := ParseYAML([]byte(strings.NewReplacer(edits...).Replace(sound)))
	s.then(nil, err)
	return b
}

func (s *story) then(events []event.Event, err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
	for _, e := range events {
		s.Evolve(e, 0)
	}
}

func (s *story) add(by access.Principal, edits ...string) int {
	number, events, err := s.AddVersion(by, s.bundle(edits))
	s.then(events, err)
	return number
}

func (s *story) start(number int) {
	s.Helper()
	s.then(s.Build(dt.Builder, number, Means{Conditions: s.on, Readable: map[folio.DocumentID]bool{"d1": true, "d2": true, "d3": true}}))
}

func (s *story) build(number int) int {
	s.Helper()
	s.start(number)
	s.then(s.Grade(number, s.on.AttemptOf))
	return number
}

func (s *story) gate(number int) Gate {
	g, err := s.Gate(dt.Builder, number, s.on)
	s.then(nil, err)
	return g
}

func (s *story) publish(number int) {
	s.Helper()
	for _, f := range s.gate(number).Findings {
		s.then(s.ResolveFinding(dt.Colleague, number, f.ID, "", s.on))
	}
	s.then(s.Promote(dt.Colleague, number, s.gate(number).Hash, s.on))
}

func (s *story) flag(number int) string {
	id, events, err := s.OpenFinding(dt.Colleague, number, "It leaks.")
	s.then(events, err)
	return id
}

func (s *story) wantOpen(number int, want ...Concern) {
	s.Helper()
	var got []Concern
	for _, f := range s.gate(number).Findings {
		got = append(got, f.Kind)
	}
	if !slices.Equal(got, want) {
		s.Errorf("version %d has the findings %v, want %v", number, s.gate(number).Findings, want)
	}
}

func (s *story) wantBuilt(number int, open ...Concern) {
	s.Helper()
	s.wantOpen(s.build(number), open...)
}

func TestWhatChangesFromTheBaselineOpensAFinding(t *testing.T) {
	for name, c := range map[string]struct {
		edits []string
		want  []Concern
	}{
		"a prompt":             {[]string{"prompt: p", "prompt: other"}, nil},
		"a case's name":        {[]string{"description: two", "description: second"}, nil},
		"an ordinary case":     {gutted, []Concern{CaseDropped}},
		"a tool's arguments":   {[]string{", required: [to]", ""}, []Concern{ToolChanged}},
		"a tool's result":      {[]string{", result: {type: string}", ""}, []Concern{ToolChanged}},
		"a tool's description": {[]string{"Sends.", "Reads."}, []Concern{ToolChanged}},
		"a source's document":  {[]string{"d1", "d3"}, []Concern{SourceChanged}},
		"a source's name":      {[]string{"prices", "fees"}, []Concern{SourceChanged}},
		"a step's source":      {[]string{"source: terms", "source: prices"}, []Concern{SourceChanged}},
		"an approver":          {[]string{"approver: ada", "approver: bob"}, []Concern{ApproverChanged}},
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t)
			s.publish(s.build(1))
			s.wantOpen(s.build(s.add(dt.Builder, c.edits...)), c.want...)
		})
	}
}

func TestAFailureMustBeAnsweredForThoughItWasNeverPublished(t *testing.T) {
	s := begin(t, failing...)
	s.build(1)
	s.wantOpen(s.build(s.add(dt.Builder, slices.Concat(failing, []string{"prompt: p", "prompt: other"})...)))
	s.wantOpen(s.build(s.add(dt.Builder, slices.Concat(failing, []string{"threshold: 1", "threshold: 0.5"})...)), ThresholdLowered)
	s.wantOpen(s.build(s.add(dt.Builder, gutted...)), CaseDropped)
	s.wantOpen(s.build(s.add(dt.Builder, gutted...)), CaseDropped)
	s.publish(5)
	s.wantOpen(s.build(s.add(dt.Builder, gutted...)))

	s = begin(t, slices.Concat(failing, []string{"threshold: 1", "threshold: 0.7", "evals:", "evals:\n  - {description: idle}"})...)
	s.wantOpen(s.build(1), ThresholdLowered)
}

func TestCopiesOfAPassingCaseDoNotMakeUpForAFailingOne(t *testing.T) {
	withCase := func(n string) []string {
		return slices.Concat(failing, []string{"threshold: 1", "threshold: 0.7", "evals:", "evals:\n  - {description: new, vars: {n: " + n + "}, assert: [{type: equals, value: right}]}"})
	}
	begin(t, withCase("1")...).wantBuilt(1, ThresholdLowered)
	begin(t, withCase("4")...).wantBuilt(1)
}

func TestAnEarlierVersionsFailureCountsThoughItWasBuiltLater(t *testing.T) {
	s := begin(t, failing...)
	s.wantBuilt(s.add(dt.Builder, gutted...))
	s.wantBuilt(1)
	s.wantOpen(2, CaseDropped)
}

func TestAWeakeningThatWasAcceptedIsNotAskedAboutAgain(t *testing.T) {
	s := begin(t, failing...)
	s.build(1)
	s.wantBuilt(s.add(dt.Builder), CaseDropped)
	s.then(s.ResolveFinding(dt.Colleague, 2, "1", "The case was wrong.", s.on))
	s.wantBuilt(s.add(dt.Builder, "prompt: p", "prompt: other"))
	s.wantBuilt(s.add(dt.Builder, gutted...), CaseDropped)
	s.on.SeparatePromoter = true
	s.wantBuilt(s.add(dt.Colleague), CaseDropped)
}

func TestWeakeningASavedCaseOpensAFinding(t *testing.T) {
	s := begin(t)
	saved := suite.Case{Description: "From use", Assert: []suite.Assertion{suite.Exactly("more")}}
	_, events, err := s.AddCase(dt.Builder, saved.SavedAs("r"))
	s.then(events, err)
	s.then(s.SetEvals(dt.Builder, 1, append(s.bundle(nil).Evals, suite.Case{Description: saved.Description})))
	s.wantBuilt(1, CaseDropped)
}

func TestCancellingABuildHidesNoFailure(t *testing.T) {
	s := begin(t, failing...)
	s.start(1)
	events, err := s.Grade(1, s.on.AttemptOf)
	s.then(events[:2], err)
	if runs := s.versions[0].UngradedRuns(); len(runs) != 1 {
		t.Errorf("the build waits for %v", runs)
	}
	s.then(s.CancelBuild(dt.Colleague, 1))
	if events, err := s.CancelBuild(dt.Colleague, 1); events != nil || err != nil {
		t.Errorf("cancelling again gave %v, %v", events, err)
	}
	s.then(s.Revise(dt.Builder, 1, s.bundle(gutted)))
	s.wantOpen(s.build(1), CaseDropped)
}

func TestDroppingASavedCaseOpensAFinding(t *testing.T) {
	s := begin(t)
	_, events, err := s.AddCase(dt.Builder, suite.Case{}.SavedAs("r"))
	s.then(events, err)
	s.then(s.SetEvals(dt.Builder, 1, s.bundle(nil).Evals))
	s.wantOpen(s.build(1))
	s.wantOpen(s.build(s.add(dt.Builder)), CaseDropped)

	s = begin(t)
	s.build(1)
	_, events, err = s.AddCase(dt.Builder, suite.Case{}.SavedAs("r"))
	s.then(events, err)
	s.on.Models[roster.Cheap] = "tiny"
	s.wantOpen(s.build(1)) // it never had the case
}

func TestAFindingBlocksEveryLaterVersion(t *testing.T) {
	s := begin(t)
	s.build(1)
	s.publish(s.build(s.add(dt.Builder)))
	s.build(s.add(dt.Builder))
	id := s.flag(1)
	s.add(dt.Builder)
	s.wantOpen(2)
	s.wantOpen(3, Review)
	s.wantOpen(4, Review)

	s.then(s.ResolveFinding(dt.Builder, 4, "1", "Mended here.", s.on))
	s.wantOpen(s.add(dt.Builder))
	s.wantOpen(3, Review)
	s.then(s.ResolveFinding(dt.Builder, 1, id, "It never did.", s.on))
	s.wantOpen(3)
	s.flag(1)
	s.wantOpen(4, Review)
}

func TestFindingsThatAnOlderLogLacksStillBlock(t *testing.T) {
	s := begin(t)
	s.publish(s.build(1))
	s.add(dt.Builder)
	s.start(s.add(dt.Builder, gutted...))
	events, err := s.Grade(3, s.on.AttemptOf)
	s.then(events[:len(events)-1], err)
	s.then(dt.Events{FindingOpened{About{2}, Finding{ID: "1", Kind: Review, Text: "It leaks."}}}, nil)
	s.wantOpen(3, Review, CaseDropped)
	s.then(s.ResolveFinding(dt.Builder, 3, "2", "", s.on))
	s.wantOpen(3, Review)
}

func TestUnderASeparatePromoterNobodyResolvesAFindingOnTheirOwnVersion(t *testing.T) {
	s := begin(t)
	s.on.SeparatePromoter = true
	s.add(dt.Colleague, "prompt: p", "prompt: other")
	id := s.flag(1)
	if _, err := s.ResolveFinding(dt.Builder, 1, id, "", s.on); dt.Refusal(err) != "forbidden" {
		t.Errorf("its author got %v", err)
	}
	s.then(s.ResolveFinding(dt.Colleague, 1, id, "", s.on))
	s.wantOpen(1)
	s.wantOpen(2, Review)

	s.then(s.Revise(dt.Colleague, 1, s.bundle(gutted)))
	s.wantOpen(1, Review)
	s.then(s.ResolveFinding(dt.Admin, 1, id, "", s.on))
	s.wantOpen(1)
}

func TestTheBaselineIsTheHighestPublishedVersion(t *testing.T) {
	s := begin(t, "required: [to]", "required: []")
	s.build(1)
	s.publish(s.build(s.add(dt.Builder)))
	s.publish(1)
	third := s.build(s.add(dt.Builder, "required: [to]", "required: []"))
	if s.wantOpen(third, ToolChanged); s.gate(third).Baseline != 2 {
		t.Errorf("the baseline is %d", s.gate(third).Baseline)
	}
}

func TestAChangeOfModelBlocksUntilTheVersionIsBuiltAgain(t *testing.T) {
	s := begin(t)
	s.build(1)
	s.on.Models[roster.Mid] = "unused"
	if _, err := s.Build(dt.Builder, 1, Means{Conditions: s.on}); !s.gate(1).Clear || dt.Refusal(err) != "version_frozen" {
		t.Errorf("a tier that it does not use gave %v, %v", s.gate(1).Blockers, err)
	}
	s.on.Models[roster.Cheap] = "tiny"
	wantBlocked := func() {
		t.Helper()
		if g := s.gate(1); g.Clear || fmt.Sprint(g.ModelChanges) != "[the cheap tier was small and is tiny]" {
			t.Errorf("got %v", g.Blockers)
		}
	}
	wantBlocked()
	for i := range s.versions[0].Results {
		s.versions[0].Results[i].Models = nil // as in an older log
	}
	wantBlocked()
	s.start(1)
	s.on.AttemptOf = func(string) (Attempt, error) {
		return Attempt{Over: true, Observed: suite.Observed{Output: "right"}, Models: []ModelCall{{"draft", "tiny"}}}, nil
	}
	s.then(s.Grade(1, s.on.AttemptOf))
	s.publish(1)
}
