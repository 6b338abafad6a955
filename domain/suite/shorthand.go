package suite

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var shorthand = regexp.MustCompile(`(?s)^((?:not-)?((?:trajectory:)?[a-z][a-z0-9-]*))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$`)

var aliases = map[string]string{"grade": llmRubric, "fn": "javascript", "eval": "javascript"}

// foreignTypes are promptfoo's other types. A cell that names one must be reported, not taken for text to equal.
var foreignTypes = strings.Fields(`agent-rubric answer-relevance bleu classifier contains-html contains-sql contains-xml
	context-faithfulness context-recall context-relevance conversation-relevance cost factuality finish-reason g-eval gleu
	guardrails is-html is-refusal is-sql is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call
	is-xml javascript latency meteor model-graded-closedqa model-graded-factuality moderation perplexity perplexity-score
	pi python rouge-n ruby search-rubric similar skill-used tool-call-f1 trace-error-spans trace-span-count
	trace-span-duration trajectory:goal-success trajectory:step-count trajectory:tool-args-match trajectory:tool-sequence
	trajectory:tool-used webhook`)

// assertionInCell reads [not-]type[(threshold)][:value]. Anything else is text to equal.
func assertionInCell(cell string) *node {
	kind, threshold, value := "equals", "", cell
	if m := shorthand.FindStringSubmatch(cell); m != nil {
		if name := m[2]; name == llmRubric || readers[name] != nil || slices.Contains(foreignTypes, name) {
			kind, threshold, value = m[1], m[3], m[4]
		} else if aliases[m[1]] != "" && m[4] != "" {
			kind, threshold, value = aliases[m[1]], m[3], m[4]
		}
	}
	if strings.HasSuffix(kind, "levenshtein") {
		threshold = cmp.Or(threshold, "0.75") // promptfoo's default in CSV, which allows no edit
	}
	a := &node{kind: '{'}
	a.set("type", textNode(kind))
	if value = strings.TrimSpace(value); value != "" || strings.HasSuffix(cell, ":") {
		a.set("value", textNode(value))
	}
	if threshold != "" {
		a.set("threshold", numberInCell(threshold))
	}
	return a
}
