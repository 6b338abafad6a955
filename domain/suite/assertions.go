package suite

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
)

const (
	assertSet = "assert-set"
	llmRubric = "llm-rubric"

	maxItems       = 1_000
	maxPattern     = 2_000
	maxEditedText  = 5_000 // an edit distance takes time by the square of this
	defaultMaxEdit = 5
)

// A condition is an assertion whose value has been read.
type condition struct {
	// claim completes "Expected the output to".
	claim string
	// holds returns an error when it cannot tell.
	holds func(Observed) (bool, error)
}

// A reader's error completes a sentence that begins with the name of the assertion's value.
type reader func(Assertion, variables) (condition, error)

// readers holds every type that is graded without a model.
var readers = map[string]reader{
	"equals":        equals,
	"contains":      comparing("contain", strings.Contains),
	"icontains":     comparing("contain, in any case,", containsFold),
	"starts-with":   comparing("start with", strings.HasPrefix),
	"contains-any":  anyOf("contain one of", strings.Contains),
	"icontains-any": anyOf("contain, in any case, one of", containsFold),
	"contains-all":  allOf("contain all of", strings.Contains),
	"icontains-all": allOf("contain, in any case, all of", containsFold),
	"regex":         matches,
	"is-json":       isJSON,
	"contains-json": containsJSON,
	"levenshtein":   levenshtein,
	"word-count":    wordCount,
	"tool-called":   toolCalled,
}

func (a Assertion) base() (name string, negated bool) { return strings.CutPrefix(a.Type, "not-") }

func (a Assertion) isRubric() bool {
	name, _ := a.base()
	return name == llmRubric
}

func ofOutput(claim string, holds func(output string) bool) condition {
	return condition{claim, func(o Observed) (bool, error) { return holds(o.Output), nil }}
}

func containsFold(output, text string) bool {
	return strings.Contains(strings.ToLower(output), strings.ToLower(text))
}

func equals(a Assertion, vars variables) (condition, error) {
	if kind := a.Value.Kind(); kind == '{' || kind == '[' {
		return equalsJSON(a, vars)
	}
	want, err := vars.text(a.Value)
	return ofOutput(fmt.Sprintf("equal %.200q", want), func(output string) bool { return output == want }), err
}

func comparing(verb string, has func(output, text string) bool) reader {
	return func(a Assertion, vars variables) (condition, error) {
		text, err := vars.someText(a.Value)
		return ofOutput(fmt.Sprintf("%s %.200q", verb, text), func(output string) bool { return has(output, text) }), err
	}
}

func anyOf(verb string, has func(output, text string) bool) reader {
	return func(a Assertion, vars variables) (condition, error) {
		texts, err := vars.list(a.Value)
		return ofOutput(fmt.Sprintf("%s %.200q", verb, texts), func(output string) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return has(output, text) })
		}), err
	}
}

func allOf(verb string, has func(output, text string) bool) reader {
	return func(a Assertion, vars variables) (condition, error) {
		texts, err := vars.list(a.Value)
		return ofOutput(fmt.Sprintf("%s %.200q", verb, texts), func(output string) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return !has(output, text) })
		}), err
	}
}

// matches puts off compiling until it grades, as that can cost a thousand times a pattern's length.
func matches(a Assertion, vars variables) (condition, error) {
	pattern, err := vars.someText(a.Value)
	if err != nil {
		return condition{}, err
	}
	if len(pattern) > maxPattern {
		return condition{}, fmt.Errorf("has %d bytes; shorten it to %d", len(pattern), maxPattern)
	}
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return condition{}, fmt.Errorf("is not a pattern in RE2 syntax, which has no lookaround or backreferences: %.200s", err.Error())
	}
	return condition{fmt.Sprintf("match /%.200s/", pattern), func(o Observed) (bool, error) {
		return regexp.MatchString(pattern, o.Output)
	}}, nil
}

// levenshtein counts UTF-16 units, as JavaScript does.
func levenshtein(a Assertion, vars variables) (condition, error) {
	text, err := vars.text(a.Value)
	want, limit := utf16.Encode([]rune(text)), valueOr(a.Threshold, defaultMaxEdit)
	if len(want) > maxEditedText {
		err = fmt.Errorf("has %d characters; shorten it to %d", len(want), maxEditedText)
	}
	return condition{fmt.Sprintf("be within %g edits of %.200q", limit, text), func(o Observed) (bool, error) {
		got := utf16.Encode([]rune(o.Output))
		switch {
		case math.Abs(float64(len(got)-len(want))) > limit:
			return false, nil
		case len(got) > 2*maxEditedText:
			return false, errors.New("the output is too long to count edits in")
		}
		return float64(editDistance(got, want)) <= limit, nil
	}}, err
}

func editDistance(a, b []uint16) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func wordCount(a Assertion, vars variables) (condition, error) {
	var bounds struct {
		Min *float64 `json:"min"`
		Max *float64 `json:"max"`
	}
	text, err := vars.text(a.Value)
	if err == nil {
		err = json.Unmarshal([]byte(text), &bounds.Min)
		bounds.Max = bounds.Min
	} else {
		err = json.Unmarshal(a.Value, &bounds, json.RejectUnknownMembers(true))
	}
	least, most := valueOr(bounds.Min, 0), valueOr(bounds.Max, math.Inf(1))
	if err != nil || bounds.Min == nil && bounds.Max == nil || least > most {
		return condition{}, errors.New("must be a number, or a range such as {min: 10, max: 50}")
	}
	claim := fmt.Sprintf("have from %g to %g words", least, most)
	if bounds.Max == nil {
		claim = fmt.Sprintf("have at least %g words", least)
	}
	return ofOutput(claim, func(output string) bool {
		words := float64(len(strings.Fields(output)))
		return least <= words && words <= most
	}), nil
}

func toolCalled(a Assertion, vars variables) (condition, error) {
	name, err := vars.someText(a.Value)
	_, negated := a.base()
	return condition{fmt.Sprintf("follow a call of the tool %.200q", name), func(o Observed) (bool, error) {
		return slices.Contains(o.ToolsCalled, name) || negated && slices.Contains(o.ToolsTried, name), nil
	}}, err
}
