package word

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A part is one XML file of the package. It is never written from its tree, but only by splicing its text.
type part struct {
	name, text string
	root       *element
	prefix     string // of the root, whose namespace is the part's own
	highestID  int
	splices    []splice
	opened     map[*element]bool
}

// An element knows where it lies in its part. Every method takes nil for one that is absent.
type element struct {
	name   string // with its prefix only if that is not the part's own
	attrs  []attribute
	chars  string
	parent *element
	kids   []*element
	part   *part
	// The start tag runs from start to inner, and the end tag from innerEnd to end. An empty-element tag ends at inner.
	start, inner, innerEnd, end int32
}

type attribute struct{ name, value string }

// wanted are the attributes that anything here reads.
var wanted = setOf("val id author type Type Target Id PartName styleId default numId abstractNumId ilvl fldCharType left start hanging")

func setOf(words string) map[string]string {
	set := map[string]string{}
	for word := range strings.FieldsSeq(words) {
		set[word] = word
	}
	return set
}

func parse(name, text string, elements *int) (*part, error) {
	p := &part{name: name, text: text}
	d, names := xml.NewDecoder(strings.NewReader(text)), map[xml.Name]string{}
	nameOf := func(n xml.Name) string {
		if names[n] == "" && n.Space == p.prefix {
			names[n] = n.Local
		} else if names[n] == "" {
			names[n] = n.Space + ":" + n.Local
		}
		return names[n]
	}
	var open *element
	for depth := 0; ; {
		from := int32(d.InputOffset())
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) && p.root != nil && open == nil {
			return p, nil
		} else if err != nil {
			return nil, damaged("%.80q is not whole XML in UTF-8", name)
		}
		switch t := token.(type) {
		case xml.StartElement:
			if p.root == nil {
				p.prefix = t.Name.Space
			}
			e := &element{name: nameOf(t.Name), parent: open, part: p, start: from, inner: int32(d.InputOffset())}
			p.keepAttributes(e, t.Attr)
			*elements++
			switch depth++; {
			case depth > maxNesting:
				return nil, tooLarge("nests more than %d deep", maxNesting)
			case *elements > maxElements:
				return nil, tooLarge("has more than %d XML elements", maxElements)
			case open != nil:
				open.kids = append(open.kids, e)
			case p.root == nil:
				p.root = e
			}
			open = e
		case xml.EndElement:
			if open == nil || open.name != nameOf(t.Name) {
				return nil, damaged("the tags in %.80q do not match", name)
			}
			open.innerEnd, open.end = from, int32(d.InputOffset())
			open, depth = open.parent, depth-1
		case xml.CharData:
			if open.is("t", "delText") && len(open.chars) <= MaxSize/1024 {
				open.chars += string(t)
			} else if open.is("t", "delText") {
				return nil, damaged("a text in %.80q is in too many pieces", name)
			}
		}
	}
}

func (p *part) keepAttributes(e *element, all []xml.Attr) {
	for _, a := range all {
		if name := wanted[a.Name.Local]; name != "" && (a.Name.Space == p.prefix || a.Name.Space == "") {
			e.attrs = append(e.attrs, attribute{name, a.Value})
		}
	}
	p.highestID = max(p.highestID, e.number("id"))
}

func (e *element) is(names ...string) bool { return e != nil && slices.Contains(names, e.name) }

func (e *element) children() []*element {
	if e == nil {
		return nil
	}
	return e.kids
}

// child returns the first that has any of some names.
func (e *element) child(names ...string) *element {
	for _, kid := range e.children() {
		if kid.is(names...) {
			return kid
		}
	}
	return nil
}

// above returns the nearest ancestor that has any of some names.
func (e *element) above(names ...string) *element {
	for e != nil {
		if e = e.parent; e.is(names...) {
			return e
		}
	}
	return nil
}

// walk visits the element, and beneath it wherever visit returns true.
func (e *element) walk(visit func(*element) bool) {
	if e != nil && visit(e) {
		for _, kid := range e.kids {
			kid.walk(visit)
		}
	}
}

// all returns the outermost descendants that have a name.
func (e *element) all(name string) (found []*element) {
	e.walk(func(d *element) bool {
		if d != e && d.name == name {
			found = append(found, d)
			return false
		}
		return true
	})
	return found
}

func (e *element) attr(name string) string {
	if e != nil {
		for _, a := range e.attrs {
			if a.name == name {
				return a.value
			}
		}
	}
	return ""
}

func (e *element) number(name string) int {
	text := e.attr(name)
	if text == "" {
		return 0
	}
	n, _ := strconv.Atoi(text)
	return max(min(n, 1<<30), -1<<30)
}

// on reads a property that is switched on by being there.
func (e *element) on() bool {
	return e != nil && !slices.Contains([]string{"0", "false", "off"}, e.attr("val"))
}

func (e *element) raw() string {
	if e == nil {
		return ""
	}
	return e.part.text[e.start:e.end]
}

// contents returns the children as they were written, but for some.
func (e *element) contents(but ...string) string {
	var out strings.Builder
	for _, kid := range e.children() {
		if !kid.is(but...) {
			out.WriteString(kid.raw())
		}
	}
	return out.String()
}

// A splice replaces some of a part's text. Those at one place go by rank, and then in the order in which they were made.
type splice struct {
	from, to int32
	rank     int
	text     string
	folios   []int // of the paragraphs in the text
}

// The ranks of what must come first in an element.
const (
	startTagRank = iota - 2
	propertiesRank
)

func (p *part) edited() bool { return len(p.splices) > 0 }

func (p *part) replace(from, to int32, text string) {
	p.splices = append(p.splices, splice{from: from, to: to, text: text})
}

func (e *element) replace(text string)   { e.part.replace(e.start, e.end, text) }
func (e *element) putBefore(text string) { e.part.replace(e.start, e.start, text) }
func (e *element) putAfter(text string)  { e.part.replace(e.end, e.end, text) }

// inside returns where the element's content begins and ends. It gives an empty-element tag an end tag.
func (e *element) inside() (first, last int32) {
	p, at := e.part, e.end-int32(len("/>"))
	if e.inner != e.end {
		return e.inner, e.innerEnd
	} else if p.opened == nil {
		p.opened = map[*element]bool{}
	}
	if !p.opened[e] {
		p.opened[e] = true
		p.splices = append(p.splices, splice{from: at, to: at, rank: startTagRank, text: ">"})
		p.replace(at, e.end, e.endTag())
	}
	return at, at
}

func (e *element) endTag() string {
	if e.part.prefix == "" {
		return "</" + e.name + ">"
	}
	return "</" + e.part.prefix + ":" + e.name + ">"
}

func (e *element) putFirst(text string, rank int) {
	at, _ := e.inside()
	e.part.splices = append(e.part.splices, splice{from: at, to: at, rank: rank, text: text})
}

func (e *element) putLast(text string) {
	_, at := e.inside()
	e.part.replace(at, at, text)
}

func (p *part) sortSplices() {
	slices.SortStableFunc(p.splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), a.rank-b.rank)
	})
}

const wordNamespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"

// spliced returns the part's text with its splices, less any that lies in what another has replaced.
func (p *part) spliced() string {
	if tag := p.text[p.root.start:p.root.inner]; p.prefix != "w" && strings.Contains(tag, wordNamespace) && !strings.Contains(tag, "xmlns:w=") {
		at := p.root.start + int32(strings.IndexAny(tag, " \t\r\n"))
		p.replace(at, at, ` xmlns:w="`+wordNamespace+`"`) // which is how all that Docket adds is written
	}
	p.sortSplices()
	var (
		out strings.Builder
		at  int32
	)
	out.Grow(len(p.text))
	for _, s := range p.splices {
		if s.from >= at {
			out.WriteString(p.text[at:s.from])
			out.WriteString(s.text)
			at = s.to
		}
	}
	out.WriteString(p.text[at:])
	return out.String()
}

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder never fails
	return out.String()
}
