package word

import (
	"slices"
	"strings"
)

// Accepted returns a file with all its revisions accepted.
func Accepted(data []byte) ([]byte, error) { return editing(data, accept) }

// Uncommented returns a file without its comments.
func Uncommented(data []byte) ([]byte, error) {
	return editing(data, func(root *element) {
		root.walk(func(e *element) bool {
			goes := e.is("comment", "commentRangeStart", "commentRangeEnd", "commentReference")
			if goes {
				e.replace("")
			}
			return !goes
		})
	})
}

func editing(data []byte, edit func(root *element)) ([]byte, error) {
	f, err := Read(data)
	if err != nil {
		return nil, err
	}
	for _, p := range slices.Concat(f.stories, f.margins, []*part{f.comments}) {
		if p != nil {
			edit(p.root)
		}
	}
	return f.write()
}

func isDeleted(e *element) bool {
	switch e.name {
	case "del", "moveFrom":
		return true
	case "tr":
		return e.child("trPr").child("del") != nil
	case "tc":
		return e.child("tcPr").child("cellDel") != nil
	case "tbl":
		return !slices.ContainsFunc(e.all("tr"), func(row *element) bool { return !isDeleted(row) })
	}
	return false
}

// isRecord reports whether an element only records a revision.
func isRecord(e *element) bool {
	bounds := (strings.HasPrefix(e.name, "move") || strings.HasPrefix(e.name, "customXml")) && strings.Contains(e.name, "Range")
	return bounds || isFormatRevision(e) || e.is("cellIns", "cellMerge") || e.is("ins", "moveTo") && e.inner == e.end
}

var rangeMarks = strings.Fields("bookmarkStart bookmarkEnd commentRangeStart commentRangeEnd permStart permEnd")

// accept does so beneath an element.
func accept(parent *element) {
	var (
		joining  bool     // the paragraph before has lost its mark
		previous *element // the last paragraph or table that stays
	)
	for i, e := range parent.kids {
		switch {
		case isDeleted(e), isRecord(e):
			e.replace("")
		case e.is("ins", "moveTo"):
			e.part.replace(e.start, e.inner, "")
			e.part.replace(e.innerEnd, e.end, "")
			accept(e)
		case e.name == "p":
			rest := parent.kids[i+1:]
			next := slices.IndexFunc(rest, func(e *element) bool { return !e.is(rangeMarks...) && !isRecord(e) && !isDeleted(e) })
			followed, unmarked := next >= 0 && rest[next].name == "p", e.child("pPr").child("rPr").child("del", "moveFrom") != nil
			if unmarked && !joining && isEmptied(e) && (followed || previous.is("p")) {
				var marks strings.Builder
				for _, kid := range e.kids {
					if kid.is(rangeMarks...) {
						marks.WriteString(kid.raw())
					}
				}
				e.replace(marks.String())
				continue
			}
			acceptParagraph(e, joining, unmarked && followed)
			joining, previous = unmarked && followed, e
		default:
			if accept(e); e.name == "tbl" {
				previous = e
			}
		}
	}
}

func isEmptied(p *element) bool {
	empty := true
	p.walk(func(e *element) bool {
		empty = empty && (!e.parent.is("r") || e.name == "rPr") && e.name != "m:oMath"
		return empty && !isDeleted(e) && e.name != "pPr"
	})
	return empty
}

// acceptParagraph may run a paragraph on from the one before, and on into the one after. The first's properties stand.
func acceptParagraph(p *element, joined, joins bool) {
	switch pPr := p.child("pPr"); {
	case joined && p.inner == p.end:
		p.replace(p.endTag())
	case joined && pPr != nil:
		p.part.replace(p.start, pPr.end, "")
	case joined:
		p.part.replace(p.start, p.inner, "")
	}
	if joins {
		p.part.replace(p.innerEnd, p.end, "")
	}
	accept(p)
}
