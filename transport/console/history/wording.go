package history

import (
	"fmt"
	"time"

	"docket/domain/run"
	"docket/transport/console/ui"
)

func quoted(text string) string { return "“" + ui.Excerpt(text) + "”" }

// because ends a sentence with its reason, if it has one.
func because(reason string) string {
	if reason = ui.Excerpt(reason); reason == "" {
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
	return ui.Excerpt(tool)
}
