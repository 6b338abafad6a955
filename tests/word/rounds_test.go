package word

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/erasetest"
	"docket/tests/expect"
	"docket/tests/harness"
	w "docket/tests/wordtest"
)

func TestAContractComesInGoesOutAndComesBack(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	u, file := clitest.User{T: t, URL: c.Builder.URL, Token: c.Builder.Token}, w.File(w.Agreement())
	id := u.ID("doc", "import", harness.TempFile(t, "Supply.DOCX", string(file)))
	path := "/documents/" + id
	expect.Contains(t, u.Run("doc", "show", id), "1.1 **Invoices.**", "(b) under", "table")
	expect.Equal(t, "an unedited export is the file", u.Run("doc", "docx", id) == string(file), true)

	clause := u.ID("doc", "find", id, "within 30 days")
	u.Run("doc", "edit", clause, "--text", "**Invoices.** The Customer will pay within 45 days.")
	u.Run("doc", "insert", "--after", u.ID("doc", "find", id, "Customer will pay"), "--kind", "content", "--text", "Prices exclude tax.")
	u.Run("proposal", "file", clause, "--text", "Our secret fallback.", "--memo", "A secret memo.")
	u.Run("doc", "comment", clause, "A secret comment.")
	u.Run("doc", "comment", clause, "This is our standard term.", "--external")
	c.Viewer.Do(http.MethodPost, path+"/comments", obj{"anchor_id": clause, "text": "Hello", "external": true}).Problem(403, "forbidden")
	head := c.Head()
	clean := []byte(u.Run("doc", "docx", id, "--clean"))
	expect.Equal(t, "the log after reading", c.Head(), head)
	sent := []byte(u.Run("round", "send", id))
	expect.Equal(t, "ours rejected", w.Words(t, sent, "Test builder"), w.Words(t, file, ""))
	expect.Equal(t, "ours accepted", w.Words(t, sent, ""), w.Words(t, clean, "Test builder"))
	expect.Contains(t, fmt.Sprint(w.Unzip(t, sent)), "our standard term")
	expect.Lacks(t, fmt.Sprint(w.Unzip(t, sent), w.Unzip(t, clean)), "secret")

	back := w.Replaced(t, sent, w.Run("To be named"), w.Del("To be named")+w.Ins("Example Ltd"), "Neither party", "Either party")
	expect.Contains(t, u.Run("round", "receive", id, harness.TempFile(t, "back.docx", string(back))), "unanswered  [-30-]{+45+}")
	theirs := c.Viewer.All(path + "/proposals?state=pending")[1:]
	expect.List(t, "their changes", harness.Column(theirs, "change.text"), "Example Ltd", "Either party may assign it.")
	expect.Equal(t, "who made them", theirs[0].Str("author.name")+" "+theirs[0].Str("author.id")+" "+theirs[1].At("undisclosed").String(), w.Them+" "+c.Builder.ID+" true")
	expect.Contains(t, u.Run("round", "diff", id, "3", "--from", "1"), "[-30-]{+45+}", "{+Prices exclude tax.+}", "[-Neither-]{+Either+}")
	expect.InOrder(t, "rounds", u.Run("round", "list", id), "received", "sent", "received")
	expect.Equal(t, "a round's file", u.Run("round", "file", id, "3") == string(back), true)

	c.Restart(t, d, func(*harness.Node) {})
	u.Run("proposal", "accept", id, theirs[0].ID())
	u.Run("proposal", "reject", id, theirs[1].ID())
	expect.Contains(t, w.Words(t, []byte(c.Viewer.Get(path+"/docx").Text), ""), "ExampleLtd", "Neitherparty")
	expect.Contains(t, u.Run("doc", "export", id), "| Customer | Example Ltd |", "1.2 Prices exclude tax.", "1.3 Late sums")

	u.Run("doc", "lock", clause)
	twin := "/documents/" + c.Builder.Post(path+"/copy", obj{"title": "Twin"}).ID()
	expect.Equal(t, "the copy", c.Builder.Get(twin+"/markdown").Text, c.Builder.Get(path+"/markdown").Text)
	expect.Contains(t, c.Builder.Get(twin).Text, `"locked":true`)
	expect.Lacks(t, fmt.Sprint(w.Unzip(t, []byte(c.Builder.Get(twin+"/docx").Text))), "standard term", w.Them, "Test builder")

	erasetest.Erase(c.Admin.Client, "document-"+id, true)
	expect.List(t, "where it still is", erasetest.Holding(erasetest.Stored(t, d), "Example Ltd"))
	expect.List(t, "files that are left", harness.Column(harness.Where(c.Admin.All("/events?type=file.chunk_added"), "data.offset", "0"), "id"))
	c.Builder.Do(http.MethodGet, path+"/rounds/1/docx", nil).Problem(410, "erased")
}

func TestAFileOfManyChangesIsTakenWholeAndOnce(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	var body strings.Builder
	for i := range 900 {
		body.WriteString(w.Clause(1, w.Run(fmt.Sprint("Clause ", i, strings.Repeat(" says a lot", 100))), w.Ins(" and more.")))
	}
	file := docx(w.File(w.Parts{"document": body.String()}))
	first := c.Builder.Post("/documents", file, "Idempotency-Key", "once")
	expect.Equal(t, "a retry", c.Builder.Post("/documents", file, "Idempotency-Key", "once").ID(), first.ID())
	path := "/documents/" + first.ID()
	c.Builder.Do(http.MethodPost, path+"/rounds", file, "If-Match", `"1"`).Problem(412, "version_mismatch")
	for range 2 {
		expect.Equal(t, "the round", c.Builder.Post(path+"/rounds", file, "Idempotency-Key", "back", "If-Match", fmt.Sprint(first.Int("version"))).Int("number"), 2)
	}
	expect.Equal(t, "pending proposals", len(c.Builder.All(path+"/proposals?state=pending")), 900)
}

func TestARefusedFileNamesItsCauseAndStoresNothing(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	rounds := "/documents/" + c.Builder.Post("/documents", docx(w.File(w.Agreement()))).ID() + "/rounds"
	head := c.Head()
	for _, path := range []string{"/documents", rounds} {
		send := func(f harness.File) harness.Reply { return c.Builder.Do(http.MethodPost, path, f) }
		expect.Contains(t, send(docx([]byte("%PDF-1.4"))).Problem(422, "invalid").Text, "PDF")
		expect.Contains(t, send(docx(nil)).Problem(422, "invalid").Text, "empty")
		expect.Contains(t, send(harness.File{Type: "application/msword", Content: "x"}).Problem(415, "unsupported_media_type").Text, "old .doc")
		send(docx(w.File(w.Parts{"document": w.P(w.Run("Use " + c.Builder.Token))}))).Problem(422, "secret_in_text")
	}
	expect.Equal(t, "the log", c.Head(), head)
}
