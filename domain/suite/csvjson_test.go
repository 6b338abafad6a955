package suite_test

import (
	"strings"
	"testing"

	"docket/domain/suite"
	"docket/tests/harness"
)

func TestUnquotedJSONInACellLoadsWhereItHasOneReading(t *testing.T) {
	const want = `[{"vars":{"item":"{\"n\": [1, 2], \"s\": \"a,b;\"}"},"assert":[{"type":"equals","value":"{\"ok\": true, \"n\": 1}"}]},` +
		`{"vars":{"item":"[3, 4]"},"assert":[{"type":"equals","value":"say \"x\", {y}"}]}]`
	const rows = "item|__expected\n" + `{"n": [1, 2], "s": "a,b;"}|equals:{"ok": true, "n": 1}` + "\n" + `[3, 4]|"say ""x"", {y}"` + "\n"
	for _, comma := range []string{",", ", ", ";", "\t", "|"} {
		file := strings.ReplaceAll(rows, "|", comma)
		wantJSON(t, parse(t, file, suite.CSV), want)
		wantJSON(t, parse(t, strings.ReplaceAll(file, "\n", "\r\n"), suite.CSV), want)
	}
	for file, item := range map[string]string{
		"{\n \"a\": 1,\n \"b\": 2\n},x": `{\n \"a\": 1,\n \"b\": 2\n}`,
		`"{"a": 1, "b": 2}",x`:          `{\"a\": 1, \"b\": 2}`,
		`"["",""]",x`:                   `[\",\"]`,
		`{{a}} or {"a": 1} or [2, 3],x`: `{{a}} or {\"a\": 1} or [2, 3]`,
	} {
		wantJSON(t, parse(t, "item,__expected\n"+file, suite.CSV), `[{"vars":{"item":"`+item+`"},"assert":[{"type":"equals","value":"x"}]}]`)
	}
	wantJSON(t, parse(t, "a,b,__expected\n[1,2],x", suite.CSV), `[{"vars":{"a":"[1","b":"2]"},"assert":[{"type":"equals","value":"x"}]}]`)

	for file, fault := range map[string]string{
		"a,__expected\nx,y\n[1,2],":                              "two ways at line 3",
		"a,b,__expected\n" + `{"a": 1, "b": 2},x`:                "2 cells at line 2",
		"a,b,__expected\n" + `{"a": 1, "b": },x`:                 "inside valid JSON",
		"a,__expected\n{\"a\":\n1},x\n" + `say "hi" {"a": 1},x`:  "line 4",
		"a,__expected\n" + strings.Repeat("[1,", 300_000) + "\n": "cells at line 2",
	} {
		_, err := suite.Parse([]byte(file), suite.CSV)
		wantFault(t, err, fault)
	}
}

func TestARealCSVWithUnquotedJSONIsRead(t *testing.T) {
	for _, path := range harness.Samples(t, "failing/*.csv") {
		if cases := parse(t, harness.Read(t, path), suite.CSV); len(cases) != 2 || !strings.Contains(string(cases[0].Vars), `7, \"state\"`) {
			t.Errorf("%s: got %+v", path, cases)
		}
	}
}
