package clause

import (
	"html"
	"strings"
	"unicode"

	"docket/domain/redline"
)

// Blocks are compared as if each were one of the private characters from here on, which all take four bytes.
const (
	firstSymbol = 0xF0000
	symbolSize  = 4
)

// compare returns the blocks of both, marked. The result is a whole tree, however the two differ.
func compare(before, after []block) (both []block) {
	symbols := map[string]rune{}
	spell := func(blocks []block) string {
		var s strings.Builder
		for _, b := range blocks {
			key := write([]block{b}, false)
			if symbols[key] == 0 {
				symbols[key] = firstSymbol + rune(len(symbols))
			}
			s.WriteRune(symbols[key])
		}
		return s.String()
	}
	was, now := spell(before), spell(after)
	if firstSymbol+len(symbols) > unicode.MaxRune {
		return pair(before, after)
	}
	at := 0
	for _, h := range redline.Hunks(was, now) {
		from, to := h.From/symbolSize, h.To/symbolSize
		both = append(both, before[at:from]...)
		after = after[from-at:]
		count := len(h.Text) / symbolSize
		both = append(both, pair(before[from:to], after[:count])...)
		at, after = to, after[count:]
	}
	return append(both, before[at:]...)
}

// pair takes blocks that stand in the same place, and are of one kind, as versions of each other.
func pair(before, after []block) (both []block) {
	for len(before) > 0 && len(after) > 0 {
		was, b := before[0], after[0]
		switch {
		case was.tag == b.tag && (b.tag != "tr" || len(was.inside) == len(b.inside)):
			if b.number, b.text = compareNumbers(was.number, b.number), compareTexts(was.text, b.text); b.tag == "tr" {
				b.inside = pair(was.inside, b.inside)
			} else {
				b.inside = compare(was.inside, b.inside)
			}
			both, before, after = append(both, b), before[1:], after[1:]
		case len(after) > len(before):
			both, after = append(both, marked(after[:1], inserted)...), after[1:]
		default:
			both, before = append(both, marked(before[:1], deleted)...), before[1:]
		}
	}
	return append(append(both, marked(before, deleted)...), marked(after, inserted)...)
}

func compareNumbers(before, after text) text {
	if before.String() == after.String() {
		return compareTexts(before, after)
	}
	return append(before.marked(deleted), after.marked(inserted)...)
}

// compareTexts marks words that differ, and those that only look different. It uses both texts up.
func compareTexts(before, after text) (both text) {
	was, at := before.String(), 0
	for _, h := range append(redline.Phrases(was, after.String()), redline.Hunk{From: len(was), To: len(was)}) {
		for at < h.From {
			n := min(h.From-at, len(before[0].words), len(after[0].words))
			old, now := before.take(n), after.take(n)
			if at += n; old[0].look == now[0].look || strings.TrimSpace(now[0].words) == "" {
				both = append(both, now...)
			} else {
				both = append(append(both, old.marked(deleted)...), now.marked(inserted)...)
			}
		}
		both = append(append(both, before.take(h.To-h.From).marked(deleted)...), after.take(len(h.Text)).marked(inserted)...)
		at = h.To
	}
	return both
}

// unshown counts the letters and digits of a source that its blocks leave out, such as those of a row's surplus cells.
func unshown(source string, blocks []block) map[rune]int {
	counts := map[rune]int{}
	count := func(words string, by int) {
		for _, r := range words {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				counts[r] += by
			}
		}
	}
	count(html.UnescapeString(lineBreak.ReplaceAllString(plainTag.ReplaceAllString(source, ""), "")), 1)
	var last look
	eachRun(blocks, func(r run) {
		if count(r.words, -1); r.link != last.link && r.link != r.words {
			count(r.link+r.title, -1)
		}
		last = r.look
	})
	return counts
}

// A Redline is two versions of a text as one, with the differences marked.
type Redline struct {
	blocks []block
	// Partial says that the marks do not show all that the change does, so its source must be shown too.
	Partial bool
}

// Compare sets a change. Either text may be empty.
func (s Setting) Compare(before, after string) Redline {
	was, now := s.read(before), s.read(after)
	var hides, shows bool
	hidden := unshown(before, was)
	for letter, n := range unshown(after, now) {
		hides = hides || n > max(hidden[letter], 0)
	}
	both := compare(was, now)
	eachRun(both, func(r run) { shows = shows || r.mark != kept })
	return Redline{blocks: both, Partial: hides || !shows && before != after}
}
