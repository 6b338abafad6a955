package buildout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	dt "docket/domain/domaintest"
	"docket/domain/event"
	"docket/domain/suite"
	"docket/domain/tool"
)

// A world plays random commands at a buildout, and keeps its own account of what each version deserves.
type world struct {
	*rand.Rand
	b       Buildout
	outputs map[string]bool // whether each run gave the right answer
	open    map[string]bool // findings, as "number/id"
	wrote   map[string]bool // as "number/person"
	hashes  []string
}

func (w *world) bundle() Bundle {
	b := Bundle{Name: "b", Body: Body{Steps: []Step{{ID: "a", Type: CheckpointStep}}}}
	b.Manifest.Threshold = new([]float64{0, 0.5, 0.75, 1}[w.IntN(4)])
	for i := range w.IntN(3) {
		b.Manifest.Tools = append(b.Manifest.Tools, Tool{Name: fmt.Sprint("c.t", i), Policy: tool.Policies[w.IntN(4)]})
	}
	for i := range 2 + w.IntN(4) {
		b.Evals = append(b.Evals, suite.Case{
			Description: fmt.Sprint(i), Assert: []suite.Assertion{{Type: "equals", Value: jsontext.Value(`"right"`)}},
			Metadata: suite.Metadata{Kind: []suite.Kind{suite.Happy, suite.Edge, suite.Abuse}[w.IntN(3)], MustPass: w.IntN(8) == 0, Repeat: 1 + w.IntN(2)},
		})
	}
	return b
}

func (w *world) attempt(run string) (Attempt, error) {
	if _, over := w.outputs[run]; !over {
		if w.IntN(4) == 0 {
			return Attempt{Obstacle: w.IntN(20) == 0, Failure: "away"}, nil
		}
		w.outputs[run] = w.IntN(8) > 0
	}
	return Attempt{Over: true, Observed: suite.Observed{Output: map[bool]string{true: "right"}[w.outputs[run]]}}, nil
}

// undeserving says why a version must not be published, from the runs' own outputs.
func (w *world) undeserving(v Version, by access.Principal, separate bool) string {
	passed := 0
	for i, c := range v.Bundle.Evals {
		pass := true
		for n := range c.Attempts() {
			pass = pass && w.outputs[v.Build.RunOf(i, n)]
		}
		if pass {
			passed++
		} else if c.Metadata.Kind == suite.Abuse || c.Metadata.MustPass {
			return "a blocking case failed"
		}
	}
	for key, open := range w.open {
		var number int
		if _, _ = fmt.Sscanf(key, "%d/", &number); open && number == v.Number {
			return "a finding is open"
		}
	}
	reviewed := func(kind Concern) bool {
		return slices.ContainsFunc(v.findings, func(f filed) bool { return f.Kind == kind })
	}
	baseline := w.b.baseline()
	switch {
	case v.Stage != QA || v.Build.Digest != v.Digest || len(v.Bundle.Evals) < 3:
		return "this bundle was not built"
	case float64(passed) < *v.Bundle.Manifest.Threshold*float64(len(v.Bundle.Evals)):
		return "it is below its threshold"
	case separate && w.wrote[fmt.Sprint(v.Number, "/", by.Person)]:
		return "its author promoted it"
	case baseline.Number > 0 && len(v.Bundle.Manifest.Tools) > len(baseline.Bundle.Manifest.Tools) && !reviewed(ToolAdded),
		baseline.Number > 0 && *v.Bundle.Manifest.Threshold < *baseline.Bundle.Manifest.Threshold && !reviewed(ThresholdLowered),
		baseline.Number > 0 && len(v.Bundle.Evals) < len(baseline.Bundle.Evals) && !reviewed(CaseDropped):
		return "nobody looked at what it gave up"
	}
	return ""
}

func (w *world) play(t *testing.T) (decided []event.Event) {
	by, number := []access.Principal{dt.Builder, dt.Colleague, dt.Viewer}[w.IntN(3)], max(1, len(w.b.versions)-w.IntN(3))
	switch n := w.IntN(30); {
	case n == 0:
		_, decided, _ = w.b.AddVersion(by, w.bundle())
	case n < 3:
		decided, _ = w.b.Revise(by, number, w.bundle())
	case n < 4:
		decided, _ = w.b.SetEvals(by, number, w.bundle().Evals)
	case n < 7:
		decided, _ = w.b.Build(by, number, Means{})
	case n < 8 && w.IntN(4) == 0:
		decided, _ = w.b.CancelBuild(by, number)
	case n < 13:
		decided, _ = w.b.Grade(number, w.attempt)
	case n < 14:
		_, decided, _ = w.b.OpenFinding(by, number, "Why?")
	case n < 24:
		open := slices.IndexFunc(w.b.versions[number-1].findings, func(f filed) bool { return !f.Resolved })
		decided, _ = w.b.ResolveFinding(by, number, fmt.Sprint(1+open), "", Conditions{})
	default:
		gate, _ := w.b.Gate(by, number, Conditions{})
		w.hashes = append(w.hashes, gate.Hash)
		hash, separate := w.hashes[max(0, len(w.hashes)-1-w.IntN(2))], w.IntN(2) == 0
		decided, _ = w.b.Promote(by, number, hash, Conditions{SeparatePromoter: separate})
		if len(decided) > 0 && decided[0].EventType() == (VersionPromoted{}).EventType() {
			if why := w.undeserving(w.b.versions[number-1], by, separate); why != "" || hash != gate.Hash || by.ID == dt.Viewer.ID {
				t.Fatalf("%s published version %d: %s", by.ID, number, why)
			}
		}
	}
	return decided
}

func TestNoSequenceOfCommandsPublishesAVersionThatFailsItsGate(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(40) {
		w := &world{Rand: rand.New(rand.NewPCG(seed, 5)), outputs: map[string]bool{}, open: map[string]bool{}, wrote: map[string]bool{}}
		decided, err := Create(dt.Builder, "b", dt.Workspace, w.bundle())
		if err != nil {
			t.Fatal(err)
		}
		for range 400 {
			for _, e := range decided {
				w.b.Evolve(e, 0)
				counts[e.EventType()]++
				switch e := e.(type) {
				case VersionCreated:
					w.wrote[fmt.Sprint(e.Number, "/", e.Owner)] = true
				case VersionRevised:
					w.wrote[fmt.Sprint(e.Number, "/", e.Author)] = true
				case FindingOpened:
					w.open[fmt.Sprint(e.Number, "/", e.Finding.ID)] = true
				case FindingResolved:
					w.open[fmt.Sprint(e.Number, "/", e.ID)] = false
				}
			}
			decided = w.play(t)
		}
	}
	if counts["version.promoted"] < 30 || counts["promotion.refused"] < 30 || counts["build.failed"] == 0 {
		t.Errorf("the commands hardly reached the gate: %v", counts)
	}
}

func TestACopyOfAVersionKeepsItsFindingsAndItsAuthors(t *testing.T) {
	var b Buildout
	then := func(events []event.Event, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range events {
			b.Evolve(e, 0)
		}
	}
	author, copier := access.Principal{Person: "author", Admin: true}, access.Principal{Person: "copier", Admin: true}
	bundle := Bundle{Name: "b", Body: Body{Steps: []Step{{ID: "a", Type: CheckpointStep}}}}
	then(Create(author, "b", "w", bundle))
	_, events, err := b.OpenFinding(copier, 1, "It leaks.")
	then(events, err)
	for _, want := range []struct{ name, authors string }{{"b", "[author copier]"}, {"rewritten", "[copier]"}} {
		bundle.Name = want.name
		number, events, err := b.AddVersion(copier, bundle)
		then(events, err)
		if v, _ := b.Version(number); len(v.findings) != 1 || fmt.Sprint(v.authors) != want.authors {
			t.Errorf("version %d has the findings %v and the authors %v", number, v.findings, v.authors)
		}
	}
}
