package word

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
)

// Markdown writes a document that began as a Word file, from its folios in reading order. Its labels are written as text.
func Markdown(folios []folio.Folio) string {
	return strings.Join(markdownParagraphs(treeOf(folios)[0]), "\n\n") + "\n"
}

func markdownParagraphs(f *node) (paragraphs []string) {
	switch {
	case f.setting.Role == folio.Table:
		return []string{markdownTable(f)}
	case f.setting.Role == folio.Notes:
		paragraphs = []string{"## " + f.Name}
	case f.IsParagraph():
		text := strings.TrimSpace(f.setting.Label + " " + wording(f))
		if f.parent.setting.Role == folio.Notes {
			text = fmt.Sprintf("[%d] %s", f.setting.Column, text)
		} else if f.Kind == folio.Module && f.setting.Label == "" && f.setting.Heading > 0 {
			text = strings.Repeat("#", min(f.setting.Heading, 6)) + " " + text
		}
		paragraphs = []string{strings.ReplaceAll(text, "\n", "  \n")}
	}
	for _, child := range f.children {
		paragraphs = append(paragraphs, markdownParagraphs(child)...)
	}
	return slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" })
}

func markdownTable(table *node) string {
	var (
		rows  [][]string
		width = 1
	)
	for _, row := range table.children {
		var cells []string
		blocks := row.children
		if row.Kind.IsBlock() {
			blocks = []*node{row}
		}
		for _, f := range blocks {
			cells = append(cells, make([]string, max(max(f.setting.Column, 1)-len(cells), 0))...)
			last := &cells[len(cells)-1]
			*last = strings.TrimPrefix(*last+"<br>"+inCell.Replace(strings.Join(markdownParagraphs(f), "\n")), "<br>")
		}
		rows, width = append(rows, cells), max(width, len(cells))
	}
	for i := range rows {
		rows[i] = append(rows[i], make([]string, width-len(rows[i]))...)
	}
	return pipeTable(rows)
}

func pipeTable(rows [][]string) string {
	var lines []string
	for _, cells := range rows {
		if lines = append(lines, "| "+strings.Join(cells, " | ")+" |"); len(lines) == 1 {
			lines = append(lines, strings.Repeat("|---", len(cells))+"|")
		}
	}
	return strings.Join(lines, "\n")
}
