package word

import (
	"docket/domain/folio"
)

// A block is a paragraph or a table that the exported file is to have.
type block struct {
	folio  int
	column int
	rows   [][]*block // of a table

	spans []span
	// name says that its text is a module's name, which knows nothing of emphasis or of tabs.
	name     bool
	setting  folio.Setting
	style    string // its paragraph properties, if no paragraph of the file is its model
	comments []int
	// source is the line that it is in the file, if it is there.
	source *line
}

func (b *block) walk(visit func(*block)) {
	if b.rows == nil {
		visit(b)
	}
	for _, row := range b.rows {
		for _, inner := range row {
			inner.walk(visit)
		}
	}
}

// wordBlocks returns those of a folio in a document that began as a Word file. Notes go apart, each kind in a list of its own.
func wordBlocks(f *node, notes *[][]*block) (blocks []*block) {
	if f.IsParagraph() {
		b := &block{folio: f.ID.Number(), column: f.setting.Column, setting: f.setting, name: f.Kind != folio.Content, spans: []span{{text: wording(f)}}}
		if f.Kind == folio.Content {
			b.spans = spansOf(f.Text)
		}
		blocks = append(blocks, b)
	}
	var rows [][]*block
	for _, child := range f.children {
		if inner := wordBlocks(child, notes); f.setting.Role != folio.Table {
			blocks = append(blocks, inner...)
		} else if len(inner) > 0 {
			rows = append(rows, inner)
		}
	}
	switch {
	case rows != nil:
		return append(blocks, &block{column: f.setting.Column, rows: rows})
	case f.setting.Role == folio.Notes:
		*notes = append(*notes, blocks)
		return nil
	}
	return blocks
}
