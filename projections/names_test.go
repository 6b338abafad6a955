package projections

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	dt "docket/domain/domaintest"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/tests/harness"
)

// headedTwice rewrites an import as the first release stored it: a clause with subclauses is a module named after its first child.
func headedTwice(o *folio.Outline, depth int) {
	if l := o.Layout; o.Kind == folio.Module && l.Level == 0 {
		if l.Source != "" {
			own := folio.Outline{
				Body:   folio.Body{Kind: folio.Content, Name: o.Name, Text: l.Source},
				Layout: &folio.Layout{Block: l.Block, Depth: depth + 1, Gap: l.Gap, Indent: l.Indent},
			}
			o.Children = append([]folio.Outline{own}, o.Children...)
		}
		o.Name, o.Layout = o.Children[0].Name, &folio.Layout{Depth: depth}
	}
}

// A desk is a document, and how to see it as a query would.
type desk struct {
	past
	version int64
}

func newDesk(t *testing.T, source, title string, old bool) *desk {
	t.Helper()
	root, err := markdown.Import([]byte(source), title)
	if err != nil {
		t.Fatal(err)
	}
	if old {
		root.Walk(headedTwice)
	}
	m, _ := folio.NewManuscript("d", root)
	d := new(desk)
	created, _, _ := d.Create(m, dt.Workspace, "")
	d.record(created)
	return d
}

func (d *desk) record(events ...event.Event) {
	for _, e := range events {
		d.version++
		d.evolve(e, d.version)
	}
}

// change does nothing if the change is refused.
func (d *desk) change(ch folio.Change) {
	_, events, _ := d.Edit(dt.Builder, ch, 0)
	d.record(events...)
}

func (d *desk) export() string { return Document{Folios: d.folios()}.Markdown() }

func (d *desk) canvas() string {
	var out strings.Builder
	depths := map[folio.ID]int{}
	for _, f := range d.folios() {
		depths[f.ID] = depths[f.ParentID] + 1
		fields := f.Fields.Clone()
		_ = fields.Canonicalize()
		fmt.Fprintf(&out, "%*s%s %q %q %s\n", 2*depths[f.ID], "", f.Kind, f.Name, f.Text, string(fields))
	}
	return out.String()
}

func checkRandomEdits(t *testing.T, source string, rounds int) {
	t.Helper()
	fresh, r := newDesk(t, source, "", false), rand.New(rand.NewPCG(9, 10))
	for round := range rounds {
		d := newDesk(t, source, "", round%2 == 1)
		if d.canvas() != fresh.canvas() || strings.TrimSpace(d.export()) != strings.TrimSpace(source) {
			t.Fatalf("before any edit, the tree is\n%s\nand the export\n%s", d.canvas(), d.export())
		}
		for range 25 {
			all := d.folios()
			f, other := all[r.IntN(len(all))], all[r.IntN(len(all))]
			text := []string{"A new paragraph.", "9. **Late fees.** They are due.", "(c) an item", "Two\n\nparagraphs.", "4. Notices"}[r.IntN(5)]
			d.change([]folio.Change{
				{Op: folio.Insert, ParentID: cmp.Or(f.ParentID, f.ID), Kind: folio.Content, Text: &text},
				{Op: folio.Insert, AfterID: cmp.Or(f.ParentID, f.ID), Kind: folio.Content, Text: &text},
				{Op: folio.Insert, AfterID: f.ID, Kind: folio.Module, Name: "14. Pets", Children: []folio.Outline{{Body: folio.Body{Kind: folio.Content, Text: text}}}},
				{Op: folio.Move, FolioID: f.ID, ParentID: f.ParentID},
				{Op: folio.Move, FolioID: f.ID, ParentID: other.ParentID, AfterID: other.ID},
				{Op: folio.Rename, FolioID: cmp.Or(f.ParentID, f.ID), Name: []string{"7. Charges & Taxes", "Charges"}[r.IntN(2)]},
				{Op: folio.EditText, FolioID: f.ID, Text: &text},
				{Op: folio.Remove, FolioID: f.ID},
			}[r.IntN(8)])
		}
		if again := newDesk(t, d.export(), d.folios()[0].Name, false); again.canvas() != d.canvas() {
			t.Fatalf("round %d: the canvas shows\n%s\nthe export is\n%s\nand that imports as\n%s", round, d.canvas(), d.export(), again.canvas())
		}
	}
}

func TestAfterAnyEditsAContractDownloadsAsItsCanvas(t *testing.T) {
	t.Parallel()
	checkRandomEdits(t, harness.Read(t, "../examples/services-agreement.md"), 100)
}

func TestAfterAnyEditsARealContractDownloadsAsItsCanvas(t *testing.T) {
	t.Parallel()
	for _, file := range harness.Samples(t, "documents/*.md") {
		checkRandomEdits(t, harness.Read(t, file), 12)
	}
}

func TestAModuleGoesByTheClauseThatOpensIt(t *testing.T) {
	for _, old := range []bool{false, true} {
		d := newDesk(t, "# Hire\n\n1. **Boats.** You will:\n    a. row.\n", "", old)
		before := d.folios()[1].Name
		d.change(folio.Change{Op: folio.EditText, FolioID: "d.2", Text: new("1. **Punts.** You will:")})
		if after := d.folios()[1].Name; before != "1. Boats" || after != "1. Punts" || d.export() != "# Hire\n\n1. **Punts.** You will:\n    a. row.\n" {
			t.Errorf("it was %q, is %q, and is exported as\n%s", before, after, d.export())
		}
	}
}

func TestAHeadingThatWasStoredTwiceIsKeptOnce(t *testing.T) {
	// As stored: 1 is the module, 2 its heading, and 3 and 4 its clauses.
	const source = "# Hire\n\n1. **Boats**\n    1. Row.\n    2. Bail.\n"
	for name, c := range map[string]struct {
		stored []event.Event
		want   string
	}{
		"a clause was moved above it":    {[]event.Event{folio.Moved{Folio: "d.4", Parent: "d.1"}}, "1. **Boats**\n    2. Bail.\n    1. Row.\n"},
		"the module was renamed":         {[]event.Event{folio.Renamed{Folio: "d.1", Name: "1. Punts"}}, "1. **Punts**\n    1. Row.\n    2. Bail.\n"},
		"and then the block was edited":  {[]event.Event{folio.Renamed{Folio: "d.1", Name: "1. Punts"}, folio.TextEdited{Folio: "d.2", Text: "1. Skiffs"}}, "1. Skiffs\n    1. Row.\n    2. Bail.\n"},
		"the block was given a sentence": {[]event.Event{folio.TextEdited{Folio: "d.2", Text: "1. **Boats.** Do this:"}}, "1. **Boats.** Do this:\n    1. Row.\n    2. Bail.\n"},
		"a module was inserted with its name in its text": {[]event.Event{folio.Inserted{Folios: []folio.Folio{
			{ID: "d.5", ParentID: "d.0", AfterID: "d.1", Body: folio.Body{Kind: folio.Module, Name: "2. Oars"}},
			{ID: "d.6", ParentID: "d.5", Body: folio.Body{Kind: folio.Content, Text: "2. **Oars.** You will:"}},
			{ID: "d.7", ParentID: "d.5", AfterID: "d.6", Body: folio.Body{Kind: folio.Content, Text: "a. dry them."}},
		}}}, "1. **Boats**\n    1. Row.\n    2. Bail.\n2. **Oars.** You will:\n    a. dry them.\n"},
		"the block was removed": {[]event.Event{folio.Removed{Folio: "d.2"}}, "1. Boats\n    1. Row.\n    2. Bail.\n"},
	} {
		d := newDesk(t, source, "", true)
		if d.record(c.stored...); strings.ReplaceAll(d.export(), "\n\n", "\n") != "# Hire\n"+c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, d.export(), c.want)
		}
	}
}
