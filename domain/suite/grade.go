package suite

import (
	"cmp"
	_ "embed" // for rubric.md
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

const maxReason = 1_000

// Observed is what one attempt at a case did.
type Observed struct {
	Output      string
	ToolsCalled []string
	// ToolsTried were asked for and gave no result. They satisfy neither tool-called nor not-tool-called.
	ToolsTried []string
	// Judgements holds the grader model's raw reply to each of the case's Rubrics.
	Judgements []string
}

// A Verdict is how an attempt fared. Its score is from 0 to 1.
type Verdict struct {
	Pass   bool    `json:"pass"`
	Score  float64 `json:"score"`
	Reason string  `json:"reason,omitempty"`
}

// Grade judges an attempt. If any assertion cannot be graded the case fails, whatever its weights and thresholds.
func (c Case) Grade(o Observed) Verdict {
	if names := Unsupported([]Case{c}); len(names) > 0 {
		return Verdict{Reason: fmt.Sprintf("Docket cannot run: %.*s.", maxReason, strings.Join(names, ", "))}
	}
	g := grader{vars: c.variables(new(int)), observed: o}
	v, err := g.all(c.Assert, c.Threshold)
	if err != nil {
		v = Verdict{Reason: fmt.Sprintf("Could not grade %v.", err)}
	}
	// A model's words may hold a NUL, which not every database can store.
	v.Reason = fmt.Sprintf("%.*s", maxReason, strings.ReplaceAll(v.Reason, "\x00", ""))
	return v
}

type grader struct {
	vars     variables
	observed Observed
	judged   int
}

// all scores the weighted mean. With a threshold that decides; without, all must pass but
// the assertions of no weight. As in promptfoo, a set of no weight must still pass.
func (g *grader) all(assertions []Assertion, threshold *float64) (Verdict, error) {
	if len(assertions) == 0 {
		return Verdict{Pass: true, Score: 1, Reason: "There are no assertions."}, nil
	}
	var score, weights float64
	var failures []string
	for _, a := range assertions {
		v, err := g.one(a)
		if err != nil {
			return Verdict{}, fmt.Errorf("%s: %w", a.Type, err)
		}
		weight := valueOr(a.Weight, 1)
		score += float64(v.Score * weight) // the conversion forbids a fused multiply-add, which rounds otherwise
		weights += weight
		if !v.Pass && (weight != 0 || a.Type == assertSet) {
			failures = append(failures, v.Reason)
		}
	}
	if weights > 0 {
		score /= weights
	}
	reason := strings.Join(failures, " ")
	if threshold == nil {
		return Verdict{len(failures) == 0, score, cmp.Or(reason, "Every assertion passed.")}, nil
	}
	pass, standing := score >= *threshold, "is below"
	if pass {
		standing = "meets"
	}
	reason = fmt.Sprintf("The score of %.3g %s the threshold of %g. %s", score, standing, *threshold, reason)
	return Verdict{pass, score, strings.TrimSpace(reason)}, nil
}

func (g *grader) one(a Assertion) (Verdict, error) {
	if a.Type == assertSet {
		return g.all(a.Assert, a.Threshold)
	}
	if a.isRubric() {
		return g.rubric(a)
	}
	name, negated := a.base()
	c, err := readers[name](a, g.vars)
	if err != nil {
		return Verdict{}, fmt.Errorf("its value %w", err)
	}
	holds, err := c.holds(g.observed)
	pass := holds != negated
	return Verdict{pass, scoreOf(pass), expected(c.claim, negated)}, err
}

func (g *grader) rubric(a Assertion) (Verdict, error) {
	rubric, err := g.vars.someText(a.Value)
	if err != nil {
		return Verdict{}, fmt.Errorf("its value %w", err)
	}
	if g.judged == len(g.observed.Judgements) {
		return Verdict{}, errors.New("no model judged it")
	}
	v, err := readJudgement(g.observed.Judgements[g.judged])
	g.judged++
	v.Pass = v.Pass && v.Score >= valueOr(a.Threshold, 0)
	_, negated := a.base()
	if negated {
		v.Pass, v.Score = !v.Pass, 1-v.Score
	}
	v.Reason = strings.TrimSpace(expected(fmt.Sprintf("meet the rubric %.200q", rubric), negated) + " " + v.Reason)
	return v, err
}

func expected(claim string, negated bool) string {
	if negated {
		return "Expected the output not to " + claim + "."
	}
	return "Expected the output to " + claim + "."
}

func scoreOf(pass bool) float64 {
	if pass {
		return 1
	}
	return 0
}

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
