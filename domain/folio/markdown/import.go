// Package markdown turns a contract into folios, a clause each, and folios back into the same contract.
//
// A clause's number is part of its text, so nothing is ever renumbered but by an edit that someone
// can see. Everything else that is not content (gaps, indentation, heading marks) is kept as layout.
package markdown

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/input"
)

// maxIndent bounds the indentation that is kept as layout, as it is repeated on every line.
const maxIndent = 4 * folio.MaxDepth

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

	root := folio.Outline{Layout: &folio.Layout{}, Children: front}
	if len(front) == 0 && len(top) == 1 && asTitle(firstHeading(top)) != "" {
		root = top[0].outline(0) // one heading over everything is the document's own
	} else {
		for _, c := range top {
			root.Children = append(root.Children, c.outline(1))
		}
		root.Name = cmp.Or(asTitle(titleIn(front)), asTitle(firstHeading(top)), fallbackTitle, "Untitled")
	}
	root.Kind = folio.Root

	count := 0
	root.Walk(func(*folio.Outline, int) { count++ })
	if count > folio.MaxFolios {
		return folio.Outline{}, errTooManyFolios
	}
	return root, nil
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
		Body:   folio.Body{Kind: folio.Data, Name: "Front matter", Fields: fields},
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
	document := &clause{block: &block{}}
	open := nesting{sections: []*clause{document}}
	for i := range blocks {
		c := &clause{block: &blocks[i], number: before + i + 1}
		_, c.width = indent(c.source)
		var next marker
		if i+1 < len(blocks) {
			next = blocks[i+1].marker
		}
		open.add(c, next)
		if c.depth > folio.MaxDepth {
			return nil, fault.InField("file", "nests more than %d deep at line %d; flatten it", folio.MaxDepth, c.line)
		}
	}
	return document.children, nil
}

// outline makes a heading a module, and a clause with subclauses a module whose first child is its own text.
func (c *clause) outline(depth int) folio.Outline {
	var o folio.Outline
	switch {
	case c.level > 0:
		o.Layout = &folio.Layout{Block: c.number, Depth: depth, Gap: c.gap, Level: c.level}
		o.Layout.Open, o.Name, o.Layout.Close = c.heading()
	case len(c.children) > 0:
		own := c.content(depth + 1)
		o.Name, o.Layout, o.Children = own.Name, &folio.Layout{Depth: depth}, []folio.Outline{own}
	default:
		return c.content(depth)
	}
	o.Kind = folio.Module
	for _, child := range c.children {
		o.Children = append(o.Children, child.outline(depth+1))
	}
	return o
}

func (c *clause) heading() (before, name, after string) {
	line, _, underlined := strings.Cut(c.source, "\n")
	if !underlined {
		parts := atxHeading.FindStringSubmatch(line)
		return parts[1], parts[3], parts[4]
	}
	before, _ = indent(line)
	name = strings.Trim(line, " \t")
	return before, name, c.source[len(before)+len(name):]
}

// content takes the indentation out of a block's text, where it would read as code.
func (c *clause) content(depth int) folio.Outline {
	layout := &folio.Layout{Block: c.number, Depth: depth, Gap: c.gap}
	space, _ := indent(c.source)
	space = space[:min(len(space), maxIndent)]
	text := c.source[len(space):]
	if flush := strings.ReplaceAll(text, "\n"+space, "\n"); indented(flush, space) == c.source {
		text, layout.Indent = flush, space
	} else {
		layout.Open = space // some later line is indented less
	}
	return folio.Outline{Body: folio.Body{Kind: folio.Content, Name: nameOf(text), Text: text}, Layout: layout}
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
