// Package prose words things for people, alike in events' sentences, the command line and the console.
package prose

import "strings"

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
