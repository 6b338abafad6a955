package folio

import (
	"strings"

	"docket/domain/folio/numbering"
)

// A wording is a document as its numbering sees it. A module and the block that holds its own text are one clause.
type wording struct {
	clauses  []numbering.Clause
	clauseOf map[ID]ID
	words    []phrase
}

// A phrase is a text or a name that may hold a number or a reference.
type phrase struct {
	folio  ID
	isName bool
	text   string
}

func (t *tree) wording(moved map[ID]bool) wording {
	var folios []Folio
	t.root.walk(func(n *node) { folios = append(folios, n.folio()) })
	settings := Settings(folios)
	w := wording{clauseOf: make(map[ID]ID, len(folios))}
	for i, f := range folios {
		n, label := t.nodes[f.ID], ""
		if settings != nil {
			label = settings[i].Label
		}
		name := n.ownName()
		if name != "" && n.Kind != Root {
			w.words = append(w.words, phrase{n.id, true, name})
		}
		if n.Text != "" {
			w.words = append(w.words, phrase{n.id, false, n.Text})
		}
		if n.opensParent() {
			module := &w.clauses[len(w.clauses)-1]
			w.clauseOf[n.id], module.Opening = n.parent.id, n.Text
			if label != "" {
				module.Label = label
			}
			continue
		}
		c := numbering.Clause{ID: string(n.id), Parent: string(f.ParentID), Opening: name, Label: label, Moved: moved[n.id]}
		if n.Kind == Content {
			c.Opening = n.Text
		}
		w.clauses, w.clauseOf[n.id] = append(w.clauses, c), n.id
	}
	return w
}

func (w wording) texts() []string {
	texts := make([]string, len(w.words))
	for i := range w.words {
		texts[i] = w.words[i].text
	}
	return texts
}

// ownName returns a folio's name, unless that follows a text by itself.
func (n *node) ownName() string {
	if !n.renamed && n.folio().NameIsCopy() && (n.Kind == Content || n.lead() != nil) {
		return ""
	}
	return n.Name
}

var emphasis = strings.NewReplacer("*", "", "_", "", `\`, "")

// opensParent reports whether a block is its module's own text: it leads it, or the module's name only repeats its opening.
func (n *node) opensParent() bool {
	module := n.parent
	switch {
	case n.Kind != Content || module.Kind != Module || module.children[0] != n:
		return false
	case module.lead() == n:
		return true
	case module.layout != nil && module.layout.Block > 0:
		return false
	case module.Name == "":
		return module.layout == nil
	}
	m := numbering.MarkerOf(n.Text)
	plain := func(text string) string { return emphasis.Replace(numbering.Tag.ReplaceAllString(text, "")) }
	return m.Class != numbering.Uncounted &&
		(strings.HasPrefix(m.Label+" "+plain(m.Rest), module.Name) || !m.First() && strings.HasPrefix(plain(m.Rest), module.Name))
}
