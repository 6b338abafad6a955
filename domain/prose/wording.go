package prose

import (
	"strconv"
	"strings"
	"unicode"
)

// Short is as much of a text as suits a title, without the controls that would turn round the words after it.
func Short(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, Excerpt(text, 90))
}

// Words turns a slug into words.
func Words[T ~string](slug T) string { return strings.ReplaceAll(string(slug), "_", " ") }

// Figure writes a count with commas.
func Figure[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes how many there are of something whose plural ends in s.
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Figure(n) + " " + noun
}

// Quoted is Short in quotation marks.
func Quoted(text string) string { return "“" + Short(text) + "”" }

// Because ends a sentence with its reason, if it has one.
func Because(reason string) string {
	if reason = Short(reason); reason == "" {
		return ""
	}
	return ": " + reason
}
