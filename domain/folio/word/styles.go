package word

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"docket/domain/folio"
)

// A stylesheet is a file's styles and lists.
type stylesheet struct {
	styles           map[string]*element
	normal           *element
	instances, lists map[int]*element
	counters         map[[2]int]*folio.Counter
}

func newStylesheet(parts []*part) stylesheet {
	s := stylesheet{styles: map[string]*element{}, instances: map[int]*element{}, lists: map[int]*element{}, counters: map[[2]int]*folio.Counter{}}
	for _, p := range parts {
		for _, e := range p.root.kids {
			switch e.name {
			case "style":
				if s.styles[e.attr("styleId")] = e; e.attr("type") == "paragraph" && e.attr("default") == "1" {
					s.normal = e
				}
			case "num":
				s.instances[e.number("numId")] = e
			case "abstractNum":
				s.lists[e.number("abstractNumId")] = e
			}
		}
	}
	delete(s.styles, "")
	return s
}

// lineage returns a style and those that it is based on.
func (s stylesheet) lineage(style *element) (all []*element) {
	const most = 20 // they may be based on each other
	for ; style != nil && len(all) < most; style = s.styles[style.child("basedOn").attr("val")] {
		all = append(all, style)
	}
	return all
}

func (s stylesheet) styleOf(p *element) *element {
	return cmp.Or(s.styles[p.child("pPr").child("pStyle").attr("val")], s.normal)
}

func (s stylesheet) styleName(p *element) string {
	return strings.ToLower(s.styleOf(p).child("name").attr("val"))
}

// property returns one of a paragraph's, by its path under pPr, and the paragraph or the style that has it.
func (s stylesheet) property(p *element, path ...string) (property, of *element) {
	for _, of := range append([]*element{p}, s.lineage(s.styleOf(p))...) {
		e := of.child("pPr")
		for _, name := range path {
			e = e.child(name)
		}
		if e != nil {
			return e, of
		}
	}
	return nil, nil
}

// emphasis is what a run's own properties and its character style give it, not its paragraph's style.
func (s stylesheet) emphasis(rPr *element) emphasis {
	b, i := rPr.child("b"), rPr.child("i")
	for _, style := range s.lineage(s.styles[rPr.child("rStyle").attr("val")]) {
		b, i = cmp.Or(b, style.child("rPr").child("b")), cmp.Or(i, style.child("rPr").child("i"))
	}
	return emphasis{b.on(), i.on()}
}

// look returns how a paragraph is set, and where its first line begins, in twentieths of a point.
func (s stylesheet) look(p *element) (look folio.Look, indent int) {
	if level, _ := s.property(p, "outlineLvl"); level != nil {
		look.Heading = (level.number("val") + 1) % (folio.Levels + 1)
	} else if number, is := strings.CutPrefix(s.styleName(p), "heading "); is {
		look.Heading, _ = strconv.Atoi(number)
	}
	look.Heading = max(look.Heading, 0)
	align, _ := s.property(p, "jc")
	look.Align = map[string]string{"center": "center", "right": "right", "end": "right"}[align.attr("val")]

	ind, of := s.property(p, "ind")
	if instance, level := s.numbering(p); instance != 0 {
		look.Counter = s.counter(instance, level)
		if definition, _ := s.level(instance, level); of != p {
			ind = cmp.Or(definition.child("pPr").child("ind"), ind)
		}
	}
	return look, cmp.Or(ind.number("left"), ind.number("start")) - ind.number("hanging")
}

func (s stylesheet) numbering(p *element) (instance, level int) {
	id, of := s.property(p, "numPr", "numId")
	given, by := s.property(p, "numPr", "ilvl")
	if instance = id.number("val"); by != p && of != p { // a list names the style that each of its levels is for
		for _, style := range s.lineage(s.styleOf(p)) {
			for _, definition := range s.list(instance).children() {
				if name := definition.child("pStyle").attr("val"); name != "" && name == style.attr("styleId") {
					return instance, definition.number("ilvl")
				}
			}
		}
	}
	return instance, given.number("val")
}

func (s stylesheet) list(instance int) *element {
	of := func(instance int) *element {
		if s.instances[instance] == nil {
			return nil
		}
		return s.lists[s.instances[instance].child("abstractNumId").number("val")]
	}
	list := of(instance)
	linked := s.styles[list.child("numStyleLink").attr("val")].child("pPr").child("numPr").child("numId")
	return cmp.Or(of(linked.number("val")), list)
}

// level returns the definition of one, and the start that its instance gives it, if that does.
func (s stylesheet) level(instance, level int) (definition, start *element) {
	at := func(in *element, name string) *element {
		for _, e := range in.children() {
			if e.name == name && e.number("ilvl") == level {
				return e
			}
		}
		return nil
	}
	override := at(s.instances[instance], "lvlOverride")
	return cmp.Or(override.child("lvl"), at(s.list(instance), "lvl")), override.child("startOverride")
}

func (s stylesheet) counter(instance, level int) *folio.Counter {
	key := [2]int{instance, level}
	if c, known := s.counters[key]; known || level < 0 || level >= folio.Levels {
		return c
	}
	const longest = 100
	own, _ := s.level(instance, level)
	pattern := own.child("lvlText").attr("val")
	if own == nil || len(pattern) > longest {
		s.counters[key] = nil
		return nil
	}
	c := &folio.Counter{List: s.list(instance).number("abstractNumId"), Instance: instance, Pattern: pattern}
	if own.child("numFmt").attr("val") == "bullet" && (pattern == "o" || strings.ContainsFunc(pattern, func(r rune) bool { return unicode.Is(unicode.Co, r) })) {
		c.Pattern = "•" // it names a glyph of a symbol font
	}
	for above := range level + 1 {
		definition, start := s.level(instance, above)
		digit := folio.Digit{Format: definition.child("numFmt").attr("val"), Start: cmp.Or(start, definition.child("start")).number("val"), Fresh: start != nil}
		if restart := definition.child("lvlRestart"); restart != nil {
			digit.Outlasts = max(above-restart.number("val"), 0)
		}
		if digit.Format == "decimal" || len(digit.Format) > longest || own.child("isLgl").on() && digit.Format != "decimalZero" {
			digit.Format = ""
		}
		c.Digits = append(c.Digits, digit)
	}
	s.counters[key] = c
	return c
}
