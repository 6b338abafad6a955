package expr

import (
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/common/types"
	"github.com/go-json-experiment/json/jsontext"
)

// Values are what expressions see at one point of a run. Each call has one budget of cost.
type Values struct {
	Input    jsontext.Value
	Steps    map[string]jsontext.Value
	Handlers map[string]string
}

// Text fills in a template: strings as they are, and other values as JSON. What it inserts is never evaluated.
func (v Values) Text(template string) (string, error) { return v.evaluation().text(template) }

// Condition evaluates CEL, bare or in one {{ }}, that must give true or false.
func (v Values) Condition(source string) (bool, error) {
	x := bare(source)
	result, err := v.evaluation().evaluate(x)
	if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, x.fail(0, "it gives %s, not true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}

// JSON fills in every string of a value. A string that is exactly one {{ }} keeps the type of its result.
func (v Values) JSON(value jsontext.Value) (jsontext.Value, error) {
	e := v.evaluation()
	return mapStrings(value, func(template string) (jsontext.Value, error) {
		if x, ok := sole(template); ok {
			return e.json(x)
		}
		text, err := e.text(template)
		if err != nil {
			return nil, err
		}
		return jsontext.AppendQuote(nil, text)
	})
}

func (e *evaluation) json(x expression) (jsontext.Value, error) {
	result, err := e.evaluate(x)
	if err != nil {
		return nil, err
	}
	value, err := toJSON(result)
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, x.fail(0, "%w", err)
	}
	return value, err
}

func (e *evaluation) text(template string) (string, error) {
	found, err := expressionsIn(template)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	at := 0
	for _, x := range found {
		value, err := e.json(x)
		if err == nil && value.Kind() == '"' {
			value, err = jsontext.AppendUnquote(nil, value)
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "%s%s", template[at:x.start-len(opening)], []byte(value))
		if at = x.end + len(closing); out.Len() > MaxOutput {
			return "", errTooLarge
		}
	}
	if out.WriteString(template[at:]); out.Len() > MaxOutput {
		return "", errTooLarge
	}
	return out.String(), nil
}
