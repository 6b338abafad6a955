// Package markdown turns a contract into folios, a clause each, and folios back into the same contract.
//
// A clause's number is part of its text, so it is renumbered only by an edit that someone
// can see. Everything else that is not content (gaps, indentation, heading marks) is kept as layout.
// Where edits have made a tree that Markdown cannot express, the export says the rest in comments, which an import reads.
package markdown

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/folio/numbering"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/input"
)

// maxIndent bounds the indentation that is kept as layout, as it is repeated on every line.
const maxIndent = 4 * folio.MaxDepth

const frontMatterName = "Front matter"

var errTooManyFolios = fault.InField("file", "would make more than %d folios; divide it into several documents", folio.MaxFolios)

// Import reads a Markdown file. Its title is the front matter's, else its first top-level heading,
// else the fallback.
func Import(file []byte, fallbackTitle string) (folio.Outline, error) {
	var c fault.Check
	c.OptionalLine("title", fallbackTitle)
	text, err := input.Text(file)
	if err = cmp.Or(err, c.Err()); err != nil {
		return folio.Outline{}, err
	}
	if len(text) > folio.MaxDocumentSize { // a smaller file may grow on its way from UTF-16
		return folio.Outline{}, fault.New(fault.TooLarge, "too_large",
			"A document holds at most %d MiB of text. Divide it into several.", folio.MaxDocumentSize>>20)
	}
	front, body := frontMatter(text)
	blocks, err := split(body, 1+strings.Count(text[:len(text)-len(body)], "\n"))
	if err != nil {
		return folio.Outline{}, err
	}
	if len(blocks)+len(front) == 0 {
		return folio.Outline{}, fault.InField("file", "is empty; send Markdown, or create a blank document with a title")
	}
	top, err := nest(blocks, len(front))
	if err != nil {
		return folio.Outline{}, err
	}

	root := assemble(front, top, fallbackTitle)
	count := 0
	root.Walk(func(*folio.Outline, int) { count++ })
	if count > folio.MaxFolios {
		return folio.Outline{}, errTooManyFolios
	}
	return root, nil
}

// assemble makes the root. The front matter is its first child, unless a hint has put that elsewhere.
func assemble(front []folio.Outline, top []*clause, fallbackTitle string) folio.Outline {
	root := folio.Outline{Layout: &folio.Layout{}}
	switch title := titleOfFile(front, top); {
	case len(top) > 0 && top[0].hint.Kind == documentHint:
		root.Name, top = cmp.Or(asTitle(top[0].name("")), title, fallbackTitle, "Untitled"), slices.Concat(top[0].children, top[1:])
	case len(top) == 1 && (top[0].hint.Kind == titleHint && top[0].level > 0 && asTitle(top[0].module(0).Name) != "" || isTitled(front, top)):
		root, top = top[0].module(0), top[0].children
	default:
		root.Name = cmp.Or(title, fallbackTitle, "Untitled")
	}
	root.Kind = folio.Root
	for _, c := range top {
		root.Children = append(root.Children, c.outline(1, &front))
	}
	root.Children = append(front, root.Children...)
	return root
}

// isTitled reports whether one heading stands over everything, and so is the document's own.
func isTitled(front []folio.Outline, top []*clause) bool {
	return len(front) == 0 && len(top) == 1 && asTitle(firstHeading(top)) != ""
}

func titleOfFile(front []folio.Outline, top []*clause) string {
	return cmp.Or(asTitle(titleIn(front)), asTitle(firstHeading(top)))
}

// frontMatter returns a data block for the YAML mapping that opens a file, if one does, and the rest.
// Anything else between two rules is ordinary text.
func frontMatter(text string) ([]folio.Outline, string) {
	yaml, rest, _ := input.FrontMatter(text)
	source := text[:len(text)-len(rest)]
	var fields jsontext.Value
	if len(source) > fault.MaxProse || input.YAML(yaml, &fields) != nil || fields.Kind() != '{' ||
		len(fields) > folio.MaxFolioSize || len(folio.FieldsOf(fields)) == 0 {
		return nil, text
	}
	return []folio.Outline{{
		Body:   folio.Body{Kind: folio.Data, Name: frontMatterName, Fields: fields},
		Layout: &folio.Layout{Block: 1, Depth: 1, Source: strings.TrimSuffix(source, "\n")},
	}}, rest
}

// asTitle returns a name if it would be taken as a title that someone typed, and otherwise "".
func asTitle(name string) string {
	var c fault.Check
	if c.Line("title", name); c.Err() != nil {
		return ""
	}
	return name
}

func titleIn(front []folio.Outline) string {
	var fields struct {
		Title string `json:"title"`
	}
	if len(front) == 0 || json.Unmarshal(front[0].Fields, &fields, json.MatchCaseInsensitiveNames(true)) != nil {
		return ""
	}
	return strings.Join(strings.Fields(fields.Title), " ")
}

// firstHeading returns the file's first heading, if that is a top-level one.
func firstHeading(top []*clause) string {
	for _, c := range top {
		if c.level == 1 {
			_, name, _ := c.heading()
			return name
		} else if c.level > 1 {
			break
		}
	}
	return ""
}

func nest(blocks []block, before int) ([]*clause, error) {
	open := newNesting()
	if len(blocks) > 0 && blocks[0].hint.Kind == documentHint {
		before-- // it is no folio's block
	}
	for i := range blocks {
		var next numbering.Marker
		if i+1 < len(blocks) {
			next = blocks[i+1].marker
		}
		c := open.add(&blocks[i], next)
		if c.number = before + i + 1; c.depth > folio.MaxDepth {
			return nil, fault.InField("file", "nests more than %d deep at line %d; flatten it", folio.MaxDepth, c.line)
		}
	}
	return open.sections[0].children, nil
}

// outline makes a folio of a clause, with all that is beneath it. It takes the front matter if that belongs there.
func (c *clause) outline(depth int, front *[]folio.Outline) (o folio.Outline) {
	switch {
	case c.level > 0 || len(c.children) > 0 || c.hint.makesModule():
		o = c.module(depth)
	case c.hint.Kind == frontMatterHint && len(*front) > 0:
		o, *front = (*front)[0], nil
		o.Name, o.Layout.Depth = c.name(o.Name), depth
	default:
		o = c.content(depth)
		if name, fields, ok := c.hint.table(o.Text); ok {
			o.Body = folio.Body{Kind: folio.Data, Name: c.name(name), Fields: fields}
		}
	}
	for _, child := range c.children {
		o.Children = append(o.Children, child.outline(depth+1, front))
	}
	return o
}

// module keeps a heading once. A heading, or a clause that is only a number and a title, is the module's name. Any other
// clause is the first child of a module that goes by its number and title.
func (c *clause) module(depth int) folio.Outline {
	o := folio.Outline{Body: folio.Body{Kind: folio.Module}, Layout: &folio.Layout{Block: c.number, Depth: depth, Gap: c.gap, Level: c.level}}
	if c.level > 0 {
		o.Layout.Open, o.Name, o.Layout.Close = c.heading()
		return o
	}
	own := c.content(depth + 1)
	if c.hint.makesModule() && c.hint.Kind != clauseHint || c.hint.Kind == "" && Heading(own.Text) != "" {
		o.Name, o.Layout.Indent, o.Layout.Source = c.name(nameInHeading(own.Text)), own.Layout.Open+own.Layout.Indent, own.Text
	} else {
		o.Name, o.Children = *cmp.Or(c.hint.Module, new(NameOf(own.Text))), []folio.Outline{own}
		o.Layout = &folio.Layout{Depth: depth, OwnName: c.hint.Module != nil, OwnText: true}
	}
	return o
}

// heading finds a heading's name. A hint can say only where that begins and ends, so it never outweighs an edit of the file.
func (b *block) heading() (before, name, after string) {
	if name = b.name(""); strings.TrimSpace(name) != "" {
		if i := strings.LastIndex(b.source, name); i >= 0 {
			return b.source[:i], name, b.source[i+len(name):]
		}
	}
	line, _, underlined := strings.Cut(b.source, "\n")
	if !underlined {
		parts := atxHeading.FindStringSubmatch(line)
		return parts[1], parts[3], parts[4]
	}
	before, _ = indent(line)
	name = strings.Trim(line, " \t")
	return before, name, b.source[len(before)+len(name):]
}

func (c *clause) content(depth int) folio.Outline {
	text, layout := c.text()
	layout.Block, layout.Depth, layout.Gap, layout.OwnName = c.number, depth, c.gap, c.hint.Name != nil
	return folio.Outline{Body: folio.Body{Kind: folio.Content, Name: c.name(NameOf(text)), Text: text}, Layout: &layout}
}

// text takes the indentation out of a block, where it would read as code.
func (b *block) text() (_ string, layout folio.Layout) {
	space, _ := indent(b.source)
	if b.hint.Until != "" {
		space = b.hint.indent
	}
	space = space[:min(len(space), maxIndent)]
	text := strings.TrimPrefix(b.source, space)
	if flush := strings.ReplaceAll(text, "\n"+space, "\n"); indented(flush, space) == b.source {
		text, layout.Indent = flush, space
	} else {
		layout.Open = space // some later line is indented less
	}
	return text, layout
}

// indented puts space before each line of text that is not empty.
func indented(text, space string) string {
	if space == "" {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(space)
		}
		out.WriteString(line)
	}
	return out.String()
}
