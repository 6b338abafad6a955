package ui

import (
	"strconv"
	"strings"
	"unicode"

	"docket/transport/prose"
)

// Excerpt is as much of a text as suits a title, without the controls that would turn round the words after it.
func Excerpt(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, prose.Excerpt(text, 90))
}

// Words turns a slug into them.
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
