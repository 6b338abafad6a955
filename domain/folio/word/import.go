package word

import (
	"cmp"
	"slices"

	"docket/domain/fault"
	"docket/domain/folio"
)

// Import makes a document of a file's text as it is without its tracked changes, and proposals of those.
// finish may name the outline's root, and give it locks and guides. The root has a name only if the file has a paragraph styled as its title.
func Import(f *File, id folio.DocumentID, finish func(root *folio.Outline) error) (folio.Manuscript, folio.Delivery, error) {
	lines := f.lines(allRejected)
	d := drafter{folios: slices.Repeat([]int{folio.NoFolio}, len(f.paragraphs))}
	root := d.outline(nest(lines), 0, 0)
	root.Kind, root.Name = folio.Root, firstTitle(lines, func(l *line) bool { return f.styleName(l.element) == "title" })
	if err := cmp.Or(root.Fits(), finish(&root)); err != nil {
		return folio.Manuscript{}, folio.Delivery{}, err
	}
	root.Name = cmp.Or(root.Name, firstTitle(lines, func(l *line) bool { return l.look.Counter == nil }), "Untitled")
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

func firstTitle(lines []*line, is func(*line) bool) string {
	const early = 10
	if i := slices.IndexFunc(lines[:min(len(lines), early)], func(l *line) bool { return l.isTitle() && is(l) }); i >= 0 {
		return oneLine(lines[i].text())
	}
	return ""
}

// Entitle gives an outline a title, unless its file had one.
func Entitle(root *folio.Outline, title string) error {
	var c fault.Check
	c.OptionalLine("title", title)
	root.Name = cmp.Or(root.Name, title)
	return c.Err()
}
