package buildouts

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/buildout"
	"docket/domain/fault"
	"docket/domain/suite"
	"docket/transport/console/ui"
)

// A guide is the form for a new buildout, filled in from a template or not.
type guide struct {
	buildout.Bundle
	templates []buildout.Template
	template  string
	to        destination
}

func showGuide(v *ui.Visit) (ui.Page, error) {
	templates, err1 := buildout.Templates()
	to, err2 := chooseDestination(v, "", false)
	g := guide{blankBundle(), templates, v.Query.Get("template"), to}
	if i := slices.IndexFunc(templates, func(t buildout.Template) bool { return t.Name == g.template }); i >= 0 {
		g.Bundle = templates[i].Bundle
	} else if g.template != "" {
		return ui.Page{}, fault.NotFound("template")
	}
	return page("New buildout", guidePage(g), "buildouts-guide.js"), errors.Join(err1, err2)
}

func blankBundle() buildout.Bundle {
	return buildout.Bundle{
		Body:  buildout.Body{Steps: []buildout.Step{{ID: "answer", Type: buildout.LLMStep}}},
		Evals: []suite.Case{blankCase(suite.Happy), blankCase(suite.Edge), blankCase(suite.Abuse)},
	}
}

var blankAssertion = suite.Assertion{Type: "icontains"}

func blankCase(kind suite.Kind) suite.Case {
	return suite.Case{Metadata: suite.Metadata{Kind: kind}, Assert: []suite.Assertion{blankAssertion}}
}

var stepTypes = []ui.Option{
	{Value: string(buildout.LLMStep), Text: "Ask the model"},
	{Value: string(buildout.ToolStep), Text: "Call a tool"},
	{Value: string(buildout.RetrievalStep), Text: "Search a source"},
	{Value: string(buildout.HumanStep), Text: "Wait for a person"},
	{Value: string(buildout.CheckpointStep), Text: "Checkpoint"},
}

// assertionTypes are those that take a line of text, or nothing. The editor has the rest.
func assertionTypes() (list []ui.Option) {
	for _, name := range []string{
		"icontains", "contains", "equals", "starts-with", "regex", "icontains-any", "icontains-all", "contains-any", "contains-all",
		"is-json", "contains-json", "levenshtein", "llm-rubric", "tool-called",
	} {
		list = append(list, ui.Options(name, "not-"+name)...)
	}
	return list
}

// jsonText is what a field of JSON starts with, which for nothing is nothing.
func jsonText(v any) string {
	data, _ := json.Marshal(v, json.Deterministic(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)) // it was read as JSON
	if text := string(data); text != "null" && text != "{}" && text != "[]" {
		return text
	}
	return ""
}

// assertedText is an assertion's value, which in a template is always text.
func assertedText(a suite.Assertion) (text string) {
	_ = json.Unmarshal(a.Value, &text) // a blank assertion has none
	return text
}

func countText(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}
