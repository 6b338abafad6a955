// Package clause sets a folio's wording as a contract is set: formatted, with its number hanging, and with any change marked in it.
// Every tag that it writes is its own. Whatever else a text holds is shown as text.
package clause

import (
	"regexp"
	"strings"
)

// A style is a set of ways in which letters can look.
type style uint16

const (
	bold style = 1 << iota
	italic
	underlined
	struck
	raised
	lowered
	code
	markup    // HTML that Docket does not set
	reference // to a footnote
)

// A mark says what a change does to some text. It is also the name of the element that shows it.
type mark string

const (
	kept     mark = ""
	inserted mark = "ins"
	deleted  mark = "del"
)

type look struct {
	style       style
	link, title string
	mark        mark
}

type run struct {
	look
	words string
}

// A text is runs of words, none of which is empty.
type text []run

func (t *text) add(l look, words string) {
	if words != "" {
		*t = append(*t, run{l, words})
	}
}

func (t text) String() string {
	var s strings.Builder
	for _, r := range t {
		s.WriteString(r.words)
	}
	return s.String()
}

// take cuts a number of bytes off the front.
func (t *text) take(n int) (taken text) {
	for n > 0 && len(*t) > 0 {
		first := &(*t)[0]
		length := min(n, len(first.words))
		taken.add(first.look, first.words[:length])
		if n, first.words = n-length, first.words[length:]; first.words == "" {
			*t = (*t)[1:]
		}
	}
	return taken
}

func (t text) marked(m mark) (all text) {
	for _, r := range t {
		r.mark = m
		all = append(all, r)
	}
	return all
}

var noteReference = regexp.MustCompile(`\[\^([\w-]{1,20})\]`)

// tidied joins neighbours that look alike, and then finds the references to footnotes, which a parser leaves in pieces.
func (t text) tidied() (tidy text) {
	for len(t) > 0 {
		n := 1
		for n < len(t) && t[n].look == t[0].look {
			n++
		}
		l, words, at := t[0].look, t[:n].String(), 0
		if l.style&(code|markup) == 0 {
			for _, found := range noteReference.FindAllStringSubmatchIndex(words, -1) {
				tidy.add(l, words[at:found[0]])
				tidy.add(look{style: reference}, words[found[2]:found[3]])
				at = found[1]
			}
		}
		tidy.add(l, words[at:])
		t = t[n:]
	}
	return tidy
}

// A block is an element that holds either words or other blocks.
type block struct {
	tag          string
	align        string
	mark         mark
	note         bool // its number is a footnote's
	number, text text
	inside       []block
}

func marked(blocks []block, m mark) (all []block) {
	for _, b := range blocks {
		b.mark, b.number, b.text, b.inside = m, b.number.marked(m), b.text.marked(m), marked(b.inside, m)
		all = append(all, b)
	}
	return all
}

// eachRun visits runs in reading order.
func eachRun(blocks []block, visit func(run)) {
	for _, b := range blocks {
		for _, t := range []text{b.number, b.text} {
			for _, r := range t {
				visit(r)
			}
		}
		eachRun(b.inside, visit)
	}
}
