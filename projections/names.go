package projections

import (
	"slices"

	"docket/domain/folio"
	"docket/domain/folio/markdown"
)

// named gives folios the names that they go by, so that a heading is kept once. A block that nobody has named goes by
// the number and title in its text, and so does the module that it opens.
//
// Some logs hold a clause's heading twice: as a module's name, and in a block beneath it. Later events may name that
// block, so it stays in the tables. If it is only a heading, the module takes it over here.
func named(folios []Folio) []Folio {
	modules := map[folio.ID]*Folio{}
	for i := range folios {
		switch f := &folios[i]; {
		case f.Kind == folio.Module && f.stored().NameIsCopy():
			modules[f.ID] = f
		case f.Kind == folio.Content && f.renamed == 0 && f.Revision > 1 && (f.layout == nil && f.Name == "" || f.stored().NameIsCopy()):
			f.Name = markdown.NameOf(f.Text)
		}
	}
	taken := map[folio.ID]bool{}
	for _, f := range folios {
		if module := modules[f.ParentID]; module != nil && f.Leads(*module) {
			taken[f.ID] = module.takeHeading(f)
		}
	}
	return slices.DeleteFunc(folios, func(f Folio) bool { return taken[f.ID] })
}

// takeHeading settles where a module's heading is, and reports whether the module then stands for the block that held it.
func (f *Folio) takeHeading(block Folio) bool {
	name := markdown.Heading(block.Text)
	if name == "" || f.layout.OwnText {
		if f.renamed == 0 {
			f.Name = markdown.NameOf(block.Text)
		}
		return false
	}
	layout := *block.layout
	layout.Depth, layout.Source = f.layout.Depth, block.Text
	f.layout, f.heading = &layout, block.ID
	if block.Revision > f.renamed {
		f.Name, f.written = name, max(f.written, block.written)
	}
	return true
}
