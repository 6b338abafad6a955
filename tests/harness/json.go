package harness

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func Where(items []JSON, path, value string) []JSON {
	return slices.DeleteFunc(slices.Clone(items), func(item JSON) bool { return item.Str(path) != value })
}

func Parse(t *testing.T, text string) (j JSON) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &j.Value); err != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	return j
}

func RawJSON(text string) File { return File{Type: "application/json", Content: text} }

func Lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
