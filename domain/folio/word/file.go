// Package word reads a Word file as folios, writes a document's changes into it as tracked ones, and works out what the
// other side did to it.
//
// A file that someone else wrote is never regenerated. An export compares the folios with the file as it would be if all its
// revisions were accepted, and splices the difference into its XML. So whatever is not modelled here stays as it was.
package word

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/prose"
)

// MediaType is that of a .docx file.
const MediaType = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

// A File is one that has been read. Exporting from it uses it up.
type File struct {
	*archive
	stylesheet
	main, comments *part
	// stories are the parts whose text is modelled: the main one, and then the notes.
	stories, margins []*part
	paragraphs       []*paragraph
}

// Read refuses, with its cause, anything that is not a whole .docx file within the limits.
func Read(data []byte) (*File, error) {
	a, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	main, err := a.related("", "officeDocument")
	if err != nil {
		return nil, err
	} else if len(main) == 0 || main[0].root.child("body") == nil {
		return nil, fault.InField("file", "is a ZIP package with no Word document in it; send a .docx file")
	}
	f := &File{archive: a, main: main[0]}
	related := func(ways ...string) (parts []*part) {
		if err == nil {
			parts, err = a.related(f.main.name, ways...)
		}
		return slices.DeleteFunc(parts, func(p *part) bool { return p == f.main })
	}
	f.stylesheet, f.margins, f.comments = newStylesheet(related("styles", "numbering")), related("header", "footer"), cmp.Or(related("comments")...)
	f.stories = slices.Compact(slices.Concat(main[:1], related("footnotes"), related("endnotes")))
	if err != nil {
		return nil, err
	}
	f.scan(f.main.root.child("body"), surroundings{})
	for _, notes := range f.stories[1:] {
		number := 0
		for _, note := range notes.root.kids {
			if note.is("footnote", "endnote") && cmp.Or(note.attr("type"), "normal") == "normal" {
				number++
				f.scan(note, surroundings{cell: folio.Place{Column: number}})
			}
		}
	}
	if len(f.paragraphs) > maxParagraphs {
		return nil, tooLarge("has more than %d paragraphs", maxParagraphs)
	}
	return f, nil
}

// surroundings are what a paragraph takes from its cell and its row, or its note.
type surroundings struct {
	cell folio.Place
	tracking
}

// scan finds the paragraphs of a container: the body, a note or a cell.
func (f *File) scan(container *element, around surroundings) {
	var last *paragraph
	container.walk(func(e *element) bool {
		switch {
		case e == container, e.is("sdt", "sdtContent", "customXml"):
			return true
		case e.name == "p" && !f.isContents(e):
			p := f.readParagraph(e, container, around)
			if last != nil {
				last.next = p
			}
			last = p
		case e.is("p", "tbl", "altChunk"):
			last = nil
			for _, row := range rowsOf(e) {
				f.scanRow(row, around)
			}
		}
		return false
	})
}

func rowsOf(table *element) []*element {
	if table.name != "tbl" {
		return nil
	}
	return table.all("tr")
}

func (f *File) scanRow(row *element, around surroundings) {
	around.tracking = around.within(row.child("trPr"))
	for _, c := range cellsOf(row) {
		f.scan(c.element, surroundings{c.Place, around.within(c.child("tcPr"))})
	}
}

type cell struct {
	*element
	folio.Place
}

func cellsOf(row *element) (cells []cell) {
	const widest = 63
	column := 1 + min(max(row.child("trPr").child("gridBefore").number("val"), 0), widest)
	for _, e := range row.all("tc") {
		c, span := cell{e, folio.Place{Column: column}}, min(max(e.child("tcPr").child("gridSpan").number("val"), 1), widest)
		if span > 1 {
			c.Span = span
		}
		cells, column = append(cells, c), column+span
	}
	return cells
}

// isContents reports whether a paragraph is a line of a table of contents, which Word writes afresh.
func (f *File) isContents(p *element) bool {
	name := f.styleName(p)
	return len(name) == len("toc 1") && strings.HasPrefix(name, "toc ")
}

// Kept says in words what the file has that is not in the folios, and goes out as it came.
func (f *File) Kept() (kept []string) {
	kinds := []string{"header or footer", "text box", "picture", "embedded object", "equation", "symbol", "line of a table of contents", "tracked change of formatting"}
	counts := map[string]int{kinds[0]: len(f.margins)}
	for _, story := range f.stories {
		story.root.walk(func(e *element) bool {
			var kind string
			switch {
			case e.is("drawing", "pict", "mc:AlternateContent") && len(e.all("txbxContent")) > 0:
				kind = "text box"
			case e.is("drawing", "pict", "mc:AlternateContent"):
				kind = "picture"
			case e.is("object", "altChunk"):
				kind = "embedded object"
			case e.name == "m:oMath":
				kind = "equation"
			case e.name == "sym":
				kind = "symbol"
			case e.name == "p" && f.isContents(e):
				kind = "line of a table of contents"
			case isFormatRevision(e):
				kind = "tracked change of formatting"
			default:
				return true
			}
			counts[kind]++
			return false
		})
	}
	plurals := strings.NewReplacer("header or footers", "headers and footers", "line of a table of contentss", "lines of a table of contents",
		"change of formattings", "changes of formatting")
	for _, kind := range kinds {
		if counts[kind] > 0 {
			kept = append(kept, plurals.Replace(prose.Count(counts[kind], kind)))
		}
	}
	return kept
}

func isFormatRevision(e *element) bool {
	return strings.HasSuffix(e.name, "Change") && !strings.Contains(e.name, ":")
}

// unread returns the texts that no folio has: of the headers and footers, and of the text boxes and whatever is only styled as a table of contents.
func (f *File) unread() (margins, body []string) {
	var inMargins, inBody []*element
	for _, p := range f.margins {
		inMargins = append(inMargins, p.root.all("p")...)
	}
	for _, box := range f.main.root.all("txbxContent") {
		inBody = append(inBody, box.all("p")...)
	}
	for _, p := range f.main.root.all("p") {
		if f.isContents(p) && !slices.ContainsFunc(f.piecesOf(p), func(p *piece) bool { return p.field != nil || p.wrapper != nil }) {
			inBody = append(inBody, p)
		}
	}
	return f.textsOf(inMargins), f.textsOf(inBody)
}

// textsOf returns the different ones of some paragraphs, less page numbers and spaces.
func (f *File) textsOf(paragraphs []*element) (texts []string) {
	for _, p := range paragraphs {
		var text strings.Builder
		for _, piece := range f.piecesOf(p) {
			if piece.del == nil && piece.field == nil && !piece.wrapper.is("fldSimple") {
				text.WriteString(squeezed(piece.text))
			}
		}
		if text.Len() > 0 {
			texts = append(texts, text.String())
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
