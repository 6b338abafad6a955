package suite

import (
	_ "embed" // for rubric.md
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

//go:embed rubric.md
var rubricPrompt string

// Rubrics lists what a model must judge, in the order in which Grade expects the judgements.
func (c Case) Rubrics() (rubrics []string) {
	vars := c.variables(new(int))
	walk(c.Assert, func(a Assertion) {
		if a.isRubric() {
			rubric, _ := vars.text(a.Value) // Check reports the fault, and Grade fails on it
			rubrics = append(rubrics, rubric)
		}
	})
	return rubrics
}

// RubricPrompt asks a model to judge an output, inside a fence that the output cannot close.
func RubricPrompt(rubric, output string) string {
	fence := "~~~~"
	for strings.Contains(output, fence) {
		fence += fence
	}
	return fmt.Sprintf(rubricPrompt, rubric, output, fence)
}

// readJudgement refuses a reply with two verdicts, as one may be quoted from the output that was judged.
func readJudgement(reply string) (Verdict, error) {
	objects, _ := objectsIn(reply)
	var verdicts []Verdict
	for _, object := range objects {
		var judgement struct {
			Pass   *bool    `json:"pass"`
			Score  *float64 `json:"score"`
			Reason string   `json:"reason"`
		}
		if json.Unmarshal(object, &judgement) == nil && judgement.Pass != nil {
			pass := *judgement.Pass
			verdicts = append(verdicts, Verdict{pass, valueOr(judgement.Score, scoreOf(pass)), judgement.Reason})
		}
	}
	if len(verdicts) != 1 {
		return Verdict{}, fmt.Errorf("the grader did not reply with one {pass, score, reason}: %.200q", reply)
	}
	if score := verdicts[0].Score; score < 0 || score > 1 {
		return Verdict{}, errors.New("the grader's score is not from 0 to 1")
	}
	return verdicts[0], nil
}
