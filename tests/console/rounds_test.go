package console

import (
	"encoding/base64"
	"testing"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/harness"
	w "docket/tests/wordtest"
)

func TestInChromiumAWordFileIsSentAndComesBack(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	tab := browser.SignIn(c.Builder.Client, "/dashboard/documents")
	choose := func(form string, file []byte) {
		tab.Eval(`(() => { const chosen = new DataTransfer(); chosen.items.add(new File([Uint8Array.from(atob(%s), (c) => c.charCodeAt(0))], "Supply.docx"));
			document.querySelector(%s).files = chosen.files; return true })()`, base64.StdEncoding.EncodeToString(file), form+" [type=file]")
	}
	tab.Click("#import-document summary")
	choose("#import-document", w.File(w.Agreement()))
	tab.Click("#import-document button", "Import")
	tab.See("main", "Neither party may assign it.")
	path := "/documents/" + c.Builder.All("/documents")[0].ID()
	last := harness.Where(c.Builder.Get(path).List("folios"), "label", "2.4")[0].ID()
	c.Builder.Post(path+"/changes", harness.Obj{"change": harness.Obj{"op": "edit_text", "folio_id": last, "text": "No party may assign it."}})

	tab.Click("a", "Word rounds")
	tab.Click("button", "Record as sent")
	tab.See("#round-2", "sent")
	choose("#receive", w.Replaced(t, []byte(c.Builder.Get(path+"/rounds/2/docx").Text), "two years", "five years", w.Run("To be named"), w.Del("To be named")+w.Ins(hostile)))
	tab.Click("button", "Upload")
	tab.See("#round-3", "Not tracked: 1")
	tab.See("#round-3", "unanswered")
	tab.Click("button", "Compare")
	tab.See("#comparison ins", hostile)
	tab.Look("rounds")
	tab.Click("#round-3 a", "2 changes")
	tab.See("main", w.Them)
	tab.Look("word-draft")
}
