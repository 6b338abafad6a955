// Package redline compares texts word by word, and merges two sets of changes to one.
package redline

import (
	"regexp"
	"slices"
	"strings"
)

// A token is a word, a run of space, or one other character. Scripts without spaces go by the character.
var token = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}][\pL\pM\pN'’]*|\pN+(?:[.,]\pN+)*|\s+|.`)

// A Hunk replaces the bytes of a text from From up to To.
type Hunk struct {
	From, To int
	Text     string
}

// Hunks returns, in order, the fewest changes of whole words that turn one text into another.
func Hunks(before, after string) (hunks []Hunk) {
	if before == after {
		return nil
	}
	was, now := token.FindAllString(before, -1), token.FindAllString(after, -1)
	length := func(tokens []string) (n int) {
		for _, t := range tokens {
			n += len(t)
		}
		return n
	}
	var (
		done stretch
		at   int
	)
	for _, s := range append(shared(was, now), stretch{len(was), len(now), 0}) {
		h := Hunk{at, at + length(was[done.a+done.length:s.a]), strings.Join(now[done.b+done.length:s.b], "")}
		if h.To > h.From || h.Text != "" {
			hunks = append(hunks, h)
		}
		done, at = s, h.To+length(was[s.a:s.a+s.length])
	}
	return hunks
}

// Phrases is Hunks, but joins those that only a space parts, as a person would mark them.
func Phrases(before, after string) (phrases []Hunk) {
	for _, h := range Hunks(before, after) {
		if last := len(phrases) - 1; last >= 0 && before[phrases[last].To:h.From] == " " {
			phrases[last].To, phrases[last].Text = h.To, phrases[last].Text+" "+h.Text
		} else {
			phrases = append(phrases, h)
		}
	}
	for i, h := range phrases {
		if strings.HasSuffix(before[h.From:h.To], " ") && strings.HasSuffix(h.Text, " ") {
			phrases[i].To, phrases[i].Text = h.To-1, h.Text[:len(h.Text)-1]
		}
	}
	return phrases
}

// Overlaps reports whether two hunks of one text change some of the same words, or put theirs in the same place.
func (h Hunk) Overlaps(other Hunk) bool {
	return h.From < other.To && other.From < h.To || h.From == other.From && h.To == other.To
}

// Merge makes in base both the changes that gave ours and those that gave theirs. Where they clash, it takes theirs.
func Merge(base, ours, theirs string) (merged string, clashed bool) {
	if base == ours || ours == theirs {
		return theirs, false
	}
	all := Phrases(base, theirs)
	taken := len(all)
	for _, mine := range Phrases(base, ours) {
		if i := slices.IndexFunc(all[:taken], mine.Overlaps); i < 0 {
			all = append(all, mine)
		} else if all[i] != mine {
			clashed = true
		}
	}
	slices.SortStableFunc(all, func(a, b Hunk) int { return a.From + a.To - b.From - b.To })
	var out strings.Builder
	at := 0
	for _, h := range all {
		out.WriteString(base[at:h.From] + h.Text)
		at = h.To
	}
	return out.String() + base[at:], clashed
}
