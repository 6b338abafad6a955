package word_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"docket/domain/folio"
	"docket/domain/folio/word"
	"docket/tests/expect"
	w "docket/tests/wordtest"
)

// resolved accepts or rejects our revisions of some words, as the other side would.
func resolved(t *testing.T, file []byte, deleted, inserted string, accept bool) []byte {
	pair := regexp.MustCompile(`<w:del [^>]*><w:r><w:rPr><w:rFonts[^>]*></w:rPr><w:delText[^>]*>` + deleted + `<.*?</w:ins>`).FindString(w.Unzip(t, file)["word/document.xml"])
	return w.Replaced(t, file, pair, w.Run(map[bool]string{true: inserted, false: deleted}[accept]))
}

func TestWhatCameBackIsReadAgainstWhatWasSent(t *testing.T) {
	d := w.Open(t, w.File(w.Agreement()))
	for _, edit := range [][2]string{{"30", "45"}, {"400", "350"}, {"good", "honest"}, {"Neither", "No"}} {
		d.Reword(edit[0], edit[1])
	}
	sent := d.Send()
	d.Reword("from today", "from signing")
	d.Reword("Notices go", "All notices go")

	back := resolved(t, resolved(t, resolved(t, sent, "30", "45", true), "400", "350", false), "good", "honest", true)
	back = w.Replaced(t, back, w.Run("honest"), w.Del("honest")+w.Ins("utmost"), w.Run("two years"), w.Run("five years"),
		w.Row("Customer", "To be named"), "", w.Clause(0, w.Bold("Term")), w.Clause(1, w.Run("Our liability is nil."))+w.Clause(0, w.Bold("Term")))
	report := d.Receive(back)
	expect.List(t, "proposals", proposals(d), "remove  [] undisclosed", "edit_text $400 a month []", "edit_text disputed in utmost faith; or [Their counsel]",
		"insert Our liability is nil. [] undisclosed", "edit_text This Agreement lasts for five years from signing. [] undisclosed")
	var verdicts []string
	for _, v := range report.Responses {
		verdicts = append(verdicts, fmt.Sprint(v.Inserted, " ", v.Outcome))
	}
	expect.List(t, "what became of ours", verdicts, "350 rejected", "45 accepted", "honest altered", "No unanswered")

	w.Must(0, d.Decide(d.Filed[3].ID, true))
	w.Must(0, d.Decide(d.Filed[4].ID, false))
	expect.Contains(t, fmt.Sprint(w.Reading(d.Standing().Folios)), "1.3 Our liability is nil. 2. Term")
	next := d.Send()
	expect.Contains(t, redline(t, next, "document"), "{delO:five}{insO:two} years from {delO:today}{insO:signing}", "{delO:Notices}{insO:All notices}", "{insT:utmost}")
	expect.Contains(t, fmt.Sprint(word.Compare(w.Must(word.Read(sent)), w.Must(word.Read(back)))), "{1.3  Our liability is nil.}", "{ Customer }", "for five years")
}

func TestTakingBackAChangeThatWeAcceptedIsUndisclosed(t *testing.T) {
	d := w.Open(t, w.File(w.Parts{"document": w.Clause(0, w.Run("The cap is "), w.Del("low"), w.Ins("high"), w.Run("."))}))
	w.Must(0, d.Decide(d.Filed[0].ID, true))
	d.Send()
	d.Receive(w.File(w.Parts{"document": w.Clause(0, w.Run("The cap is low."))}))
	expect.List(t, "proposals", proposals(d), "edit_text The cap is low. [] undisclosed")
}

func TestWhatIsStillPendingIsProposedAgainFromTheNextFile(t *testing.T) {
	d := w.Open(t, w.File(revised()))
	before, earlier := proposals(d), d.Filed
	d.Receive(d.Send())
	expect.List(t, "proposals", proposals(d), before...)
	expect.Equal(t, "comments", len(d.Comments), 0)
	expect.Equal(t, "an earlier one", d.Decide(earlier[0].ID, true), error(folio.ErrProposalStale))
}

func TestAChangeThatPassesForOursIsUndisclosed(t *testing.T) {
	last := w.Clause(0, w.Run("Signed."))
	d := w.Open(t, w.File(w.Parts{"document": w.Clause(0, w.Run("Pay within 30 days.")) + last}))
	d.Reword("30", "45")
	forged := strings.NewReplacer(w.Them, w.Us, "#", "7").Replace(w.Clause(0, w.Ins("We owe nothing.")))
	d.Receive(w.Replaced(t, d.Send(), ">45<", ">95<", last, last+forged))
	expect.List(t, "proposals", proposals(d), "edit_text Pay within 95 days. [] undisclosed", "insert We owe nothing. [] undisclosed")
}

func TestAnUntrackedRemovalStaysPendingThroughTheNextRound(t *testing.T) {
	first := w.Clause(0, w.Run("Pay within 30 days."))
	d := w.Open(t, w.File(w.Parts{"document": first + w.Clause(0, w.Run("Liability is capped at the fees paid.")) + w.Table(w.Row("Fee", "400"))}))
	d.Send()
	d.Receive(w.File(w.Parts{"document": first}))
	d.Receive(d.Send())
	expect.List(t, "proposals", proposals(d), "remove  [] undisclosed", "remove  [] undisclosed")
}

func TestACommentGoesOutThoughAnotherClauseHasTheSameWords(t *testing.T) {
	d := w.Open(t, w.File(w.Agreement()))
	d.Remark(d.Find("30 days").ID, "Not agreed.", true)
	d.Receive(d.Send())
	d.Remark(d.Find("30 days").ID, "Not agreed.", true)
	d.Remark(d.Find("assign").ID, "Not agreed.", true)
	expect.Equal(t, "comments", strings.Count(w.Unzip(t, d.Send())["word/comments.xml"], "Not agreed."), 2)
}

func TestOurChangeIsUnansweredThoughItsAuthorIsScrubbed(t *testing.T) {
	d := w.Open(t, w.File(w.Parts{"document": w.Clause(0, w.Run("Pay within 30 days."))}))
	d.Reword("30", "45")
	d.Send()
	scrubbed := strings.ReplaceAll(w.Clause(0, w.Run("Pay within "), w.Del("30"), w.Ins("45"), w.Run(" days.")), w.Them, "Author")
	expect.Equal(t, "outcome", d.Receive(w.File(w.Parts{"document": scrubbed})).Responses[0].Outcome, folio.Unanswered)
}

func TestWhatIsProposedAgainKeepsItsMarkdown(t *testing.T) {
	d := w.OpenMarkdown(t, "# Deal\n\nPay in **30** days, as [the site](https://example.com) says.\n\n- one\n- two\n")
	d.Receive(w.Replaced(t, d.Send(), ">30<", ">60<", ">two<", ">three<"))
	before := proposals(d)
	d.Receive(d.Send())
	expect.List(t, "proposals", proposals(d), before...)
	expect.Contains(t, fmt.Sprint(before), "[the site]", "- three")
}

func TestTextThatNoFolioHasIsWatched(t *testing.T) {
	clause, box := w.P(w.Run("Pay now.")), w.P(`<w:r><w:pict><w:txbxContent>`+w.P(w.Run("No warranty."))+`</w:txbxContent></w:pict></w:r>`)
	file := func(body string) []byte {
		return w.File(w.Parts{
			"document": clause + body, "header": w.P(w.Run("Confidential")),
			"styles": `<w:style w:type="paragraph" w:styleId="TOC1"><w:name w:val="toc 1"/></w:style>`,
		})
	}
	for body, warnings := range map[string]int{box: 0, "": 1, box + w.P(`<w:pPr><w:pStyle w:val="TOC1"/></w:pPr>`, w.Run("We owe nothing.")): 1} {
		d := w.Open(t, file(box))
		d.Send()
		expect.Equal(t, "warnings", len(d.Receive(file(body)).Warnings), warnings)
	}
}
