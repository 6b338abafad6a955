package word

import (
	"cmp"
	"slices"

	"docket/domain/fault"
	"docket/domain/folio"
)

// Import makes a document of a file's text as it is without its tracked changes, and proposals of those.
// Its title is that of the file, else the fallback.
func Import(f *File, id folio.DocumentID, fallbackTitle string) (folio.Manuscript, folio.Delivery, error) {
	var c fault.Check
	if c.OptionalLine("title", fallbackTitle); c.Err() != nil {
		return folio.Manuscript{}, folio.Delivery{}, c.Err()
	}
	lines := f.lines(allRejected)
	d := drafter{folios: slices.Repeat([]int{folio.NoFolio}, len(f.paragraphs))}
	root := d.outline(nest(lines), 0, 0)
	root.Kind, root.Name = folio.Root, f.title(lines, fallbackTitle)
	if err := root.Fits(); err != nil {
		return folio.Manuscript{}, folio.Delivery{}, err
	}
	m, err := folio.NewManuscript(id, root)
	if err != nil {
		return m, folio.Delivery{}, err
	}
	r := newReception(f, folio.Standing{Folios: m.Folios(), Issued: d.next})
	r.folios = d.folios
	for _, u := range r.units {
		if n := r.folios[u.index]; u.before != nil {
			r.sent[n] = []*line{u.before}
			r.blame(n, u.authors(), false)
		}
	}
	delivery, err := r.deliver(nil)
	return m, delivery, err
}

func (f *File) title(lines []*line, fallback string) string {
	const early = 10
	var styled, first string
	for _, l := range lines[:min(len(lines), early)] {
		if name := oneLine(l.text()); l.isTitle() && f.styleName(l.element) == "title" {
			styled = cmp.Or(styled, name)
		} else if l.isTitle() && l.look.Counter == nil {
			first = cmp.Or(first, name)
		}
	}
	return cmp.Or(styled, fallback, first, "Untitled")
}
