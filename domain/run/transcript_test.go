package run

import (
	"strings"
	"testing"
)

func turnWithResult(size int) []Message {
	return []Message{
		{Role: User, Text: "Look it up."},
		{Role: Assistant, Calls: []Call{{ID: "a", Tool: "look"}}},
		{Role: Tool, CallID: "a", Text: strings.Repeat("x", size)},
	}
}

func TestACutTranscriptLosesWholeTurnsAndCountsThem(t *testing.T) {
	earlier := [][]Message{turnWithResult(1000), turnWithResult(1000)}
	got := Fit(3, earlier, turnWithResult(10), 1500)
	if len(got) != 7 || !strings.HasPrefix(got[0].Text, "[4 earlier turns") {
		t.Errorf("got %d messages, beginning %q", len(got), got[0].Text)
	}
	if earlier[1][0].Text != "Look it up." {
		t.Error("the note was written into the record")
	}
}

func TestATurnTooLongByItselfHasItsResultsShortened(t *testing.T) {
	got := Fit(0, nil, turnWithResult(50_000), 5000)
	if SizeOf(got) > 5000 || !strings.Contains(got[2].Text, "[cut: ") {
		t.Errorf("got %d bytes, ending %q", SizeOf(got), got[2].Text[len(got[2].Text)-30:])
	}
}
