package suite

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
)

var placeholder = regexp.MustCompile(`\{\{\s*([A-Za-z_][A-Za-z0-9_]*)\s*\}\}`)

// Exactly asserts that the output is some text, even one that would be read as a template or a file's name.
func Exactly(text string) Assertion {
	kind := "equals"
	if value, _ := json.Marshal(text); unsupportedValue(value) != "" || placeholder.MatchString(text) {
		kind, text = "regex", "^"+strings.ReplaceAll(regexp.QuoteMeta(text), `\{`, `\x7b`)+"$"
	}
	value, _ := json.Marshal(text) // a run's text is valid UTF-8
	return Assertion{Type: kind, Value: value}
}

// maxFilling bounds the bytes of vars that a suite's placeholders stand for.
const maxFilling = 4 << 20

// variables are a case's vars.
type variables struct {
	byName map[string]jsontext.Value
	filled *int // the bytes that have been filled in, by all who share this count
}

func (c Case) variables(filled *int) variables { return variables{membersOf(c.Vars), filled} }

// text reads an assertion's value as text, and fills in its placeholders.
func (vars variables) text(value jsontext.Value) (string, error) {
	template, ok := scalarText(value)
	if !ok {
		return "", errors.New("must be text")
	}
	var out strings.Builder
	done := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		name := template[at[2]:at[3]]
		if *vars.filled += len(vars.byName[name]); *vars.filled > maxFilling {
			return "", fmt.Errorf("is one too many: a suite's placeholders stand for at most %d MiB of vars in all", maxFilling>>20)
		}
		filling, ok := scalarText(vars.byName[name])
		if !ok {
			return "", fmt.Errorf("uses {{%.50s}}; give the case a var of that name that is text or a number", name)
		}
		out.WriteString(template[done:at[0]] + filling)
		if done = at[1]; out.Len() > fault.MaxProse {
			break
		}
	}
	if out.WriteString(template[done:]); out.Len() > fault.MaxProse {
		return "", fmt.Errorf("is too long; shorten it to %d KiB, vars included", fault.MaxProse>>10)
	}
	return out.String(), nil
}

// someText is text for the types that would hold of any output if their value were empty.
func (vars variables) someText(value jsontext.Value) (string, error) {
	text, err := vars.text(value)
	if absent(value) || err == nil && text == "" {
		return "", errors.New("is required")
	}
	return text, err
}

// list reads a list of texts, or one text with commas.
func (vars variables) list(value jsontext.Value) ([]string, error) {
	var items []jsontext.Value
	if value.Kind() != '[' {
		text, err := vars.someText(value)
		if err != nil {
			return nil, err
		}
		if texts := splitCommas(text); len(texts) > 0 {
			return texts, nil
		}
	} else if err := json.Unmarshal(value, &items); err != nil {
		return nil, errors.New("must be a list of texts")
	}
	if len(items) == 0 || len(items) > maxItems {
		return nil, fmt.Errorf("must list from 1 to %d texts", maxItems)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var err error
		if texts[i], err = vars.someText(item); err != nil {
			return nil, fmt.Errorf("has an item that %w", err)
		}
	}
	return texts, nil
}

var (
	listItem = regexp.MustCompile(`\s*"((?:[^"\\]|\\.|"")*)"\s*|[^,]+`)
	unescape = strings.NewReplacer(`\"`, `"`, `""`, `"`, `\\`, `\`)
)

// splitCommas leaves whole an item that is in double quotes.
func splitCommas(text string) (items []string) {
	for _, match := range listItem.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			items = append(items, unescape.Replace(match[1]))
		} else if item := strings.TrimSpace(match[0]); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// scalarText spells a value as JavaScript does, in which 1.0 is "1".
func scalarText(value jsontext.Value) (text string, ok bool) {
	switch value.Kind() {
	case '"':
		err := json.Unmarshal(value, &text)
		return text, err == nil
	case '0':
		number, err := strconv.ParseFloat(strings.TrimSpace(string(value)), 64)
		return jsontext.Float(number).String(), err == nil
	case 't', 'f':
		return strconv.FormatBool(value.Kind() == 't'), true
	default:
		return "", false
	}
}
