package word

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/domain/folio/numbering"
)

const (
	declaration            = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	typesNamespace         = "http://schemas.openxmlformats.org/package/2006/content-types"
	relationshipsNamespace = "http://schemas.openxmlformats.org/package/2006/relationships"
	relationshipTypes      = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
	partTypes              = "application/vnd.openxmlformats-officedocument.wordprocessingml."
)

var (
	//go:embed template/document.xml
	blankDocument string
	//go:embed template/styles.xml
	blankStyles string
	//go:embed template/numbering.xml
	blankNumbering string
	//go:embed template/footer.xml
	blankFooter string
	//go:embed template/settings.xml
	blankSettings string
)

// blankFile returns one with styles and no text, for a document that has never been a Word file.
func blankFile() (*File, error) {
	relationship := func(kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="%s" Type="%s%[1]s" Target="%[3]s"/>`, kind, relationshipTypes, target)
	}
	relationships := func(all string) string {
		return declaration + `<Relationships xmlns="` + relationshipsNamespace + `">` + all + `</Relationships>`
	}
	parts := map[string]string{"word/document.xml": blankDocument, "_rels/.rels": relationships(relationship("officeDocument", "word/document.xml"))}
	types, related := `<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>`+
		`<Override PartName="/word/document.xml" ContentType="`+MediaType+`.main+xml"/>`, ""
	for _, p := range [][2]string{{"styles", blankStyles}, {"numbering", blankNumbering}, {"footer", blankFooter}, {"settings", blankSettings}} {
		parts["word/"+p[0]+".xml"] = p[1]
		types += fmt.Sprintf(`<Override PartName="/word/%s.xml" ContentType="%s%[1]s+xml"/>`, p[0], partTypes)
		related += relationship(p[0], p[0]+".xml")
	}
	parts["[Content_Types].xml"], parts["word/_rels/document.xml.rels"] = declaration+`<Types xmlns="`+typesNamespace+`">`+types+`</Types>`, relationships(related)
	var out bytes.Buffer
	data, err := finish(zip.NewWriter(&out), &out, parts)
	if err != nil {
		return nil, err
	}
	return Read(data)
}

// clauseParser knows no lists, as a clause's number is part of its text, and no indented code.
var clauseParser = parser.NewParser(
	parser.WithBlockParsers(util.Prioritized(parser.NewThematicBreakParser(), 1), util.Prioritized(parser.NewATXHeadingParser(), 2),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 3), util.Prioritized(parser.NewBlockquoteParser(), 4), util.Prioritized(parser.NewParagraphParser(), 5)),
	parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 1)),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 1)),
)

var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

// The template has this many of each kind of style, and indents each by a step.
const (
	styleLevels = 5
	indentStep  = 720
)

// markdownBlocks returns those of a folio of Markdown, which is beneath some headings, and then some clauses.
func markdownBlocks(f *node, headings, clauses int) (blocks []*block) {
	children, name := f.children, strings.TrimSpace(withoutAsides(f.Name))
	switch number, _ := typedNumber(name); {
	case f.Kind == folio.Data && f.Layout != nil && f.Layout.Source != "": // front matter is no part of the text
	case f.Kind == folio.Data:
		blocks = []*block{{name: true, spans: []span{{text: wording(f)}}, style: indented("BodyText", clauses)}}
	case f.Kind == folio.Content:
		blocks = contentBlocks(f.Text, clauses)
	case f.Kind == folio.Root:
		blocks = []*block{{name: true, spans: []span{{text: name}}, style: styled("Title")}}
	case len(children) > 0 && markdown.OpensWith(f.Folio, children[0].Folio):
		blocks, children, clauses = markdownBlocks(children[0], headings, clauses), children[1:], clauses+1
	case number != "":
		clauses++
		blocks = []*block{{name: true, spans: hanging([]span{{text: name}}, number), style: styled(fmt.Sprint("ClauseHeading", min(clauses, styleLevels)))}}
	case name != "":
		headings++
		blocks = []*block{{name: true, spans: []span{{text: name}}, style: styled(fmt.Sprint("Heading", min(headings, styleLevels)))}}
	}
	if len(children) == len(f.children) {
		for _, b := range blocks {
			b.walk(func(b *block) { b.folio = f.ID.Number() })
		}
	}
	for _, child := range children {
		blocks = append(blocks, markdownBlocks(child, headings, clauses)...)
	}
	return blocks
}

func styled(style string) string { return `<w:pStyle w:val="` + style + `"/>` }

func indented(style string, steps int) string {
	if steps == 0 {
		return styled(style)
	}
	return styled(style) + fmt.Sprintf(`<w:ind w:left="%d"/>`, min(steps, styleLevels)*indentStep)
}

// hanging puts a tab after a clause's number.
func hanging(spans []span, number string) []span {
	at := len(number)
	for i, s := range spans {
		if at < len(s.text) {
			spans[i].text = s.text[:at] + "\t" + strings.TrimLeft(s.text[at:], " \t\u00a0")
			break
		}
		at -= len(s.text)
	}
	return spans
}

func contentBlocks(content string, clauses int) (blocks []*block) {
	content = strings.TrimSpace(withoutAsides(content))
	mark := numbering.BulletOf(content)
	if !strings.Contains(content, "```") {
		content = indentation.ReplaceAllString(content, "")
	}
	source := []byte(content[len(mark):])
	var read func(n ast.Node, style string)
	read = func(n ast.Node, style string) {
		for n = n.FirstChild(); n != nil; n = n.NextSibling() {
			switch n.(type) {
			case *ast.Blockquote:
				read(n, "Quote")
			case *ast.FencedCodeBlock:
				blocks = append(blocks, &block{spans: trimmed([]span{{text: string(n.Lines().Value(source))}}), style: indented("Code", clauses)})
			case *tables.Table:
				blocks = append(blocks, tableBlock(n, source))
			default:
				b := &block{spans: trimmed(inlines(n, source)), style: indented(style, clauses)}
				number, _ := typedNumber(plain(b.spans))
				switch first := len(blocks) == 0; {
				case len(b.spans) == 0:
					continue
				case first && number != "" && strings.HasPrefix(plain(b.spans), number):
					clauses++
					b.spans, b.style = hanging(b.spans, number), styled(fmt.Sprint("Clause", min(clauses, styleLevels)))
				case first && mark != "":
					b.style = styled("ListBullet") + fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="1"/></w:numPr>`, min(clauses, styleLevels-1))
					clauses++
				}
				blocks = append(blocks, b)
			}
		}
	}
	read(clauseParser.Parse(text.NewReader(source)), "BodyText")
	return blocks
}

func tableBlock(table ast.Node, source []byte) *block {
	b, style := &block{}, "TableHeading"
	for row := table.FirstChild(); row != nil; row, style = row.NextSibling(), "TableText" {
		var cells []*block
		for c := row.FirstChild(); c != nil; c = c.NextSibling() {
			cells = append(cells, &block{column: len(cells) + 1, spans: trimmed(inlines(c, source)), style: styled(style)})
		}
		b.rows = append(b.rows, cells)
	}
	return b
}
