package word_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"docket/domain/folio"
	"docket/domain/folio/word"
	"docket/tests/expect"
	w "docket/tests/wordtest"
)

func TestAFileBecomesClausesWithWordsLabels(t *testing.T) {
	d := w.Open(t, w.File(w.Agreement()))
	folios := d.Standing().Folios
	expect.Equal(t, "the title", folios[0].Name, "Supply Agreement")
	expect.Equal(t, "the text", word.Markdown(folios), `Supply Agreement

| Customer | To be named |
|---|---|
| Price | $400 a month |

1. Payment

1.1 **Invoices.** The Customer will pay within 30 days.

1.2 Late sums bear interest, unless they are:

(a) disputed in good faith; or

(b) under $10 (see \*, and \<Schedule>).

2. Term

2.1 This Agreement lasts for two years from today.

2.2 Section 1.1 survives its end.

2.3 Notices go as the portal says.

2.4 Neither party may assign it.

## Footnotes

[1] At the base rate.
`)
	expect.Equal(t, "a subclause's parent", d.Find("disputed").ParentID, d.Find("Late sums").ParentID)
	expect.Equal(t, "a clause's parent", d.Find("Invoices").ParentID, d.Find("Payment").ID)
}

func TestLabelsFollowStylesOverridesAndRestarts(t *testing.T) {
	in := func(instance, level int) string {
		return strings.Replace(w.Clause(level, w.Run("Some text, and more.")), `numId w:val="1"`, fmt.Sprintf(`numId w:val="%d"`, instance), 1)
	}
	styled := w.P(`<w:pPr><w:pStyle w:val="Sub"/></w:pPr>`, w.Run("Some text, and more."))
	file := w.File(w.Parts{
		"document": in(1, 0) + styled + in(1, 2) + in(1, 3) + in(1, 0) + styled + in(1, 2) + in(1, 3) + in(2, 0) + in(2, 1) + in(2, 0) + in(0, 0),
		"styles":   `<w:style w:styleId="Base"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style><w:style w:styleId="Sub"><w:basedOn w:val="Base"/></w:style>`,
		"numbering": `<w:abstractNum w:abstractNumId="7">` + w.Level(0, "upperRoman", "Article %1", "") + w.Level(1, "decimalZero", "%1.%2", `<w:pStyle w:val="Sub"/><w:isLgl/>`) +
			w.Level(2, "lowerLetter", "(%3)", "") + w.Level(3, "lowerRoman", "(%4)", `<w:lvlRestart w:val="0"/>`) + `</w:abstractNum>` +
			`<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>` +
			`<w:num w:numId="2"><w:abstractNumId w:val="7"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>`,
	})
	var labels []string
	for _, s := range folio.Settings(w.Open(t, file).Standing().Folios) {
		if s.Label != "" {
			labels = append(labels, s.Label)
		}
	}
	expect.List(t, "labels", labels, "Article I", "1.01", "(a)", "(i)", "Article II", "2.01", "(a)", "(ii)", "Article IX", "9.01", "Article X")
}

// proposals describes those of the last file.
func proposals(d *w.Desk) (all []string) {
	for _, p := range d.Filed {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s%s [%s] %s", p.Change.Op, p.Change.Outline().Text, p.Change.Name, p.Author, map[bool]string{true: "undisclosed"}[p.Undisclosed])))
	}
	return all
}

func revised() w.Parts {
	return w.Parts{
		"document": w.Clause(0, w.Run("Pay within "), w.Del("30"), w.Ins("60 calendar"), w.Run(" days."), `<w:r><w:commentReference w:id="0"/></w:r>`) +
			w.Marked("del", w.Clause(0, w.Del("Interest is due."))) +
			w.Marked("ins", w.Clause(0, w.Ins("No set-off applies."))) + w.Marked("ins", w.Clause(0, w.Ins("Taxes are extra."))) +
			w.Marked("ins", w.Clause(0, w.Run("It lasts a year."))) + w.Clause(0, w.Ins("It renews.")) + w.P(w.Run("Signed.")),
		"comments": `<w:comment w:id="0" w:author="Their client">` + w.P(w.Run("We need longer.")) + `</w:comment>`,
	}
}

func TestTrackedChangesAreProposalsThatMayBeAcceptedInAnyOrder(t *testing.T) {
	file := w.File(revised())
	d := w.Open(t, file)
	expect.List(t, "the text", w.Reading(d.Standing().Folios), "1. Pay within 30 days.", "2. Interest is due.", "3. It lasts a year.", "Signed.")
	expect.List(t, "proposals", proposals(d), "edit_text Pay within 60 calendar days. [Their counsel]", "remove  [Their counsel]",
		"insert No set-off applies. [Their counsel]", "insert Taxes are extra. [Their counsel]", "insert It renews. [Their counsel]")
	expect.Equal(t, "the comment", fmt.Sprint(d.Comments[0].Anchor, " ", d.Comments[0].Author, ": ", d.Comments[0].Text), "d.1 Their client: We need longer.")
	expect.Equal(t, "it goes out as it came", bytes.Equal(d.Send(), file), true)
	for _, order := range [][]int{{0, 1, 2, 3, 4}, {4, 3, 1, 2, 0}} {
		d := w.Open(t, file)
		for _, i := range order {
			w.Must(0, d.Decide(d.Filed[i].ID, true))
		}
		expect.List(t, "once accepted", w.Reading(d.Standing().Folios),
			"1. Pay within 60 calendar days.", "2. No set-off applies.", "3. Taxes are extra.", "4. It lasts a year.", "5. It renews.", "Signed.")
		expect.Equal(t, "it still goes out as it came", bytes.Equal(d.Send(), file), true)
	}
}

func TestAcceptingTheirInsertionLeavesTheirOwnRenumberingToApply(t *testing.T) {
	d := w.Open(t, w.File(w.Parts{"document": w.Marked("ins", w.Clause(0, w.Ins("Taxes are extra."))) + w.Clause(0, w.Run("Pay the fee in full.")) +
		w.Clause(0, w.Run("Section "), w.Del("1"), w.Ins("2"), w.Run(" survives the end of it."))}))
	for _, p := range d.Filed {
		w.Must(0, d.Decide(p.ID, true))
	}
	expect.Equal(t, "the reference", w.Reading(d.Standing().Folios)[2], "3. Section 2 survives the end of it.")
	w.Must(0, d.Try(folio.Change{Op: folio.Remove, FolioID: d.Find("Taxes").ID}))
	expect.Contains(t, redline(t, d.Send(), "document"), "{insT:{delO:2}}{insO:1}")
}

func TestWhatIsNoWholeWordFileIsRefusedWithItsCause(t *testing.T) {
	whole := w.File(w.Agreement())
	for cause, file := range map[string][]byte{
		"is empty":            nil,
		"old .doc":            []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
		"encrypted":           []byte("\xd0\xcf\x11\xe0" + strings.Join(strings.Split("EncryptedPackage", ""), "\x00")),
		"a PDF":               []byte("%PDF-1.7"),
		"RTF":                 []byte(`{\rtf1`),
		"not a whole ZIP":     whole[:len(whole)/2],
		"no Word document":    w.Zip(map[string]string{"a.txt": "a"}),
		"do not match":        w.Replaced(t, whole, "</w:tbl>", ""),
		"nests more than":     w.File(w.Parts{"document": strings.Repeat("<w:sdt>", 300) + strings.Repeat("</w:sdt>", 300)}),
		"64 MiB of XML":       w.File(w.Parts{"document": strings.Repeat(" ", 64<<20)}),
		"than 50000 paragrap": w.File(w.Parts{"document": strings.Repeat("<w:p/>", 50_001)}),
	} {
		if _, err := word.Read(file); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

// FuzzRead changes the XML and not the package, as a checksum would refuse nearly every change of that.
func FuzzRead(f *testing.F) {
	f.Add(w.Agreement()["document"], w.Agreement()["footnotes"])
	f.Add(revised()["document"], "")
	f.Fuzz(func(t *testing.T, body, notes string) {
		file := w.File(w.Parts{"document": body, "footnotes": notes})
		read, err := word.Read(file)
		if err == nil {
			_, _, err = word.Import(read, "d", func(*folio.Outline) error { return nil })
		}
		if err != nil {
			return
		}
		d := w.Open(t, file)
		d.Scramble(seeded(len(body)), 5)
		d.Receive(d.Send())
		d.Clean()
	})
}
