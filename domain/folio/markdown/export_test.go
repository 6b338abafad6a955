package markdown

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	dt "docket/domain/domaintest"
	"docket/domain/folio"
	"docket/domain/input"
)

func fromOutline(t *testing.T, root folio.Outline) *folio.Document {
	t.Helper()
	m, err := folio.NewManuscript("d", root)
	if err != nil {
		t.Fatal(err)
	}
	first, _, err := new(folio.Document).Create(m, dt.Workspace, "")
	if err != nil {
		t.Fatal(err)
	}
	return dt.Fold[folio.Document](t, folio.Documents, dt.Events{first})
}

// created returns the document "d" that a file makes.
func created(t *testing.T, source string) *folio.Document {
	t.Helper()
	root, err := Import([]byte(source), "")
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return fromOutline(t, root)
}

func foliosOf(d *folio.Document) (folios []folio.Folio) {
	d.Walk(func(f folio.Folio, _ int64) { folios = append(folios, f) })
	return folios
}

// imported returns a file's folios after a builder's changes. A name that was taken from a text follows it, as in a query.
func imported(t *testing.T, source string, changes ...folio.Change) []folio.Folio {
	t.Helper()
	d := created(t, source)
	for _, ch := range changes {
		_, events, err := d.Edit(dt.Builder, ch, 0)
		if err != nil {
			t.Fatalf("%q: %v", source, err)
		}
		for _, e := range events {
			d.Evolve(e, 2)
		}
	}
	folios := foliosOf(d)
	for i, f := range folios {
		if f.NameIsCopy() && f.Kind == folio.Content {
			folios[i].Name = NameOf(f.Text)
		}
	}
	return folios
}

func checkRoundTrip(t *testing.T, source string) {
	t.Helper()
	if _, err := Import([]byte(source), ""); dt.Refusal(err) == dt.NotAFault {
		t.Fatalf("%q: %v", source, err)
	} else if err != nil {
		return
	}
	text, _ := input.Text([]byte(source))
	got := Export(imported(t, source))
	if rest, ok := strings.CutPrefix(text+"\n", got); !ok || strings.TrimSpace(rest) != "" {
		t.Fatalf("%q came back as %q", source, got)
	}
}

func soup(r *rand.Rand) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	out := pick("", "", "\ufeff", "---\nk: v\n---\n", "\n---\nk: [1]\n...\n")
	for range 1 + r.IntN(14) {
		out += pick("", "", "", " ", "  ", "    ", "\t", " \t ", "\u00a0") +
			pick("", "", "", "# ", "##\t", "1. ", "2) ", "**2.1** ", "* (i) ", "(h) ", "(ii) ", "a. ", "- ", "> ", "Section 3. ", "```", "~~~", "---", "===", "<!--") +
			pick("", "", "word", "Title", "ends:", "**Bold.** é", "k: v", "| a |", "-->", " #", "  ") +
			pick("\n", "\n", "\n\n", "\r\n", "\r", "\n \n\n", "")
	}
	return out
}

func TestAnUneditedImportComesBackAsItWas(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		checkRoundTrip(t, soup(r))
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, c := range contracts {
		f.Add(c.source)
	}
	f.Fuzz(checkRoundTrip)
}

// visible drops blank lines, indentation and hints, which an edit may need to keep its block apart from the next.
func visible(export string) string {
	return regexp.MustCompile(`(?m)^[ \t]*((<!-- docket .*)?\n)?`).ReplaceAllString(export, "")
}

func TestAfterAnEditOnlyThatClauseDiffers(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		source := soup(r) + "\nend"
		folios := imported(t, source)
		for _, f := range folios {
			if f.Kind != folio.Content {
				continue
			}
			got := Export(imported(t, source, folio.Change{Op: folio.EditText, FolioID: f.ID, Text: new(f.Text + "§§")}))
			lastLine := f.Text[strings.LastIndex(f.Text, "\n")+1:]
			if !strings.Contains(got, lastLine+"§§\n") || visible(strings.Replace(got, "§§", "", 1)) != visible(Export(folios)) {
				t.Fatalf("editing %s of %q gave %q", f.ID, source, got)
			}
		}
	}
}

func TestAnyRearrangementKeepsEveryClauseWordForWordAndInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		source := soup(r) + "\nend"
		folios := imported(t, source)
		f, to := folios[1+r.IntN(len(folios)-1)], folios[r.IntN(len(folios))]
		changes := []folio.Change{{Op: folio.Remove, FolioID: f.ID}, {Op: folio.Insert, AfterID: f.ID, Kind: folio.Content, Text: new("7. New")}}
		if !to.Kind.IsBlock() && (f.Kind.IsBlock() || to.Kind == folio.Root) {
			changes = append(changes, folio.Change{Op: folio.Move, FolioID: f.ID, ParentID: to.ID})
		}
		for _, ch := range changes {
			after := imported(t, source, ch)
			rest := Export(after)
			for _, kept := range after {
				for line := range strings.Lines(kept.Text) {
					var found bool
					if _, rest, found = strings.Cut(rest, strings.TrimSpace(line)); !found {
						t.Fatalf("%+v on %q lost %q", ch, source, line)
					}
				}
			}
		}
	}
}

func TestChangesFollowTheirNeighbours(t *testing.T) {
	// Folios:     0        1             2             3          4            5
	const list = "# Hire\n\n1. Boats\n    a. punts\n    b. skiffs\n2. Oars\n    a. long\n"
	// Folios:         0        1           2       3          4
	const sections = "# Hire\n\n## Boats\n\nRow.\n\n## Oars\n\nPull.\n"
	// Folios:      1          2             3           4          5           6
	const mixed = "## Boats\n\n1. Kinds\n    a. punts\n\n## Oars\n\n### Long\n\nPull.\n"
	const front = "---\ntitle: Hire # ours\n---\nRow.\n"
	block := func(text string) folio.Outline {
		return folio.Outline{Body: folio.Body{Kind: folio.Content, Text: text}}
	}
	move := func(id, parent, after folio.ID) folio.Change {
		return folio.Change{Op: folio.Move, FolioID: id, ParentID: parent, AfterID: after}
	}
	for _, c := range []struct {
		name, source string
		change       folio.Change
		want         string
	}{
		{
			"an edit of several lines", list, folio.Change{Op: folio.EditText, FolioID: "d.2", Text: new("a. punts\n\nand poles\n")},
			"# Hire\n\n1. Boats\n    <!-- docket {\"until\":\"end\"} -->\n    a. punts\n\n    and poles\n    <!-- docket end -->\n    b. skiffs\n2. Oars\n    a. long\n",
		},
		{
			"a new item", list, folio.Change{Op: folio.Insert, AfterID: "d.2", Kind: folio.Content, Text: new("b. canoes")},
			"# Hire\n\n1. Boats\n    a. punts\n    b. canoes\n    c. skiffs\n2. Oars\n    a. long\n",
		},
		{
			"a new clause with items", list,
			folio.Change{Op: folio.Insert, AfterID: "d.4", Kind: folio.Module, Name: "3. Fees", Children: []folio.Outline{block("a. hourly")}},
			list + "3. Fees\n    a. hourly\n",
		},
		{"a removal", list, folio.Change{Op: folio.Remove, FolioID: "d.1"}, "# Hire\n\n1. Oars\n    a. long\n"},
		{"reordering", list, move("d.1", "d.0", "d.4"), "# Hire\n\n1. Oars\n    a. long\n\n2. Boats\n    a. punts\n    b. skiffs\n"},
		{"moving deeper", list, move("d.4", "d.1", "d.3"), "# Hire\n\n1. Boats\n    a. punts\n    b. skiffs\n    c. Oars\n        a. long\n"},
		{"moving out", list, move("d.3", "d.0", "d.1"), "# Hire\n\n1. Boats\n    a. punts\n2. skiffs\n3. Oars\n    a. long\n"},
		{
			"a new section", sections, folio.Change{Op: folio.Insert, AfterID: "d.3", Kind: folio.Module, Name: "Fees", Children: []folio.Outline{block("Pay.")}},
			sections + "\n## Fees\n\nPay.\n",
		},
		{"a section moved deeper", sections, move("d.3", "d.1", "d.2"), "# Hire\n\n## Boats\n\nRow.\n\n### Oars\n\nPull.\n"},
		{
			"an item moved under a heading does not become code", mixed, move("d.3", "d.5", "d.6"),
			"## Boats\n\n<!-- docket {\"kind\":\"heading\"} -->\n1. Kinds\n\n## Oars\n\n### Long\n\nPull.\n\na. punts\n",
		},
		{"a new title", sections, folio.Change{Op: folio.Rename, FolioID: "d.0", Name: "Loan"}, strings.Replace(sections, "Hire", "Loan", 1)},
		{
			"new data is a table", sections, folio.Change{Op: folio.Insert, AfterID: "d.4", Kind: folio.Data, Fields: jsontext.Value(`{"a|b":"x\ny","n":2}`)},
			sections + "\n<!-- docket {\"kind\":\"data\"} -->\n| Field | Value |\n|---|---|\n| a\\|b | x<br>y |\n| n | 2 |\n",
		},
		{
			"edited front matter", front, folio.Change{Op: folio.EditFields, FolioID: "d.1", Fields: jsontext.Value(`{"title":"Loan","a: b":[1]}`)},
			"---\ntitle: \"Loan\"\n\"a: b\": [1]\n---\n<!-- docket {\"kind\":\"document\",\"name\":\"Hire\"} -->\nRow.\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Export(imported(t, c.source, c.change)); got != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}
