package run

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestAHistoryKeepsTheLatestTurnsThatFit(t *testing.T) {
	long := &Run{Ticket: Ticket{Text: strings.Repeat("x", maxHistory)}, State: Succeeded, Answer: "yes"}
	history, _ := History{}.Prepend(&Run{Ticket: Ticket{Text: "second"}, State: Failed})
	history, _ = history.Prepend(&Run{Ticket: Ticket{Text: "first"}, State: Succeeded, Answer: "one"})
	history, fits := history.Prepend(long)
	const want = `{"history":[{"role":"user","text":"first"},{"role":"assistant","text":"one"},{"role":"user","text":"second"}]}`
	if got := history.AddTo(jsontext.Value(`{}`)); fits || string(got) != want {
		t.Errorf("got %s", got)
	}
	if alone, _ := (History{}).Prepend(long); len(alone) != 2 || len(alone[0].Text) >= maxHistory || alone[1].Text != "yes" {
		t.Errorf("a long turn became %.100v", alone)
	}
}

func TestAnInputKeepsAHistoryOfItsOwn(t *testing.T) {
	for input, want := range map[string]string{
		`{"a":1}`:             `{"a":1,"history":[]}`,
		`{"history":""}`:      `{"history":[]}`,
		`{"history":[1]}`:     `{"history":[1]}`,
		`{"history":"of us"}`: `{"history":"of us"}`,
		`{"history":"[{\"role\":\"user\",\"text\":\"a\"}]"}`: `{"history":[{"role":"user","text":"a"}]}`,
	} {
		if got := (History{}).AddTo(jsontext.Value(input)); string(got) != want {
			t.Errorf("%s became %s", input, got)
		}
	}
}
