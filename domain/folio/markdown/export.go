package markdown

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/domain/input"
)

// Export writes a document's folios, given in reading order, as Markdown. A folio that stands where it
// was imported is written as it was found. One that is new, or has a new parent, follows its neighbours.
func Export(folios []folio.Folio) string {
	w := writer{children: map[folio.ID][]*folio.Folio{}, settled: settled(folios)}
	for i := range folios[1:] {
		f := &folios[i+1]
		w.children[f.ParentID] = append(w.children[f.ParentID], f)
	}
	w.folio(&folios[0], setting{level: 1})
	return w.out.String()
}

// A setting is how a folio is written at some place in the tree if it has no layout of its own there.
type setting struct {
	indent  string
	level   int  // of a heading
	clauses bool // it stands among clauses, where a heading would cut the contract in two
	tight   bool // they have no blank lines between them
}

type writer struct {
	children map[folio.ID][]*folio.Folio
	settled  map[folio.ID]bool
	out      strings.Builder
	block    int  // the number of the last block written, or -1 for a new one
	clause   bool // whether that began with a marker
}

// settled finds the folios whose layouts still describe their places: those under the same ancestors
// as in the file. An import numbers folios in reading order, so their ids and depths give the file's tree.
func settled(folios []folio.Folio) map[folio.ID]bool {
	imported := make([]*folio.Folio, 0, len(folios))
	for i := range folios {
		if folios[i].Layout != nil {
			imported = append(imported, &folios[i])
		}
	}
	slices.SortFunc(imported, func(a, b *folio.Folio) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	found, lastAt := make(map[folio.ID]bool, len(imported)), map[int]folio.ID{}
	for _, f := range imported {
		found[f.ID] = f.Kind == folio.Root || found[f.ParentID] && f.ParentID == lastAt[f.Layout.Depth-1]
		lastAt[f.Layout.Depth] = f.ID
	}
	return found
}

func (w *writer) folio(f *folio.Folio, at setting) {
	switch f.Kind {
	case folio.Content:
		text := indented(strings.TrimRight(f.Text, "\n"), at.indent)
		if w.settled[f.ID] {
			text = f.Layout.Open + indented(strings.TrimRight(f.Text, "\n"), f.Layout.Indent)
		}
		w.write(f, at, text)
	case folio.Data:
		w.write(f, at, w.data(f, at))
	case folio.Root, folio.Module:
		w.module(f, at)
	}
}

func (w *writer) module(f *folio.Folio, at setting) {
	children := w.children[f.ID]
	inner := setting{indent: at.indent, level: at.level + 1, clauses: at.clauses, tight: at.tight}
	opensWithName := f.Kind == folio.Module && len(children) > 0 && opensWith(children[0].Text, f.Name)
	var isClause bool
	switch {
	case w.settled[f.ID] && f.Layout.Level > 0:
		w.write(f, at, f.Layout.Open+f.Name+f.Layout.Close)
		inner = setting{level: f.Layout.Level + 1}
	case f.Layout != nil && f.Layout.Level == 0, f.Name == "", opensWithName:
		isClause = f.Kind == folio.Module // its first child is all the heading that it needs
	case at.clauses:
		w.write(f, at, at.indent+"**"+f.Name+"**")
	default:
		w.write(f, at, strings.Repeat("#", min(at.level, 6))+" "+f.Name)
		inner.indent = ""
	}

	if isClause && len(children) > 0 && children[0].Kind == folio.Content {
		own := children[0]
		w.folio(own, inner)
		inner, children = w.like(own, inner), children[1:]
		inner.clauses = true
		if m := markerOf(own.Text); m.found() && !m.heads() {
			inner.indent += "    "
		}
	}
	// What comes before the first settled child follows that child; the rest follow the one before.
	for _, child := range children {
		if w.settled[child.ID] {
			inner = w.like(child, inner)
			break
		}
	}
	for _, child := range children {
		inner = w.like(child, inner)
		w.folio(child, inner)
	}
}

// opensWith reports whether a clause's text begins with a number or emphasis, and the given title.
func opensWith(text, name string) bool {
	line, _, _ := strings.Cut(text, "\n")
	m := markerOf(line)
	plain := strings.TrimLeft(tag.ReplaceAllString(m.rest, ""), "*_# ")
	return (m.found() || plain != line) && (strings.HasPrefix(plain, name) || nameOf(text) == name)
}

// like returns the setting of a sibling that is to look like f.
func (w *writer) like(f *folio.Folio, at setting) setting {
	switch {
	case !w.settled[f.ID] || f.Kind == folio.Data:
	case f.Layout.Level > 0:
		at.level, at.indent, at.clauses = f.Layout.Level, "", false
	case f.Kind == folio.Content:
		at.indent, at.tight = f.Layout.Open+f.Layout.Indent, f.Layout.Gap == "" && f.Layout.Block > 1
		at.clauses = at.clauses || markerOf(f.Text).class != uncounted
	case len(w.children[f.ID]) > 0:
		at = w.like(w.children[f.ID][0], at)
	}
	return at
}

func (w *writer) write(f *folio.Folio, at setting, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	clause := markerOf(strings.TrimLeft(text, " \t")).found()
	block := -1
	if f.Layout != nil {
		block = f.Layout.Block
	}
	switch {
	case block > 0 && block == w.block+1:
		w.out.WriteString(f.Layout.Gap)
	case w.out.Len() > 0 && (!at.tight || !clause || !w.clause):
		w.out.WriteByte('\n')
	}
	w.out.WriteString(text)
	w.out.WriteByte('\n')
	w.block, w.clause = block, clause
}

// data writes front matter while that still opens the file, and any other data block as a table.
func (w *writer) data(f *folio.Folio, at setting) string {
	fields := folio.FieldsOf(f.Fields)
	if f.Layout != nil && w.out.Len() == 0 {
		var imported jsontext.Value
		if yaml, _, _ := input.FrontMatter(f.Layout.Source); input.YAML(yaml, &imported) == nil && folio.SameJSON(imported, f.Fields) {
			return f.Layout.Source
		}
		lines := []string{"---"}
		for _, field := range fields {
			name, _ := json.Marshal(field.Name) // JSON is YAML
			if plainKey.MatchString(field.Name) {
				name = []byte(field.Name)
			}
			lines = append(lines, string(name)+": "+string(field.Value))
		}
		return strings.Join(append(lines, "---"), "\n")
	}

	heading := "Field"
	if f.Name != "" {
		heading = f.Name
	}
	rows := []string{"| " + cell.Replace(heading) + " | Value |", "|---|---|"}
	for _, field := range fields {
		var value string
		if field.Value.Kind() != '"' || json.Unmarshal(field.Value, &value) != nil {
			value = string(field.Value)
		}
		rows = append(rows, "| "+cell.Replace(field.Name)+" | "+cell.Replace(value)+" |")
	}
	return indented(strings.Join(rows, "\n"), at.indent)
}

var (
	plainKey = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	// cell keeps a value from ending its cell or its row, or from opening a tag.
	cell = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")
)
