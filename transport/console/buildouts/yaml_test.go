package buildouts

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/input"
)

func TestTheEditorsYAMLReadsBackAsTheSameValue(t *testing.T) {
	for _, value := range []string{
		`{"z":1.10,"a":9007199254740993,"n":null,"e":{},"l":[]}`,
		`{"texts":["true","1","~","","{{ input.x }}","a: b","# c"],"<<":"merge"}`,
		`{"a":{"b":["\n\n indented\n","\tx\ny","ends \nin space ","a\r\nb","kept\n\n"]}}`,
		"{\"a\":\"one\u0085two\u2028three\\n\"}",
	} {
		var back jsontext.Value
		text := asYAML(jsontext.Value(value))
		if err := input.YAML(text, &back); err != nil || string(back) != value {
			t.Errorf("%s came back as %s (%v) from\n%s", value, back, err, text)
		}
	}
}

func TestPromptsAreBlocksAndShortThingsTakeOneLine(t *testing.T) {
	got := asYAML(jsontext.Value(`{"steps":[{"id":"a","type":"checkpoint"},{"prompt":"One.\nTwo.\n"}]}`))
	if want := "steps:\n  - {id: a, type: checkpoint}\n  - prompt: |\n      One.\n      Two.\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
