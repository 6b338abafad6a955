package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/domain/folio"
	"docket/domain/prose"
	"docket/domain/roster"
)

// A review takes its document a passage at a time. Each passage is a step, with a transcript and limits of its own,
// so neither the model's context nor the run's limits bound the document's length.

// A Passage is the folios that one step of a review is shown.
type Passage struct {
	Folios          []folio.ID `json:"folio_ids"`
	DocumentVersion int64      `json:"document_version"`
}

// ReviewNext begins a review's next passage with Run.BeginPassage or, if none is left, posts Run.ReviewReport.
type ReviewNext struct{ Tier roster.Tier }

func (ReviewNext) action() {}

// Findings are what a review has done so far.
type Findings struct {
	Reviewed  []folio.ID
	passages  int
	proposals int
	notes     []string
}

const (
	// maxPassage bounds a passage's folios, so that each gets the model's attention.
	maxPassage = 16
	// stepsPerFolio is a call of the model, the filing that it asks for, and one to spare.
	stepsPerFolio = 3
	// maxNote and maxReport bound what a review's answer keeps of one passage's, and of them all, in bytes.
	maxNote, maxReport = 4 << 10, 48 << 10
)

// PassageLength is how many folios a passage may have, if each is to get a proposal within the run's limit of steps.
func (r *Run) PassageLength() int { return min(max(r.allowance.Steps/stepsPerFolio, 1), maxPassage) }

// BeginPassage records the start of a review's next step.
func (r *Run) BeginPassage(p Passage, prompt string) Record {
	return Record{StepStarted{ID: "passage-" + strconv.Itoa(r.Findings.passages+1), Prompt: prompt, Passage: &p}}
}

func (r *Run) endPassage() Record {
	value, _ := json.Marshal(Value{Text: r.last().Text}) // the text was made storable when it came
	return Record{StepFinished{ID: r.Step, Value: value}}
}

func (r *Run) evolvePassageStarted(p Passage) {
	r.Findings.Reviewed, r.Findings.passages = append(r.Findings.Reviewed, p.Folios...), r.Findings.passages+1
	r.Brief.DocumentVersion, r.Returned = p.DocumentVersion, nil // the model remembers no earlier passage
	r.renewLimits()
}

func (r *Run) evolvePassageFinished() {
	for _, result := range r.Returned {
		if result.Tool == "file_proposal" && result.Outcome == OK {
			r.Findings.proposals++
		}
	}
	if note := Shorten(strings.TrimSpace(r.last().Text), maxNote); !slices.Contains(r.Findings.notes, note) {
		r.Findings.notes = append(r.Findings.notes, note)
	}
}

// ReviewReport is a review's answer. It names the folios that were too long to be shown to the model.
func (r *Run) ReviewReport(tooLong []folio.ID) string {
	parts := []string{fmt.Sprintf("I reviewed %s against the playbooks, and filed %s.",
		prose.Count(len(r.Findings.Reviewed), "folio"), prose.Count(r.Findings.proposals, "proposal"))}
	if r.Findings.proposals > 0 {
		parts[0] += " Each needs an explicit accept."
	}
	for _, id := range tooLong {
		parts = append(parts, fmt.Sprintf("Folio %s was not reviewed, as it is too long for the model's context.", id))
	}
	return Shorten(strings.Join(append(parts, r.Findings.notes...), "\n\n"), maxReport)
}
