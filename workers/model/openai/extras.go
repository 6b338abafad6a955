package openai

import (
	"github.com/go-json-experiment/json/jsontext"

	"docket/workers/model/internal/wire"
)

// messageExtras are the fields of a message that servers want back. Others are dropped, as
// some servers refuse what they themselves sent. Every unknown field of a call is kept.
var messageExtras = []string{"extra_content", "reasoning_content", "reasoning_details"}

// extras are fields that are not OpenAI's own.
type extras map[string]jsontext.Value

// add keeps a field and returns by how much the extras grew. Reasoning comes in pieces; anything else comes whole.
func (e extras) add(name, raw string) int {
	value := jsontext.Value(raw)
	if value.Compact() != nil || !value.IsValid() {
		return 0
	}
	switch string(value) {
	case "null", "[]":
		return 0
	}
	before, known := e[name]
	switch {
	case !known:
		e[name] = value
		return len(name) + len(value)
	case name == "reasoning_content" && before.Kind() == '"' && value.Kind() == '"':
		e[name] = append(before[:len(before)-1], value[1:]...)
	case name == "reasoning_details" && before.Kind() == '[' && value.Kind() == '[':
		e[name] = append(append(before[:len(before)-1], ','), value[1:]...)
	default:
		e[name] = value
	}
	return len(e[name]) - len(before)
}

func (e extras) seal() jsontext.Value {
	if len(e) == 0 {
		return nil
	}
	return wire.Seal(provider, e)
}
