package word

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"docket/domain/fault"
	"docket/domain/folio"
)

// said returns the text of one of the file's comments.
func (f *File) said(comment *element) string {
	var rows []string
	for _, p := range comment.all("p") {
		l := &line{}
		l.add(&paragraph{pieces: f.piecesOf(p)}, allAccepted)
		rows = append(rows, l.text())
	}
	text := strings.TrimSpace(strings.Join(rows, "\n"))
	return strings.ToValidUTF8(text[:min(len(text), fault.MaxProse)], "")
}

func (f *File) allComments() []*element {
	if f == nil || f.comments == nil {
		return nil
	}
	return f.comments.root.all("comment")
}

// newComments returns those that were not in the file that was sent, each at the folio where it begins, or else at the one before.
func (r *reception) newComments(sent *File) (comments []folio.Remark) {
	had := map[[2]string]int{}
	for _, c := range sent.allComments() {
		had[[2]string{c.attr("author"), oneLine(sent.said(c))}]++
	}
	anchors, last := map[string]folio.ID{}, r.tree[0]
	for _, p := range r.file.paragraphs {
		if last = cmp.Or(r.tree[r.folios[p.index]], last); r.file.comments != nil {
			p.walk(func(e *element) bool {
				if id := e.attr("id"); e.is("commentRangeStart", "commentReference") {
					anchors[id] = cmp.Or(anchors[id], last.ID)
				}
				return true
			})
		}
	}
	for _, c := range r.file.allComments() {
		author, text := c.attr("author"), r.file.said(c)
		key := [2]string{author, oneLine(text)}
		if had[key]--; had[key] < 0 && text != "" {
			comments = append(comments, folio.Remark{Anchor: cmp.Or(anchors[c.attr("id")], r.tree[0].ID), Author: gist([]string{author}), Text: text})
		}
	}
	return comments
}

// addComments puts in those for the other side that the file lacks. Each is shown by the first block at or beneath its anchor.
func (x *exporter) addComments(comments []folio.Remark) error {
	type remark struct {
		folio int
		text  string
	}
	had, texts := map[remark]bool{}, map[string]string{}
	for _, c := range x.allComments() {
		texts[c.attr("id")] = oneLine(x.said(c))
	}
	for _, p := range x.paragraphs {
		if len(comments) > 0 {
			for _, reference := range p.all("commentReference") {
				had[remark{x.folios[p.index], texts[reference.attr("id")]}] = true
			}
		}
	}
	var added strings.Builder
	for _, c := range comments {
		at, anchor := x.first, x.tree[c.Anchor.Number()]
		if anchor == nil {
			anchor = x.tree[0] // it has been removed
		}
		var found *block
		anchor.walk(func(f *node) { found = cmp.Or(found, x.firstOf[f.ID.Number()]) })
		if at = cmp.Or(found, at); at == nil || had[remark{at.folio, oneLine(c.Text)}] {
			continue
		}
		attributes := x.stamp()
		at.comments = append(at.comments, x.lastID)
		fmt.Fprintf(&added, `<w:comment%s><w:p><w:r><w:annotationRef/></w:r><w:r>%s</w:r></w:p></w:comment>`, attributes, runContent(c.Text, "t"))
	}
	if added.Len() == 0 {
		return nil
	} else if x.comments != nil {
		x.comments.root.putLast(added.String())
		return nil
	}
	return x.addCommentsPart(added.String())
}

func (x *exporter) addCommentsPart(comments string) error {
	name := path.Join(path.Dir(x.main.name), "comments.xml")
	for x.entries[strings.ToLower(name)] != nil {
		name = strings.TrimSuffix(name, ".xml") + "1.xml"
	}
	types, err := x.part("[Content_Types].xml")
	if types == nil {
		return cmp.Or(err, damaged("it has no list of content types"))
	}
	x.added[name] = declaration + `<w:comments xmlns:w="` + wordNamespace + `">` + comments + `</w:comments>`
	types.root.putLast(`<Override xmlns="` + typesNamespace + `" PartName="/` + escape(name) + `" ContentType="` + partTypes + `comments+xml"/>`)
	relationship := `<Relationship xmlns="` + relationshipsNamespace + `" Id="rIdComments" Type="` + relationshipTypes + `comments" Target="` + path.Base(name) + `"/>`
	if relationships := x.parts[strings.ToLower(relationshipsOf(x.main.name))]; relationships != nil {
		relationships.root.putLast(relationship)
	} else {
		x.added[relationshipsOf(x.main.name)] = declaration + `<Relationships xmlns="` + relationshipsNamespace + `">` + relationship + `</Relationships>`
	}
	return nil
}

// commentMarks returns what goes at the start of a paragraph that has some comments, and at its end.
func commentMarks(ids []int) (start, end string) {
	for _, id := range ids {
		start += fmt.Sprintf(`<w:commentRangeStart w:id="%d"/>`, id)
		end += fmt.Sprintf(`<w:commentRangeEnd w:id="%d"/><w:r><w:commentReference w:id="%[1]d"/></w:r>`, id)
	}
	return start, end
}
