package folio

import (
	"cmp"

	"docket/domain/access"
	"docket/domain/fault"
)

// Copy returns the outline of a new document with this one's folios, guides and locks. An empty title keeps the present one.
// nameOf gives the name that a block with some text goes by.
func (d *Document) Copy(by access.Principal, title string, nameOf func(text string) string) (Outline, error) {
	if err := by.May(access.Viewer, "document", d.audience); err != nil {
		return Outline{}, err
	}
	var c fault.Check
	c.OptionalLine("title", title)
	root := d.root.copy(nameOf)
	root.Name, root.CopyOf = cmp.Or(title, root.Name), d.ID
	if retitled := d.root.renamed || root.Name != d.root.Name; retitled && root.Layout != nil && root.Layout.Level == 0 && root.Layout.Word == nil {
		root.Layout = &Layout{Level: 1, Open: "# "} // its file had no heading for the title that it has been given
	}
	return root, c.Err()
}

// IsWord reports whether the document began as a Word file.
func (d *Document) IsWord() bool { return d.root.folio().IsWord() }

// copy settles what only the node's past would tell: whose name it has, and whether its first child leads it.
func (n *node) copy(nameOf func(string) string) Outline {
	o := Outline{Body: n.Body, Layout: n.layout, Locked: n.locked}
	switch {
	case !n.folio().NameIsCopy():
	case n.renamed:
		own := *n.layout
		own.OwnName, o.Layout = true, &own
	case n.Kind == Content && n.revision > 1:
		o.Name = nameOf(n.Text)
	}
	for _, child := range n.children {
		o.Children = append(o.Children, child.copy(nameOf))
	}
	if len(o.Children) > 0 && n.lead() == nil {
		first := n.children[0].folio()
		if first.ID = n.id.Document().Folio(n.id.Number() + 1); first.Leads(n.folio()) { // as it would, numbered afresh
			o.Children[0].Layout = nil
		}
	}
	return o
}

// TakeAfter gives an outline that was read from a copy's file what the file could not say: its title, its source, and
// the locks and guides of the folios that open with the same words.
func (o *Outline) TakeAfter(source Outline) {
	type opening struct {
		kind Kind
		text string
	}
	openingOf := func(o *Outline) opening {
		first := o
		for len(first.Children) > 0 && (first.Name == "" || first.Layout != nil && first.Layout.OwnText) {
			first = &first.Children[0]
		}
		return opening{o.Kind, cmp.Or(first.Text, first.Name)}
	}
	o.Name, o.CopyOf = source.Name, source.CopyOf
	waiting := map[opening][]*Outline{}
	source.Walk(func(was *Outline, _ int) { waiting[openingOf(was)] = append(waiting[openingOf(was)], was) })
	o.Walk(func(now *Outline, _ int) {
		if key := openingOf(now); len(waiting[key]) > 0 {
			now.Locked, now.Guide, waiting[key] = waiting[key][0].Locked, waiting[key][0].Guide, waiting[key][1:]
		}
	})
}
