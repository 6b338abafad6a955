package word_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/domain/folio"
	"docket/tests/expect"
	"docket/tests/harness"
	w "docket/tests/wordtest"
)

func seeded(n int) *rand.Rand { return rand.New(rand.NewPCG(uint64(n), 17)) }

var (
	revisionTag = regexp.MustCompile(`<w:(ins|del) [^>]*author="(.)[^>]*[^/]>|</w:(ins|del)>`)
	anyTag      = regexp.MustCompile(`<w:instrText.*?</w:instrText>|<[^>]*>`)
)

// redline returns a part's text with each revision marked by its kind and its author's initial.
func redline(t *testing.T, file []byte, part string) string {
	return anyTag.ReplaceAllString(revisionTag.ReplaceAllStringFunc(w.Unzip(t, file)["word/"+part+".xml"], func(tag string) string {
		if m := revisionTag.FindStringSubmatch(tag); m[1] != "" {
			return "{" + m[1] + m[2] + ":"
		}
		return "}"
	}), "")
}

func TestOurChangesAreTrackedByTheWordInTheFormattingRoundThem(t *testing.T) {
	file := w.File(w.Agreement())
	d := w.Open(t, file)
	for _, edit := range [][2]string{{"within 30 days", "inside 30 days"}, {"two years", "three years"}, {"the portal says", "the portal online says"}, {"$400", "$350"}, {"base", "prime"}, {"1.1 ", ""}} {
		d.Reword(edit[0], edit[1])
	}
	d.Reword("may assign", "may **assign**")
	d.Remark(d.Find("Payment").ID, "We can live with 60.", false)
	d.Remark(d.Find("Payment").ID, "Our terms <always> say so.", true)
	sent := d.Send()
	expect.Contains(t, redline(t, sent, "document"), "pay {delO:within}{insO:inside} 30 days", "for {delO:two}{insO:three} years", "${delO:400}{insO:350} a month")
	expect.Contains(t, redline(t, sent, "footnotes"), "the {delO:base}{insO:prime} rate")
	parts := w.Unzip(t, sent)
	expect.Contains(t, parts["word/document.xml"], `<w:rFonts w:ascii="Georgia"/></w:rPr><w:t xml:space="preserve">inside<`, "<w:delInstrText", "<w:b/><w:bCs/><w:rPrChange", "commentReference")
	expect.Lacks(t, parts["word/document.xml"], "showingPlcHdr", "online</w:t></w:r></w:ins></w:hyperlink>")
	expect.Contains(t, parts["word/comments.xml"], "Our terms &lt;always&gt; say so.")
	expect.Lacks(t, fmt.Sprint(parts), "live with")
	expect.Equal(t, "the styles", parts["word/styles.xml"], w.Unzip(t, file)["word/styles.xml"])
}

func TestOurAnswerToTheirRevisionsLeavesThoseInTheFile(t *testing.T) {
	d := w.Open(t, w.File(revised()))
	w.Must(0, d.Decide(d.Filed[0].ID, true))
	d.Reword("60 calendar", "45 calendar")
	w.Must(0, d.Decide(d.Filed[1].ID, false))
	w.Must(0, d.Decide(d.Filed[2].ID, false))
	expect.Contains(t, redline(t, d.Send(), "document"), "{delT:30}{insT:{delO:60}}{insO:45}{insT: calendar}", "{delT:Interest is due.}",
		"{insT:{delO:No set-off applies.}}{insT:Taxes are extra.}{insO:Interest is due.}")
	expect.List(t, "the clean file", w.Reading(w.Open(t, d.Clean()).Standing().Folios), "1. Pay within 45 calendar days.", "2. Interest is due.", "3. It lasts a year.", "Signed.")
}

func TestRandomEditsOfEveryFileGoOutAndComeBack(t *testing.T) {
	check := func(t *testing.T, file []byte, seeds int) {
		expect.Equal(t, "it goes out unedited as it came", bytes.Equal(w.Open(t, file).Send(), file), true)
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				d, r, base := w.Open(t, file), seeded(seed), file
				for range 2 {
					d.Scramble(r, 8)
					outward, sent := w.Reading(d.Outward()), d.Send()
					expect.Equal(t, "the text with ours rejected", w.Words(t, sent, w.Us), w.Words(t, base, w.Us))
					expect.List(t, "the text with all accepted", w.Reading(w.Open(t, sent).Outward()), outward...)
					clean := w.Open(t, d.Clean())
					expect.List(t, "the clean text", w.Reading(clean.Standing().Folios), w.Reading(d.Standing().Folios)...)
					expect.List(t, "revisions in the clean file", proposals(clean))

					report := d.Receive(sent)
					expect.List(t, "the text once it is back", w.Reading(d.Outward()), outward...)
					expect.Equal(t, "undisclosed changes", report.Undisclosed, 0)
					expect.Equal(t, "answers to ours", slices.ContainsFunc(report.Responses, func(v folio.Response) bool { return v.Outcome != folio.Unanswered }), false)
					if t.Failed() {
						return
					}
				}
			})
		}
	}
	t.Run("our own", func(t *testing.T) {
		check(t, w.File(w.Agreement()), 40)
		check(t, w.File(revised()), 40)
	})
	t.Run("samples", func(t *testing.T) {
		for _, path := range append(harness.Samples(t, "word/*.docx"), harness.Samples(t, "word/tracked/*.docx")...) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				file := []byte(harness.Read(t, path))
				check(t, file, max(1, 50_000/len(file)))
			})
		}
	})
}

const lease = `# Lease

1. **Rent.** Rent is <span class="x">due</span> monthly, at [the bank](https://example.com/pay).

    a. Late rent bears interest.

2. **Repairs.** The landlord mends the roof.

| Room | Use |
|---|---|
| Hall | Boats |
`

func TestMarkdownGoesOutStyledAndItsChangesComeBack(t *testing.T) {
	d := w.OpenMarkdown(t, lease)
	sent := d.Send()
	expect.Contains(t, w.Unzip(t, sent)["word/document.xml"], `"Title"`, `"Clause1"`, `"Clause2"`, "<w:tbl>", "<w:b/>", `HYPERLINK "https://example.com/pay"`)
	expect.Lacks(t, w.Unzip(t, sent)["word/document.xml"], "<w:ins ", "span", "**")
	d.Receive(w.Replaced(t, sent, "monthly", "weekly", "Boats", "Oars", "the roof.</w:t></w:r>", "the roof.</w:t></w:r>"+w.Ins(" Promptly.")))
	expect.List(t, "proposals", proposals(d),
		`edit_text 1. **Rent.** Rent is <span class="x">due</span> weekly, at [the bank](https://example.com/pay). [] undisclosed`,
		"edit_text 2. **Repairs.** The landlord mends the roof. Promptly. [Their counsel]", "edit_text | Room | Use |\n|---|---|\n| Hall | Oars | [] undisclosed")
	d.Reword("bears interest", "bears no interest")
	expect.Equal(t, "our revisions", strings.Count(redline(t, d.Send(), "document"), "O:"), 1)
}

func TestMarkdownsCommentsStayInside(t *testing.T) {
	d := w.OpenMarkdown(t, "# Deal\n\n<!--\nsecret\n\n# secret\n-->\n\n## 1. Pay <!-- secret -->\n\nPay now.\n\n[//]: # (secret)\n\n```\n<!-- shown -->\n```\n")
	expect.Equal(t, "the file", strings.TrimSpace(redline(t, d.Send(), "document")), "Deal1.PayPay now.&lt;!-- shown --&gt;")

	d = w.Open(t, w.File(w.Parts{"document": w.P(w.Run("Pay now <!-- or never -->."))}))
	d.Reword("now", "<!-- secret\nsecret -->soon")
	expect.Equal(t, "the file", redline(t, d.Send(), "document"), "Pay {delO:now}{insO:soon} &lt;!-- or never --&gt;.")
}
