package markdown

import (
	"fmt"
	"strings"
	"testing"

	dt "docket/domain/domaintest"
	"docket/domain/event"
	"docket/domain/folio"
)

// A paper is a document that a test changes, finding each folio by some of its words.
type paper struct {
	folio.Document
	t       *testing.T
	version int64
}

func paperOf(t *testing.T, file string) *paper {
	t.Helper()
	p := &paper{t: t}
	outline, err := Import([]byte(file), "Terms")
	p.does(nil, err)
	m, err := folio.NewManuscript("d", outline)
	p.does(nil, err)
	for more := true; more; {
		var part event.Event
		part, more, err = p.Create(m, dt.Workspace, "")
		p.does([]event.Event{part}, err)
	}
	return p
}

func (p *paper) does(events []event.Event, err error) []event.Event {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
	for _, e := range events {
		p.version++
		p.Evolve(e, p.version)
	}
	return events
}

func (p *paper) edit(ch folio.Change) []event.Event {
	p.t.Helper()
	_, events, err := p.Edit(dt.Builder, ch, p.version)
	return p.does(events, err)
}

func (p *paper) all() (folios []folio.Folio) {
	p.Walk(func(f folio.Folio, _ int64) { folios = append(folios, f) })
	return folios
}

// with returns the first clause that has some words.
func (p *paper) with(words string) (found folio.Folio) {
	p.t.Helper()
	all := p.all()
	for i, f := range all {
		if strings.Contains(f.Name+f.Text, words) {
			if i > 0 && f.Leads(all[i-1]) {
				return all[i-1]
			}
			return f
		}
	}
	p.t.Fatalf("no folio has %q", words)
	return found
}

// text is the export, without its blank lines.
func (p *paper) text() string {
	all := p.all()
	for i, f := range all { // a name that is a copy follows its text
		if f.Kind == folio.Content {
			all[i].Name = NameOf(f.Text)
		}
		if i > 0 && f.Leads(all[i-1]) {
			all[i-1].Name = all[i].Name
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(Export(all), "\n\n", "\n"))
}

type reshape func(*paper) folio.Change

func adding(text, after string) reshape {
	return func(p *paper) folio.Change {
		return folio.Change{Op: folio.Insert, Kind: folio.Content, AfterID: p.with(after).ID, Text: &text}
	}
}

func addingModule(name, after string, texts ...string) reshape {
	return func(p *paper) folio.Change {
		ch := folio.Change{Op: folio.Insert, Kind: folio.Module, AfterID: p.with(after).ID, Name: name}
		for _, text := range texts {
			ch.Children = append(ch.Children, folio.Outline{Body: folio.Body{Kind: folio.Content, Text: text}})
		}
		return ch
	}
}

func removing(words string) reshape {
	return func(p *paper) folio.Change { return folio.Change{Op: folio.Remove, FolioID: p.with(words).ID} }
}

func moving(words, after string) reshape {
	return func(p *paper) folio.Change {
		return folio.Change{Op: folio.Move, FolioID: p.with(words).ID, ParentID: p.with(after).ParentID, AfterID: p.with(after).ID}
	}
}

func TestClausesAreRenumbered(t *testing.T) {
	for _, c := range []struct {
		name, file string // a bar parts two blocks
		change     reshape
		want       string
	}{
		{"an insertion", "1. Ant|2. Bee|3. Cat, see Section 2", adding("9. New, as in Section 3 and this Section 9", "Ant"),
			"1. Ant|2. New, as in Section 4 and this Section 2|3. Bee|4. Cat, see Section 3"},
		{"a paragraph", "1. Ant|2. Bee", adding("New", "Ant"), "1. Ant|New|2. Bee"},
		{"a removal", "1. Ant|2. Bee|3. Cat, see Sections 1, 2(a) and 3", removing("Bee"), "1. Ant|2. Cat, see Sections 1, [removed 2(a)] and 2"},
		{"past an earlier removal", "1. Ant|2. Bee|3. Cat, see Sections [removed 2] and 3", removing("Ant"), "1. Bee|2. Cat, see Sections [removed 2] and 2"},
		{"a move", "1. Ant, clause 3|2. Bee, clause 1|3. Cat, clause 2", moving("Ant", "Cat"), "1. Bee, clause 3|2. Cat, clause 1|3. Ant, clause 2"},
		{"headings and subclauses", "## 1. Ant|**1.1** a|## 2. Bee|**2.1** b|**2.2** c, see § 2.1", addingModule("7. New", "Ant", "**7.1** n, see § 7.2", "**7.2** m"),
			"## 1. Ant|**1.1** a|## 2. New|**2.1** n, see § 2.2|**2.2** m|## 3. Bee|**3.1** b|**3.2** c, see § 3.1"},
		{"articles", "## Article IV Ant|Section 4.1. a, see Article V and Section 5.1|## Article V Bee|Section 5.1. b", addingModule("Article V New", "Ant"),
			"## Article IV Ant|Section 4.1. a, see Article VI and Section 6.1|## Article V New|## Article VI Bee|Section 6.1. b"},
		{"nested lists", "1. Ant\n    1. one\n    2. two\n        a. x\n        b. y|2. Bee, clause 1.2(b), clause 1.2.b, clauses 1.2(a) and (b)", adding("a. n", "a. x"),
			"1. Ant|    1. one|    2. two|        a. x|        b. n|        c. y|2. Bee, clause 1.2(c), clause 1.2.c, clauses 1.2(a) and (c)"},
		{"the i after h", "(g) Ant|(h) Bee|(i) Cat|(j) Dog, see paragraph (i)", removing("Ant"), "(g) Bee|(h) Cat|(i) Dog, see paragraph (h)"},
		{"numerals", "* (i) Ant|* (ii) Bee|* (iii) Cat", adding("* (i) New", "Ant"), "* (i) Ant|* (ii) New|* (iii) Bee|* (iv) Cat"},
		{"an item in a sentence", "(a) Ant|(b) Bee|(c) Cat (a) x or (b) y, as clause (b) says", removing("Ant"), "(a) Bee|(b) Cat (a) x or (b) y, as clause (b) says"},
		{"a list of ones", "1. Ant|1. Bee|1. Cat, see Section 2", adding("2. New", "Ant"), "1. Ant|1. New|1. Bee|1. Cat, see Section 3"},
		{"gaps", "1. Ant|2. Bee|5. Cat", adding("2. New", "Ant"), "1. Ant|2. New|3. Bee|6. Cat"},
		{"into a gap", "10. Ant|20. Bee", adding("15. New", "Ant"), "10. Ant|15. New|20. Bee"},
		{"through sections", "## One|1. Ant|2. Bee|## Two|3. Cat|## Schedule|1. Dog|2. Eel, see clause 2, not clause 2 of the Terms", removing("Ant"),
			"## One|1. Bee|## Two|2. Cat|## Schedule|1. Dog|2. Eel, see clause 2, not clause 1 of the Terms"},
		{"to another level", "## 1. Ant|1.1 one|1.2 two|## 2. Bee|(a) cat, see Section 1.1 and Section 1.2", moving("one", "cat"),
			"## 1. Ant|1.1 two|## 2. Bee|(a) cat, see Section 2(b) and Section 1.1|(b) one"},
		{"subclauses of letters", "## G. Ant|## H. Bee|H.1 one, see Section H.1", addingModule("H. New", "Ant"), "## G. Ant|## H. New|## I. Bee|I.1 one, see Section I.1"},
		{"lettered prefixes and zeros", "A1-01. Ant|A1-02. Bee, see Section A1-02", removing("Ant"), "A1-01. Bee, see Section A1-01"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := paperOf(t, strings.ReplaceAll(c.file, "|", "\n\n"))
			p.edit(c.change(p))
			if got := strings.ReplaceAll(p.text(), "\n", "|"); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestOnlyReferencesToThisDocumentAreUpdated(t *testing.T) {
	for _, text := range []string{ // # is a 2 that becomes 3
		"Section #.", "SECTION # APPLIES", "§#", "§§ 1 and #", "subsection #(a)(iv)", "Section\u00a0#", "Sections 1-#", "Sections 1 through #", "Section 1 or #",
		"Sections 1 (Ant), # (Bee), and 9", "[Section #](x2)", "Section [#](x2)", "**Section #**", "Section **#**", "Section # of this Agreement",
		"this Agreement and Section # of the Agreement", "notice under Section # of any breach", "Section # and 2 days", "Section 1, 2 people", "paragraph (a) of Section #",
		"Section 2 of the Securities Act", "Sections 1 and 2 (Fees) of the Master Agreement", "Section 2 of Exhibit A", "Section 2 thereof", "Section 2 of that agreement",
		"Article 2 GDPR", "17 U.S.C. § 2", "[Section 2](https://example.com)", "`Section 2`", "Section 2.7", "Section 20", "intersection 2", "paragraph 2 of Section 9 of the Act",
	} {
		with := func(n string) string {
			return strings.ReplaceAll(strings.ReplaceAll(text, "#", n), "(x2)", "(#section-2)")
		}
		p := paperOf(t, "See "+with("2")+"\n\n1. Ant\n2. Bee\n")
		p.edit(adding("2. New", "1. Ant")(p))
		if got := p.with("See").Text; got != "See "+with("3") {
			t.Errorf("%q became %q", with("2"), got)
		}
	}
}

func TestMovingOnRenumbersOnce(t *testing.T) {
	p := paperOf(t, "1. Ant\n2. Bee\n3. Cat\n")
	p.does(p.SendTurn(dt.Builder, "turn", p.with("Ant").ID, "Add two.", 0))
	for i, text := range []string{"2. New, see Section 3", "2. Newer"} {
		p.does(p.Answer("turn", folio.ProposalID(fmt.Sprint(i)), adding(text, "Ant")(p), "", folio.Basis{}))
	}
	p.edit(folio.Change{Op: folio.EditText, FolioID: p.with("Cat").ID, Text: new("3. Cat, see Section 2")})
	if want := "1. Ant\n2. Newer\n3. New, see Section 5\n4. Bee\n5. Cat, see Section 4"; p.text() != want {
		t.Errorf("got\n%s", p.text())
	}
}

func TestARenumberingTooLargeForOneAppendIsFlagged(t *testing.T) {
	var file strings.Builder
	for i := range 999 {
		fmt.Fprintf(&file, "%d. Clause number %d. %s\n", i+1, i+1, strings.Repeat("word ", 100))
	}
	p := paperOf(t, file.String())
	if events := p.edit(removing("number 989.")(p)); len(events) != 11 {
		t.Errorf("near the end there are %d events, want the removal and ten edits", len(events))
	}
	events := p.edit(removing("number 1.")(p))
	if note, ok := events[len(events)-1].(folio.CommentAdded); len(events) != 2 || !ok || !strings.Contains(note.Text, "not updated") {
		t.Errorf("got %d events, ending with %v", len(events), events[len(events)-1])
	}
}
