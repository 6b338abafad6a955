package lane

import (
	"strings"
	"testing"
)

const goodReceipt = "---\nschema_version: guild.handoff_receipt.v1\ntask_id: T1\n---\n\nDone.\n\n```guild.handoff.v2\n" +
	`{"schema_version": "guild.handoff.v2", "task_id": "T1", "tier": "mid", "status": "ok", "summary": "Wrote it.", "artifacts": ["a/b.go:1-20"]}` + "\n```\n"

func TestAReceiptIsReadHoweverItWasSaved(t *testing.T) {
	want, err := ParseReceipt([]byte(goodReceipt), "T1", "mid")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"a byte-order mark": "\ufeff" + goodReceipt,
		"CRLF":              strings.ReplaceAll(goodReceipt, "\n", "\r\n"),
		"a rule before it":  "Done.\n\n---\n\nHere it is:\n" + goodReceipt,
		"words before it":   "Here is my receipt.\n\n" + goodReceipt,
	} {
		if got, err := ParseReceipt([]byte(text), "T1", "mid"); err != nil || got.Hash != want.Hash {
			t.Errorf("with %s: %v, hash %s", name, err, got.Hash)
		}
	}
	for name, text := range map[string]string{
		"done for ok":        strings.Replace(goodReceipt, `"ok"`, `"done"`, 1),
		"a fence round it":   "```markdown\n" + goodReceipt + "```\n",
		"600 long letters":   strings.Replace(goodReceipt, "Wrote it.", strings.Repeat("é", 600), 1),
		"another code block": strings.Replace(goodReceipt, "Done.", "```go\nx := 1\n```", 1),
	} {
		if got, err := ParseReceipt([]byte(text), "T1", "mid"); err != nil || got.Status != OK {
			t.Errorf("with %s: %v, status %s", name, err, got.Status)
		}
	}
}

func TestAnAgentThatRepeatsItsPromptHasGivenNoReceipt(t *testing.T) {
	probe := Manifest{}.Probe()
	if _, err := ParseReceipt([]byte(probe.Instructions), probe.Task, probe.Tier); err == nil || !strings.Contains(err.Error(), "is the example's") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedReceiptIsToldItsExactFault(t *testing.T) {
	_, block, _ := strings.Cut(goodReceipt, "Done.\n\n")
	for _, c := range []struct{ old, new, told string }{
		{goodReceipt, " \n", "file is empty"},
		{goodReceipt, block, "front matter is missing"},
		{block, "", "block is missing"},
		{goodReceipt, block + strings.TrimSuffix(goodReceipt, block), "block is missing"},
		{`"summary"`, `"a\u0000b"`, `a\u0000b contains a NUL`},
		{"Done.", strings.Repeat("\x1b", MaxReport/4), "shorten it"},
		{block, block + block, "given 2 times"},
		{"}\n```", "}", "is not closed"},
		{"task_id: T1", "task_id: T2", `front matter's task_id is "T2", and must be "T1"`},
		{`"task_id": "T1"`, `"task_id": "T2"`, `task_id is "T2"`},
		{`"mid"`, `"cheap"`, `tier is "cheap", and must be "mid"`},
		{`"ok"`, `"fine"`, "status must be one of: ok, escalate, blocked"},
		{`"ok"`, `"escalate"`, "escalate_reason is required"},
		{"Wrote it.", strings.Repeat("x", 601), "summary has 601 characters, and the cap is 600"},
		{`, "artifacts": ["a/b.go:1-20"]`, "", "artifacts is required"},
		{`"summary"`, `"result"`, "result is not a known field"},
		{`"ok",`, `"ok"`, "not valid JSON"},
		{"Done.", strings.Repeat("x", MaxReport), "shorten it to 128 KiB"},
	} {
		_, err := ParseReceipt([]byte(strings.Replace(goodReceipt, c.old, c.new, 1)), "T1", "mid")
		if err == nil || !strings.Contains(err.Error(), c.told) {
			t.Errorf("want %q, got %v", c.told, err)
		}
	}
}

func TestArtifactsStayInTheWorkFolder(t *testing.T) {
	for artifact, want := range map[string]bool{
		"a.go": true, "./docs/a b.md:3": true, "a/../b": true, "..hidden": true, ".guild/runs/x/y.md:1-186": true,
		"": false, "..": false, "../a": false, "a/../../b": false, `a\..\..\b`: false, "/etc/hosts": false, `\\server\share`: false,
		"C:/a": false, `c:\a`: false, "~/a": false, "file:///a": false, "https://example.com/a": false, "a\nb": false, "..:1": false,
	} {
		if _, inside := ArtifactPath(artifact); inside != want {
			t.Errorf("%q: inside is %v", artifact, inside)
		}
	}
}
