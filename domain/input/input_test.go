package input

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	dt "docket/domain/domaintest"
)

type form struct {
	Name  string `json:"name"`
	Steps []struct {
		Tries *int `json:"tries"`
	} `json:"steps"`
	Any jsontext.Value `json:"any"`
}

func TestText(t *testing.T) {
	for name, c := range map[string]struct{ file, want, complaint string }{
		"BOM":            {file: "\ufeffé\n", want: "é\n"},
		"line ends":      {file: "a\r\nb\rc\n", want: "a\nb\nc\n"},
		"UTF-16 LE":      {file: "\xff\xfe\xe9\x00\r\x00\n\x00", want: "é\n"},
		"UTF-16 BE":      {file: "\xfe\xff\x00\xe9", want: "é"},
		"Latin-1":        {file: "a\ncaf\xe9 b", complaint: "not UTF-8 at line 2"},
		"BOM, Latin-1":   {file: "\ufeffa\ncaf\xe9 b", complaint: "not UTF-8 at line 2"},
		"cut short":      {file: "a\xc3", complaint: "not UTF-8 at line 1"},
		"lone surrogate": {file: "\xed\xa0\x80", complaint: "not UTF-8 at line 1"},
		"NUL":            {file: "a\n\nb\x00", complaint: "NUL character at line 3"},
	} {
		got, err := Text([]byte(c.file))
		if got != c.want || (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestJSONNamesTheField(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{}":                             "",
		`{"name":"\\u0000 \ud83d\ude00"}`:      "",
		`{"any":` + nested(MaxNesting-1) + `}`: "",
		`{"any":` + nested(MaxNesting) + `}`:   "invalid any[0][0][0]",
		`{"name":"\u0000"}`:                    "invalid name",
		`{"any":{"a":["\u0000"]}}`:             "invalid any.a[0]",
		`{"name":"\ud800"}`:                    "invalid name",
		`{"any":{"a":"\udc00"}}`:               "invalid any.a",
		"{\"name\":\"\xff\"}":                  "invalid name",
		`{"name":"a","name":"b"}`:              "invalid name",
		`{"any":{"a":1,"a":2}}`:                "invalid any.a",
		`{"nick":"a"}`:                         "invalid nick",
		`{"steps":[{},{"tries":1.5}]}`:         "invalid steps[1].tries",
		`[]`:                                   "invalid input",
		`{"name":`:                             "malformed name",
		`{} {}`:                                "malformed input",
		``:                                     "malformed input",
	} {
		if err := JSON([]byte(text), new(form)); dt.Refusal(err) != want {
			t.Errorf("%.40q: got %q (%v), want %q", text, dt.Refusal(err), err, want)
		}
	}
}

func TestYAMLReadsAsJSON(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                          `{}`,
		"---\nb: 1\na: 2\n---\n":             `{"b":1,"a":2}`,
		"[Yes, no, True, ~, 2031-01-02]":     `["Yes","no",true,null,"2031-01-02"]`,
		"[1.10, .5, 0x10, 9007199254740993]": `[1.10,0.5,16,9007199254740993]`,
		"[.inf, .nan]":                       `[".inf",".nan"]`,
		"{1: a, true: b}":                    `{"1":"a","true":"b"}`,
		"a: &x [1]\nb: *x":                   `{"a":[1],"b":[1]}`,
		"- &x {a: 1, b: 1}\n- &y {b: 2, c: 2}\n- {<<: [*x, *y], a: 3}": `[{"a":1,"b":1},{"b":2,"c":2},{"a":3,"b":1,"c":2}]`,
	} {
		var got jsontext.Value
		if err := YAML(text, &got); err != nil || string(got) != want {
			t.Errorf("%q: got %s (%v), want %s", text, got, err, want)
		}
	}
}

var badYAML = map[string]string{
	strings.Repeat("%TAG ! a\n---\n...\n", maxDirectives+1): "invalid file",

	"name: [":                      "invalid file",
	"name: a\n---\nname: b":        "invalid file",
	"name: *nowhere":               "invalid file",
	`name: "\ud800"`:               "invalid file",
	`name: "\0"`:                   "invalid name",
	"name: 12":                     "invalid name",
	"nick: a":                      "invalid nick",
	"name: a\nname: b":             "invalid name",
	"any:\n  a: {b: 1}\n  a: 2":    "invalid any.a",
	"name: {{ input.x }}":          "invalid name",
	"any: {<<: 1}":                 "invalid file",
	"any: &x {<<: *x}":             "invalid any",
	"any: &x [*x]":                 "invalid any[0][0][0]",
	"any: " + nested(MaxNesting+5): "invalid any[0][0][0]",
	"any: [&a " + strings.Repeat("x", 10_000) + strings.Repeat(", *a", 200) + "]": "invalid file",
}

func TestYAMLNamesTheField(t *testing.T) {
	for text, want := range badYAML {
		if err := YAML(text, new(form)); dt.Refusal(err) != want {
			t.Errorf("%.40q: got %q (%v), want %q", text, dt.Refusal(err), err, want)
		}
	}
}

func TestYAMLIndentedWithTabsIsToldSo(t *testing.T) {
	if err := YAML("any:\n\ta: 1", new(form)); err == nil || !strings.Contains(err.Error(), "line 2: found a tab") {
		t.Errorf("got %v", err)
	}
}

func TestOpenYAMLPassesOverOtherKeys(t *testing.T) {
	var got form
	if err := OpenYAML("Name: a\ntheirs: [1]", &got); err != nil || got.Name != "a" {
		t.Errorf("got %+v, %v", got, err)
	}
	if err := OpenYAML("Name: a\nname: b", &got); dt.Refusal(err) != "invalid name" {
		t.Errorf("one key in two spellings gave %v", err)
	}
}

func TestAFaultInFrontMatterNamesTheLineOfTheFile(t *testing.T) {
	yaml, rest, found := FrontMatter("\n---\nname: a\nname: b\n--- \nBody\n")
	if err := YAML(yaml, new(form)); !found || rest != "Body\n" || err == nil || !strings.Contains(err.Error(), "line 4") {
		t.Errorf("got %q, %v, %v", rest, found, err)
	}
}

func FuzzBadInputIsAlwaysAFault(f *testing.F) {
	for text := range badYAML {
		f.Add(text[:min(len(text), 200)])
	}
	f.Add(`{"name":"a","steps":[{"tries":1}],"any":{"a":[null,1e3]}}`)
	f.Add("? !!binary aGk=\n: !!float 1\nany: !!int |\n  2\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Text([]byte(text))
		for _, err := range []error{err, JSON([]byte(text), new(form)), YAML(text, new(form)), OpenYAML(text, new(form))} {
			if dt.Refusal(err) == dt.NotAFault {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
}
