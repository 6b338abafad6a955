package ui

import "strings"

// Excerpt returns the beginning of a text, for a title.
func Excerpt(text string) string {
	const letters = 90
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if all := []rune(line); len(all) > letters || rest != "" {
		return string(all[:min(len(all), letters)]) + "…"
	}
	return line
}
