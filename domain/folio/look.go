package folio

// A Role is what a module stands for, where that is no part of the wording.
type Role string

// The roles. A table's children are rows. A row's, and those of the notes, each have a column.
const (
	Table Role = "table"
	Row   Role = "row"
	Notes Role = "notes"
)

// A Place says how to lay out a folio of a Word file.
type Place struct {
	Role    Role   `json:"role,omitempty" enum:"table,row,notes" doc:"Of a module that is a table, one of its rows, or the footnotes or endnotes."`
	Column  int    `json:"column,omitzero" doc:"In a row, its cell's first column, from 1. Among the notes, its note's number."`
	Span    int    `json:"span,omitzero" doc:"How many columns its cell takes, if more than one."`
	Heading int    `json:"heading,omitzero" doc:"Its level, if its style is a heading's."`
	Align   string `json:"align,omitempty" enum:"center,right"`
}

// A Look is what Docket keeps of how a folio is set in Word. The rest is in the file.
type Look struct {
	Place
	Counter *Counter `json:"counter,omitzero"`
	// Parent is the number of the folio that it was under. Under any other, it looks like its neighbours.
	Parent int `json:"parent,omitzero"`
}

// A Setting is how a folio of a Word file is set where it now stands.
type Setting struct {
	Look
	// Label is the number or the bullet that Word shows before it.
	Label string
	// Model is the folio that it is set like, which may be itself, or none.
	Model ID
}

// IsWord reports whether a document, by its root, began as a Word file.
func (f Folio) IsWord() bool { return f.Layout != nil && f.Layout.Word != nil }

// IsParagraph reports whether a folio of a Word file is a paragraph there: a block, or a module whose name is its heading.
func (f Folio) IsParagraph() bool {
	return f.Kind.IsBlock() || f.Kind == Module && f.Name != "" && (f.Layout == nil || !f.Layout.OwnText)
}

// Settings works out those of a document's folios, given in reading order. It returns nil unless the document began as a Word file.
func Settings(folios []Folio) []Setting {
	if !folios[0].IsWord() {
		return nil
	}
	t := typesetter{folios: folios, settings: make([]Setting, len(folios)), children: make([][]int, len(folios)), own: make([]bool, len(folios))}
	index, depths := make(map[ID]int, len(folios)), make([]int, len(folios))
	for i, f := range folios {
		if index[f.ID] = i; i > 0 {
			parent := index[f.ParentID]
			t.children[parent], depths[i] = append(t.children[parent], i), depths[parent]+1
			t.own[i] = f.IsWord() && f.Layout.Word.Parent == f.ParentID.Number() &&
				(f.Layout.Depth == depths[i] || f.Layout.Word.Column > 0 || f.Layout.Word.Role != "")
		}
	}
	t.set(0, 0)
	var count Count
	for i, f := range folios {
		if s := &t.settings[i]; !f.IsParagraph() {
			s.Counter, s.Heading = nil, 0
		} else if s.Counter != nil {
			s.Label = count.Next(s.Counter)
		}
	}
	return t.settings
}

// A typesetter knows folios by their places in reading order. 0, which is the root's, stands for none.
type typesetter struct {
	folios   []Folio
	settings []Setting
	children [][]int
	own      []bool // it stands where its own look is right
}

// set chooses the settings of a folio's children. One that is new, or has moved, is set like a sibling, or else like a child of its parent's model.
func (t *typesetter) set(parent, model int) {
	children := t.children[parent]
	if len(children) == 0 {
		return
	}
	before := t.firstModel(parent)
	if before == 0 && model != 0 {
		before = t.firstModel(model)
	}
	for n, i := range children {
		like := before
		switch {
		case t.own[i]:
			if like = i; t.isModel(parent, i) {
				before = i
			}
		case t.folios[i].Leads(t.folios[parent]):
			like = model
		case t.settings[parent].Role == Row && model != parent && model != 0: // a new row's blocks go in a cell each
			like = t.cell(model, n)
		}
		t.settings[i] = t.like(i, like)
		t.set(i, like)
	}
}

func (t *typesetter) firstModel(parent int) int {
	for _, i := range t.children[parent] {
		if t.own[i] && t.isModel(parent, i) {
			return i
		}
	}
	return 0
}

func (t *typesetter) isModel(parent, child int) bool {
	f := t.folios[child]
	return f.Layout.Word.Role != Table && f.Layout.Word.Role != Notes && !f.Leads(t.folios[parent])
}

// cell returns the first folio of a row's nth cell, or of its last.
func (t *typesetter) cell(row, n int) (first int) {
	for _, i := range t.children[row] {
		if t.own[i] && n >= 0 && (first == 0 || t.folios[i].Layout.Word.Column != t.folios[first].Layout.Word.Column) {
			first, n = i, n-1
		}
	}
	return first
}

func (t *typesetter) like(i, model int) (s Setting) {
	if model != i && model != 0 {
		if children := t.children[model]; len(children) > 0 && t.own[children[0]] && t.folios[children[0]].Leads(t.folios[model]) {
			model = children[0]
		} else if look := t.folios[model].Layout.Word; t.folios[i].Kind.IsBlock() && look.Heading > 0 && look.Counter == nil {
			model = t.firstModel(model) // plain text does not become a heading by following one
			return t.like(i, model)
		}
	}
	if model != 0 {
		s.Look, s.Model = *t.folios[model].Layout.Word, t.folios[model].ID
	}
	if f := t.folios[i]; f.IsWord() && f.Layout.Word.Role != "" {
		s.Role = f.Layout.Word.Role
	} else if f.Kind.IsBlock() {
		s.Role = ""
	}
	return s
}
