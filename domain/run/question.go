package run

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/tool"
)

// A Question is what a remote coworker has stopped to ask a person. It is the arguments of a call of AskPerson,
// and so the preview of its approval.
type Question struct {
	Text   string `json:"question"`
	Reason string `json:"reason"`
	// Tool and Arguments are a call of the coworker's own, if it asks for leave to make one.
	Tool      string         `json:"tool,omitempty"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	// Schema is the shape in which it wants the answer.
	Schema jsontext.Value `json:"answer_schema,omitzero"`
}

// Question returns what the call asks, if it is a remote coworker's question.
func (c Call) Question() (q Question, asks bool) {
	asks = c.Tool == AskPerson && json.Unmarshal(c.JSON(), &q) == nil && q.Reason != ""
	return q, asks
}

// Answer puts a person's verdict, and the words that they gave with it, in the shape that was asked for.
// A refusal that has no such shape is nil.
func (q Question) Answer(agreed bool, words string) (jsontext.Value, error) {
	words = strings.TrimSpace(words)
	var readings []any
	if agreed && jsontext.Value(words).IsValid() && q.Schema != nil {
		readings = append(readings, jsontext.Value(words))
	}
	switch {
	case q.Schema == nil && q.Reason == "input_required":
	case q.Schema == nil && q.Reason == "confirmation":
		readings = append(readings, agreed)
	case q.Schema == nil:
		readings = append(readings, map[string]bool{"approved": agreed})
	default:
		if form := q.form(agreed, words); form != nil {
			readings = append(readings, form)
		}
		readings = append(readings, agreed)
	}
	if agreed && words != "" {
		readings = append(readings, words)
	}
	for _, reading := range readings {
		answer, err := json.Marshal(reading, json.Deterministic(true))
		if err == nil && (q.Schema == nil || tool.Conforms(answer, q.Schema) == nil) {
			return answer, nil
		}
	}
	if !agreed {
		return nil, nil
	}
	return nil, fault.InField("reason", "must hold your answer to the question: as words, or as JSON that fits its answer_schema")
}

// form fills in a schema's one yes-or-no field and its one field of text. It is nil if neither would carry the verdict.
func (q Question) form(agreed bool, words string) map[string]any {
	var schema struct {
		Properties map[string]struct {
			Type any `json:"type"`
		} `json:"properties"`
	}
	_ = json.Unmarshal(q.Schema, &schema) // any other schema has no form
	var yesOrNo, texts []string
	for name, property := range schema.Properties {
		switch kind, _ := property.Type.(string); kind {
		case "boolean":
			yesOrNo = append(yesOrNo, name)
		case "string":
			texts = append(texts, name)
		}
	}
	if slices.Contains(yesOrNo, "approved") {
		yesOrNo = []string{"approved"}
	}
	form := map[string]any{}
	if len(yesOrNo) == 1 {
		form[yesOrNo[0]] = agreed
	}
	if len(texts) == 1 && words != "" && (agreed || len(form) > 0) {
		form[texts[0]] = words
	}
	if len(form) == 0 {
		return nil
	}
	return form
}

// admitsAnswer refuses to approve a question with words that do not answer it.
func (r *Run) admitsAnswer(words string) error {
	q, asks := r.Call().Question()
	if !asks {
		return nil
	}
	_, err := q.Answer(true, words)
	return err
}
