package folio

import "strings"

// undoes reports whether a builder's own change leaves next to nothing of a proposed one, which they then cannot be said to accept.
func (d *Document) undoes(own, proposed Change) bool {
	target := d.nodes[proposed.pin()]
	switch {
	case own.Op == Remove && proposed.AfterID != "":
		return target.parent.within(d.nodes[own.FolioID])
	case own.Op == Remove:
		return target.within(d.nodes[own.FolioID])
	case proposed.Op == Rename:
		return own.renames() && own.FolioID == target.id && own.Name != proposed.Name
	case own.rewrites() && own.Op == proposed.Op && own.FolioID == target.id:
		return !buildsOn(own.Outline().Body, proposed.Outline().Body, target.Body)
	}
	return false
}

// buildsOn reports whether what a builder wrote starts from a proposal rather than from the block as it was: it is nearer
// to the proposal, and has most of the words that the proposal added or, if it only cut, of those that it left.
func buildsOn(written, proposed, was Body) bool {
	if written.Text == proposed.Text && (written.Fields == nil || SameJSON(written.Fields, proposed.Fields)) {
		return true
	}
	mine, theirs, old := wordsOf(written), wordsOf(proposed), wordsOf(was)
	if mine.distance(theirs) >= mine.distance(old) {
		return false
	}
	if added := theirs.less(old); added.count() > 0 {
		mine, theirs = mine.less(old), added
	}
	return 2*theirs.less(mine).count() <= theirs.count()
}

// words counts each word of a text, or each field of a data block with its value.
type words map[string]int

func wordsOf(b Body) words {
	w := words{}
	for word := range strings.FieldsSeq(b.Text) {
		w[strings.TrimRight(word, ".,;:")]++
	}
	for _, field := range FieldsOf(b.Fields) {
		_ = field.Value.Format() // it was validated when it came in
		w[field.Name+":"+string(field.Value)]++
	}
	return w
}

func (w words) less(other words) words {
	rest := words{}
	for word, n := range w {
		if n > other[word] {
			rest[word] = n - other[word]
		}
	}
	return rest
}

func (w words) count() (total int) {
	for _, n := range w {
		total += n
	}
	return total
}

func (w words) distance(other words) int { return w.less(other).count() + other.less(w).count() }
