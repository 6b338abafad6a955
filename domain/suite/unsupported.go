package suite

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// To ignore one of these keys would change a verdict. The last two are slips that would leave a case with no assertions.
var (
	decisiveAssertionKeys = []string{"transform", "contextTransform", "rubricPrompt"}
	decisiveCaseKeys      = []string{"transform", "provider", "providerOutput", "assertScoringFunction", "asserts", "assertions"}
)

// Of a case's options, provider names the grader, which is the deployment's to choose.
var harmlessOptions = []string{"provider", "runSerially", "disableVarExpansion", "disableConversationVar", "disableDefaultAsserts"}

// Unsupported names, in order and once each, whatever the cases use that Docket cannot run.
func Unsupported(cases []Case) []string {
	found := names{}
	for _, c := range cases {
		found.inCase(c)
		walk(c.Assert, found.inAssertion)
	}
	return slices.Sorted(maps.Keys(found))
}

type names map[string]bool

func (found names) inCase(c Case) {
	other := membersOf(c.Other)
	found.keys(other, decisiveCaseKeys)
	for option := range membersOf(other["options"]) {
		if !slices.Contains(harmlessOptions, option) {
			found["options."+option] = true
		}
	}
	if c.Vars.Kind() == '"' {
		found["file:// vars"] = true
	}
	vars := membersOf(c.Vars)
	for _, value := range vars {
		for _, text := range textsIn(value) {
			if elsewhere(text) {
				found["file:// vars"] = true
			}
			// Other braces in a var are data, such as an abuse case may well hold.
			for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
				if vars[match[1]] != nil {
					found["{{var}} inside vars"] = true
				}
			}
		}
	}
}

func (found names) inAssertion(a Assertion) {
	if !a.supported() {
		found[cmp.Or(a.Type, "an assertion with no type")] = true
		return
	}
	found.keys(membersOf(a.Other), decisiveAssertionKeys)
	if name := unsupportedValue(a.Value); name != "" {
		found[name] = true
	}
}

func (found names) keys(members map[string]jsontext.Value, decisive []string) {
	for _, key := range decisive {
		if !absent(members[key]) {
			found[key] = true
		}
	}
}

func (a Assertion) supported() bool {
	name, _ := a.base()
	return a.Type == assertSet || name == llmRubric || readers[name] != nil
}

func unsupportedValue(value jsontext.Value) string {
	for _, text := range textsIn(value) {
		if elsewhere(text) {
			return "file:// values"
		}
		rest := placeholder.ReplaceAllString(text, " ")
		if strings.Contains(rest, "{{") || strings.Contains(rest, "{%") || strings.Contains(rest, "{#") {
			return "template syntax beyond {{var}}"
		}
	}
	return ""
}

func elsewhere(text string) bool {
	return strings.HasPrefix(text, "file://") || strings.HasPrefix(text, "package:")
}

// textsIn returns a text, or the texts of a list: the places where promptfoo loads files and fills in templates.
func textsIn(value jsontext.Value) (texts []string) {
	items := []jsontext.Value{value}
	if value.Kind() == '[' {
		items = nil
		_ = json.Unmarshal(value, &items)
	}
	for _, item := range items {
		if text, ok := scalarText(item); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
