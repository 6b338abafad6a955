package word

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// rewriteRuns replaces each run in which anything changes. Neighbours go together, so that a word in two runs is one revision.
func (x *exporter) rewriteRuns() {
	var (
		first, last *element
		together    []segment
		unbound     = map[*element]bool{}
	)
	flush := func() {
		if first == nil {
			return
		}
		var theirs *element
		if first.parent.is("ins", "moveTo") {
			theirs = first.parent
		}
		first.part.replace(first.start, last.end, x.runs(together, theirs))
		for control := first.above("sdt"); control != nil && !unbound[control]; control = control.above("sdt") {
			unbound[control] = true
			unbind(control)
		}
		first, together = nil, nil
	}
	for _, p := range x.paragraphs {
		for pieces := p.pieces; len(pieces) > 0; {
			var segments []segment
			run := pieces[0].run()
			for ; len(pieces) > 0 && pieces[0].run() == run; pieces = pieces[1:] {
				if planned := x.segments[pieces[0]]; planned != nil {
					segments = append(segments, planned...)
				} else {
					segments = append(segments, whole(pieces[0], kept))
				}
			}
			if slices.ContainsFunc(segments, func(s segment) bool { return s.op != kept || s.emphasis != s.like.emphasis }) {
				if first != nil && run.start != last.end {
					flush()
				}
				first, last, together = cmp.Or(first, run), run, append(together, segments...)
			}
		}
		flush()
	}
}

// unbind keeps Word from filling a content control from its data again, or taking its text for a placeholder.
func unbind(control *element) {
	for _, e := range control.child("sdtPr").children() {
		if e.is("dataBinding", "w15:dataBinding", "showingPlcHdr") {
			e.replace("")
		}
	}
}

// runs writes segments. In another's insertion, a deletion of ours nests, and an insertion of ours parts theirs in two.
func (x *exporter) runs(segments []segment, theirs *element) string {
	var out strings.Builder
	for len(segments) > 0 {
		var runs strings.Builder
		o := segments[0].op
		for len(segments) > 0 && segments[0].op == o {
			first, content := segments[0], ""
			for ; len(segments) > 0 && segments[0].sharesRunWith(first); segments = segments[1:] {
				content += segments[0].content()
			}
			runs.WriteString(linked(first.link, x.properties(first), content))
		}
		switch {
		case o == kept || !x.tracked:
			out.WriteString(runs.String())
		case o == deleted:
			out.WriteString("<w:del" + x.stamp() + ">" + runs.String() + "</w:del>")
		case theirs != nil:
			out.WriteString(theirs.endTag() + "<w:ins" + x.stamp() + ">" + runs.String() + "</w:ins>" + x.renumbered(theirs.part.text[theirs.start:theirs.inner]))
		default:
			out.WriteString("<w:ins" + x.stamp() + ">" + runs.String() + "</w:ins>")
		}
	}
	return out.String()
}

func (s segment) sharesRunWith(other segment) bool {
	return s.op == other.op && s.emphasis == other.emphasis && s.link == other.link && (s.like == other.like || s.like != nil && other.like != nil && s.like.run() == other.like.run())
}

func (s segment) content() string {
	textTag, codeTag := "t", "instrText"
	if s.op == deleted {
		textTag, codeTag = "delText", "delInstrText"
	}
	switch e := s.opaque; {
	case e.isCode():
		return "<w:" + codeTag + ` xml:space="preserve">` + e.part.text[e.inner:e.innerEnd] + "</w:" + codeTag + ">"
	case e != nil && e.is("t", "delText"):
		return runContent(e.chars, textTag)
	case e != nil:
		return e.raw()
	case s.host != nil && s.op != inserted && !s.host.is("t", "delText"):
		return s.host.raw()
	}
	return runContent(s.text, textTag)
}

func (p *piece) isCode() bool { return p != nil && p.is("instrText", "delInstrText") }

var special = map[rune]string{'\t': "<w:tab/>", '\n': "<w:br/>", '‑': "<w:noBreakHyphen/>"}

func runContent(text, tag string) string {
	var out strings.Builder
	start := 0
	flush := func(end int) {
		if start < end {
			out.WriteString("<w:" + tag + ` xml:space="preserve">` + escape(text[start:end]) + "</w:" + tag + ">")
		}
	}
	for i, r := range text {
		if element, is := special[r]; is {
			flush(i)
			out.WriteString(element)
			start = i + len(string(r))
		}
	}
	flush(len(text))
	return out.String()
}

var linkable = regexp.MustCompile(`(?i)^(https?://|mailto:)[^\s"\\]+$`)

// linked writes a run, as a field if it is a link: that can be tracked, and needs no relationship.
func linked(link, properties, content string) string {
	if content == "" {
		return ""
	} else if !linkable.MatchString(link) {
		return "<w:r>" + wrapped("rPr", properties) + content + "</w:r>"
	}
	if !strings.Contains(properties, "rStyle") {
		properties = `<w:rStyle w:val="Hyperlink"/>` + properties
	}
	boundary := func(kind string) string { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }
	return boundary("begin") + `<w:r><w:instrText xml:space="preserve"> HYPERLINK "` + escape(link) + `" </w:instrText></w:r>` + boundary("separate") +
		"<w:r>" + wrapped("rPr", properties) + content + "</w:r>" + boundary("end")
}

// properties returns a segment's, in the order that the schema asks. A change of emphasis in text that stays is tracked.
func (x *exporter) properties(s segment) string {
	var (
		rPr *element
		was emphasis
	)
	if s.like != nil {
		rPr, was = s.like.run().child("rPr"), s.like.emphasis
	}
	own := rPr.contents(notCopied...)
	if s.emphasis == was && s.op == inserted {
		return own
	} else if s.emphasis == was {
		return own + x.renumbered(rPr.child("rPrChange").raw())
	}
	toggle := func(name string, on bool) string {
		if on {
			return "<w:" + name + "/><w:" + name + "Cs/>"
		} else if rPr.child("rStyle") != nil {
			return "<w:" + name + ` w:val="0"/>`
		}
		return ""
	}
	properties := rPr.child("rStyle").raw() + rPr.child("rFonts").raw() + toggle("b", s.bold) + toggle("i", s.italic)
	if properties += rPr.contents(slices.Concat(notCopied, []string{"rStyle", "rFonts", "b", "bCs", "i", "iCs"})...); s.op == kept {
		properties += "<w:rPrChange" + x.stamp() + "><w:rPr>" + own + "</w:rPr></w:rPrChange>"
	}
	return properties
}

var idAttribute = regexp.MustCompile(`:id=["'](-?\d*)`)

// renumbered gives a copy of a revision an id of its own.
func (x *exporter) renumbered(revision string) string {
	at := idAttribute.FindStringSubmatchIndex(revision)
	if at == nil {
		return revision
	}
	x.lastID++
	return revision[:at[2]] + strconv.Itoa(x.lastID) + revision[at[3]:]
}
