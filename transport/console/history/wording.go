package history

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"docket/domain/run"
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

// words turns a slug into them.
func words[T ~string](slug T) string { return strings.ReplaceAll(string(slug), "_", " ") }

// figure writes a count with commas.
func figure[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return figure(n) + " " + noun
}

func tokens(u run.Usage) string {
	text := figure(u.Input) + " in, " + figure(u.Output) + " out"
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
