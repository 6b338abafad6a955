package wire

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

// Unmarshal reads another party's JSON.
func Unmarshal(data []byte, into any) error { return json.Unmarshal(data, into, lenient) }

// Marshal writes JSON, replacing text that is not UTF-8.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, lenient) }

// Arguments makes an earlier call's arguments a JSON object. Servers parse them, and
// would otherwise refuse the rest of a conversation for one slip of the model's.
func Arguments(written string) jsontext.Value {
	if strings.TrimSpace(written) == "" {
		return jsontext.Value("{}")
	}
	if value := jsontext.Value(written); value.IsValid() && value.Kind() == '{' {
		return value
	}
	wrapped, _ := Marshal(map[string]string{"invalid_arguments": written}) // strings always encode
	return wrapped
}

// Seal files what a provider wants back under its name. It returns nothing if that could not be recorded.
func Seal(provider string, v any) jsontext.Value {
	sealed, err := json.Marshal(map[string]any{provider: v}, json.Deterministic(true))
	if err != nil {
		return nil
	}
	return sealed
}

// Unseal returns what the provider sealed, and nothing of any other's.
func Unseal[T any](provider string, opaque jsontext.Value) T {
	var sealed map[string]jsontext.Value
	var v, none T
	if Unmarshal(opaque, &sealed) != nil || Unmarshal(sealed[provider], &v) != nil {
		return none
	}
	return v
}
