package ui

import (
	"strconv"
	"strings"
)

// Excerpt returns the beginning of a text, for a title.
func Excerpt(text string) string {
	const letters = 90
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if all := []rune(line); len(all) > letters || rest != "" {
		return string(all[:min(len(all), letters)]) + "…"
	}
	return line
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
