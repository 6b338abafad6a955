package history

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"docket/domain/run"
	"docket/transport/console/ui"
)

// gist returns the start of a text, on one line, and without the controls that would turn round the words after it.
func gist(text string) string {
	const most = 90
	var start []rune
	for word := range strings.FieldsSeq(text) {
		for _, r := range " " + word {
			if len(start) > most {
				return string(start[1:]) + "…"
			}
			if !unicode.Is(unicode.Bidi_Control, r) {
				start = append(start, r)
			}
		}
	}
	return strings.TrimSpace(string(start))
}

func quoted(text string) string { return "“" + gist(text) + "”" }

// because ends a sentence with its reason, if it has one.
func because(reason string) string {
	if reason = gist(reason); reason == "" {
		return ""
	}
	return ": " + reason
}

func tokens(u run.Usage) string {
	text := ui.Figure(u.Input) + " in, " + ui.Figure(u.Output) + " out"
	if u.Estimated {
		text += " (estimated)"
	}
	return text
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2f s", max(d, 0).Seconds()) // nodes' clocks differ
	}
	return d.Round(time.Second).String()
}

// callOf names a call of a tool, or the question that a human step puts in the same way.
func callOf(tool string) string {
	if tool == run.AskPerson {
		return "a person"
	}
	return gist(tool)
}
