// Package prose words things for people, alike in events' sentences, the command line and the console.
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

// Excerpt returns the start of a text, with its white space closed up, in at most so many characters.
func Excerpt(text string, length int) string {
	var start []rune
	for word := range strings.FieldsSeq(text) {
		if len(start) > 0 {
			word = " " + word
		}
		for _, r := range word {
			if len(start) == length {
				return string(start[:length-1]) + "…"
			}
			start = append(start, r)
		}
	}
	return string(start)
}
