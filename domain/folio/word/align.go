package word

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
)

// A unit is a paragraph as it reads with all revisions rejected, and with all accepted. It may be absent from either.
type unit struct {
	*paragraph
	before, after *line
	// setting must be the same in two that match, and keys are its texts.
	setting string
	keys    []string
}

func (f *File) units() (units []*unit) {
	at := make([]unit, len(f.paragraphs))
	for _, l := range f.lines(allRejected) {
		at[l.index].before = l
	}
	for _, l := range f.lines(allAccepted) {
		at[l.index].after = l
	}
	for i, p := range f.paragraphs {
		u := &at[i]
		if u.paragraph, u.setting = p, p.container.name; u.setting == "tc" {
			u.setting = fmt.Sprint("column ", p.look.Column)
		}
		for _, l := range []*line{u.before, u.after} {
			if l != nil {
				u.keys = slices.Compact(append(u.keys, oneLine(l.text())))
			}
		}
		if u.keys != nil {
			units = append(units, u)
		}
	}
	return units
}

func (u *unit) authors() []string {
	if u == nil {
		return nil
	}
	names := append(u.before.authors(), u.after.authors()...)
	slices.Sort(names)
	return slices.Compact(names)
}

// A pair is a unit of an earlier file and the same one in a later. Either may be nil.
type pair struct{ earlier, later *unit }

// mayMatch keeps a tracked insertion, which may be the far end of a move, from standing for what was there already.
func (p pair) mayMatch() bool {
	return p.earlier.setting == p.later.setting && (p.later.before != nil || p.earlier.before == nil || p.later.ownText() != "")
}

// align pairs two files' units by their text and order alone, as no id outlives another editor.
func align(earlier, later []*unit) []pair { return alignWithin(earlier, later, 0) }

// alignWithin first pairs the texts that occur once in each, and then does the same between those.
func alignWithin(earlier, later []*unit, depth int) (pairs []pair) {
	const deepest = 8
	index := func(units []*unit) map[string]int {
		at := map[string]int{}
		for i, u := range units {
			for _, key := range u.keys {
				if _, again := at[key]; again {
					at[key] = -1
				} else {
					at[key] = i
				}
			}
		}
		return at
	}
	inEarlier, inLater, partners := index(earlier), index(later), slices.Repeat([]int{-1}, len(later))
	for j, u := range later {
		for _, key := range u.keys {
			if i, there := inEarlier[key]; there && i >= 0 && inLater[key] == j && (pair{earlier[i], u}).mayMatch() {
				partners[j] = i
				break
			}
		}
	}
	anchors := rising(partners)
	if len(anchors) == 0 || depth == deepest {
		return alignByLikeness(earlier, later)
	}
	var i, j int
	for _, anchor := range anchors {
		if i < partners[anchor] || j < anchor {
			pairs = append(pairs, alignWithin(earlier[i:partners[anchor]], later[j:anchor], depth+1)...)
		}
		i, j = partners[anchor]+1, anchor+1
		pairs = append(pairs, pair{earlier[i-1], later[j-1]})
	}
	return append(pairs, alignWithin(earlier[i:], later[j:], depth+1)...)
}

// rising returns the indexes of the most values that are in rising order, of those that are not negative.
func rising(values []int) []int {
	var ends []int
	previous := make([]int, len(values))
	for i, value := range values {
		if value < 0 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return values[ends[n]] >= value })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	for n := len(ends) - 1; n > 0; n-- {
		ends[n-1] = previous[ends[n]]
	}
	return ends
}

// alignByLikeness pairs units so that they share the most words. It takes a long stretch in halves.
func alignByLikeness(earlier, later []*unit) (pairs []pair) {
	const mostComparisons = 20_000
	n, m := len(earlier), len(later)
	if n*m > mostComparisons {
		return append(alignByLikeness(earlier[:n/2], later[:m/2]), alignByLikeness(earlier[n/2:], later[m/2:])...)
	}
	wordsOf := func(units []*unit) (all [][]string) {
		for _, u := range units {
			words := strings.Fields(strings.ToLower(strings.Join(u.keys, " ")))
			slices.Sort(words)
			all = append(all, slices.Compact(words))
		}
		return all
	}
	a, b := wordsOf(earlier), wordsOf(later)
	best := make([][]float64, n+1)
	for i := n; i >= 0; i-- {
		best[i] = make([]float64, m+1)
		for j := m - 1; j >= 0 && i < n; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+likeness(pair{earlier[i], later[j]}, a[i], b[j]))
		}
	}
	for i, j := 0, 0; i < n || j < m; {
		switch {
		case i < n && j < m && likeness(pair{earlier[i], later[j]}, a[i], b[j]) > 0 &&
			best[i][j] == best[i+1][j+1]+likeness(pair{earlier[i], later[j]}, a[i], b[j]):
			pairs, i, j = append(pairs, pair{earlier[i], later[j]}), i+1, j+1
		case i < n && best[i][j] == best[i+1][j]:
			pairs, i = append(pairs, pair{earlier: earlier[i]}), i+1
		default:
			pairs, j = append(pairs, pair{later: later[j]}), j+1
		}
	}
	return pairs
}

// likeness is 0 for two units that are not the same one. It takes their words, sorted.
func likeness(p pair, a, b []string) float64 {
	const same, alike, rewritten = 2, 0.4, 0.05
	if !p.mayMatch() {
		return 0
	} else if slices.ContainsFunc(p.earlier.keys, func(key string) bool { return slices.Contains(p.later.keys, key) }) {
		return same
	}
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	if score := 2 * float64(shared) / float64(len(a)+len(b)); score >= alike {
		return score
	} else if p.earlier.after != nil && p.earlier.before != nil && p.later.before != nil && (p.earlier.look.Counter == nil) == (p.later.look.Counter == nil) {
		return rewritten
	}
	return 0
}

// A Difference is a paragraph that is not the same in two files. It is absent from one if its text there is empty.
type Difference struct {
	Label, Before, After string
}

// Compare returns those between two files, each with its revisions accepted.
func Compare(earlier, later *File) (differences []Difference) {
	label := map[*line]string{}
	accepted := func(f *File) (units []*unit) {
		var lines []*line
		for _, u := range f.units() {
			if u.after != nil {
				u.before, u.keys = u.after, u.keys[len(u.keys)-1:]
				units, lines = append(units, u), append(lines, u.after)
			}
		}
		maps.Copy(label, labels(lines))
		return units
	}
	for _, p := range align(accepted(earlier), accepted(later)) {
		var d Difference
		if p.earlier != nil {
			d.Label, d.Before = label[p.earlier.after], p.earlier.after.text()
		}
		if p.later != nil {
			d.Label, d.After = label[p.later.after], p.later.after.text()
		}
		if d.Before != d.After {
			differences = append(differences, d)
		}
	}
	return differences
}
