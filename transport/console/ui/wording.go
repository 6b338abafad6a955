package ui

import "docket/domain/prose"

// Excerpt is as much of a text as suits a title.
func Excerpt(text string) string { return prose.Short(text) }

// Words turns a slug into them.
func Words[T ~string](slug T) string { return prose.Words(slug) }

// Figure writes a count with commas.
func Figure[N int | int64](n N) string { return prose.Figure(n) }

// Count writes how many there are of something whose plural ends in s.
func Count[N int | int64](n N, noun string) string { return prose.Count(n, noun) }
