package markdown

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	dt "docket/domain/domaintest"
	"docket/domain/folio"
)

// drawn writes a tree a line to a folio, with all that the canvas shows of it but its guide.
func drawn(folios []folio.Folio) string {
	var out strings.Builder
	depths := map[folio.ID]int{}
	for _, f := range folios {
		depths[f.ID] = depths[f.ParentID] + 1
		fields := append(jsontext.Value(nil), f.Fields...)
		_ = fields.Canonicalize()
		fmt.Fprintf(&out, "%*s%s %q %q %s\n", 2*depths[f.ID], "", f.Kind, cmp.Or(f.Name, NameOf(tidy(f.Text))), tidy(f.Text), string(fields))
	}
	return out.String()
}

func anyChange(r *rand.Rand, folios []folio.Folio) folio.Change {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	text := pick("Plain.", "7. New", "(c) an item; and", "**4.2** Bold.", "Two\n\nparagraphs", "", "  set in", "ends:", "9. Late Fees", "2. **Fees.** Due.", "# Not a heading", "```\nopen",
		`<!-- docket {"depth":1} -->`+"\n<!-- docket end -->", "---\nk: v\n---", soup(r), soup(r))
	name := pick("Fees", "9. Late Fees", "(b) Notice", "2. what is owed, and when.", "C #", " wide ", "- dash", "**Bold**", "a --> b", "Field")
	fields := jsontext.Value(pick(`{"fee":1}`, `{"title":"Other","zip":"01234","n":"7","a|b":" x\ny\\"}`, `{}`, `{"list":[1, {"k":null}],"true":"<br>"}`))
	f, other := folios[r.IntN(len(folios))], folios[r.IntN(len(folios))]
	insert := []folio.Change{
		{Kind: folio.Content, Text: &text}, {Kind: folio.Content, Text: &text, Name: name}, {Kind: folio.Data, Fields: fields, Name: pick(name, "")},
		{Kind: folio.Module, Name: pick(name, "")},
		{Kind: folio.Module, Name: pick(name, ""), Children: []folio.Outline{{Body: folio.Body{Kind: folio.Content, Text: text}}, {Body: folio.Body{Kind: folio.Module, Name: name}}}},
	}[r.IntN(5)]
	first, after := insert, insert
	first.Op, first.ParentID, after.Op, after.AfterID = folio.Insert, f.ID, folio.Insert, f.ID
	changes := []folio.Change{
		first, after,
		{Op: folio.Move, FolioID: f.ID, ParentID: other.ID}, {Op: folio.Move, FolioID: f.ID, ParentID: other.ParentID, AfterID: other.ID},
		{Op: folio.Remove, FolioID: f.ID}, {Op: folio.Rename, FolioID: f.ID, Name: name},
		{Op: folio.EditText, FolioID: f.ID, Text: &text}, {Op: folio.EditFields, FolioID: f.ID, Fields: fields},
	}
	return changes[r.IntN(len(changes))]
}

func TestAfterAnyEditsTheExportImportsAsTheSameTree(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(7, 8))
	for round := range 400 {
		source := soup(r) + "\nend"
		if round%2 == 0 {
			source = contracts[r.IntN(len(contracts))].source
		}
		d := created(t, source)
		for range 12 {
			change := anyChange(r, foliosOf(d))
			_, events, _ := d.Edit(dt.Builder, change, 0) // one that does not fit its folio is refused, and changes nothing
			for _, e := range events {
				d.Evolve(e, 2)
			}
			want := foliosOf(d)
			export := Export(want)
			root, err := Import([]byte(export), want[0].Name)
			if err != nil {
				t.Fatalf("%v:\n%s", err, export)
			}
			again := foliosOf(fromOutline(t, root))
			if got := drawn(again); got != drawn(want) {
				t.Fatalf("from %q, after %s of %s, the tree\n%s\nwas exported as\n%s\nwhich imports as\n%s", source, change.Op, change.Target(), drawn(want), export, got)
			}
			if got := Export(again); got != export {
				t.Fatalf("the export\n%q\ncame back as\n%q", export, got)
			}
		}
	}
}

func TestAHeadingIsKeptOnce(t *testing.T) {
	// Folios:       0        1                                    2                   3 4                       5              6         7
	const source = "# Hire\n\n1. <span id=\"1\">Boats</span>\n    1. Keep it afloat.\n    2. **Care.** Do not:\n        a. sink it.\n2. Oars\n    1. Dry them.\n"
	const front = "---\ntitle: Hire\n---\n\nRow.\n"
	const sections = "# Hire\n\n## Boats\n\nRow.\n"
	insert := func(parent, after folio.ID, text string) folio.Change {
		return folio.Change{Op: folio.Insert, ParentID: parent, AfterID: after, Kind: folio.Content, Text: &text}
	}
	module := func(after folio.ID, name, text string) folio.Change {
		return folio.Change{Op: folio.Insert, AfterID: after, Kind: folio.Module, Name: name, Children: []folio.Outline{{Body: folio.Body{Kind: folio.Content, Text: text}}}}
	}
	for _, c := range []struct {
		name, source string
		change       folio.Change
		old, want    string
	}{
		{"a clause put first in a section", source, insert("d.6", "", "1. Count them."), "1. Dry them.", "1. Count them.\n    2. Dry them."},
		{"a subclause put first", source, insert("d.3", "", "a. sell it."), "a. sink it.", "a. sell it.\n        b. sink it."},
		{"a clause moved to the top of its section", source, folio.Change{Op: folio.Move, FolioID: "d.7", ParentID: "d.6"}, "", ""},
		{"a section renamed", source, folio.Change{Op: folio.Rename, FolioID: "d.1", Name: "3. Punts & Skiffs"}, `1. <span id="1">Boats`, `3. <span id="1">Punts & Skiffs`},
		{"a clause's own text removed", source, folio.Change{Op: folio.Remove, FolioID: "d.4"}, "**Care.** Do not:", "Care"},
		{"a number taken from a clause", source, folio.Change{Op: folio.EditText, FolioID: "d.2", Text: new("Float.")}, "    1. Keep it afloat.\n", "\n    Float.\n\n"},
		{"a schedule after the last section", source, module("d.6", "Prices", "Ten."), "Dry them.\n", "Dry them.\n\n## Prices\n\nTen.\n"},
		{"a section with no number", source, module("d.1", "Prices", "Ten."), "2. Oars", "\n<!-- docket {\"kind\":\"heading\"} -->\n**Prices**\n\nTen.\n\n2. Oars"},
		{"a module named after its clause's title", source, module("d.6", "Prices", "3. **Prices.** Ten."), "Dry them.\n",
			"Dry them.\n<!-- docket {\"kind\":\"clause\",\"module\":\"Prices\"} -->\n3. **Prices.** Ten.\n"},
		{"a block put first under front matter", front, insert("d.0", "", "Draft."), "Row.", "Draft.\n\nRow."},
		{"a block after a section", sections, insert("", "d.1", "Signed."), "Row.\n", "Row.\n\n<!-- docket {\"depth\":2,\"rule\":true} -->\n***\nSigned.\n"},
	} {
		if got, want := Export(imported(t, c.source, c.change)), strings.Replace(c.source, c.old, c.want, 1); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, want)
		}
	}
	if tree := drawn(imported(t, source)); strings.Count(tree, "Boats") != 1 {
		t.Errorf("a heading is repeated:\n%s", tree)
	}
}

func TestAnEditOfAnExportedTableOutweighsItsHint(t *testing.T) {
	export := Export(imported(t, "# Hire\n", folio.Change{Op: folio.Insert, ParentID: "d.0", Kind: folio.Data, Fields: jsontext.Value(`{"zip":"100"}`)}))
	if got := string(imported(t, strings.Replace(export, "| 100 |", "| N1 |", 1))[1].Fields); got != `{"zip":"N1"}` {
		t.Errorf("got %s from\n%s", got, export)
	}
}
