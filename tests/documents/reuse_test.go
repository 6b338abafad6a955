package documents

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestRemovalsLocksCopiesAndSearch(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	by, u := c.Builder, clitest.User{T: t, URL: c.Builder.URL, Token: c.Builder.Token}

	l := doctest.NewLease(by)
	removal := u.ID("proposal", "file", l.Rent, "--remove")
	expect.InOrder(t, "what would go", u.Run("proposal", "show", l.ID, removal), "[-Rent", "within 30 days", "EUR", "-]")
	u.Run("doc", "lock", l.Due)
	expect.Contains(t, u.Fails("proposal", "accept", l.ID, removal), "folio_locked")
	l.Propose(by, l.Due, doctest.TextEdit(l.Due, "Never.")).Problem(409, "folio_locked")

	copied := "/documents/" + u.ID("doc", "copy", l.ID, "--title", "Lease of the barn")
	expect.Equal(t, "the copy", by.Get(copied+"/markdown").Text, strings.Replace(by.Get(l.Path+"/markdown").Text, "Lease", "Lease of the barn", 1))
	expect.Contains(t, u.Run("doc", "show", by.Get(copied).ID()), "[locked] Due")
	expect.Equal(t, "its thread", len(by.All(copied+"/thread")), 0)
	expect.Contains(t, c.Admin.Get("/erasures/preview?stream=document-"+l.ID).Text, by.Get(copied).ID(), "duplicated")

	u.Run("doc", "unlock", l.Due)
	u.Run("proposal", "accept", l.ID, removal)
	first := c.Viewer.Get("/search?q=rents+due&limit=1")
	found := append(first.List("items"), c.Viewer.Get("/search?q=rents+due&after="+first.Str("next")).List("items")...)
	expect.List(t, "what is found", harness.Column(found, "excerpt"), "Rent is due within 30 days.", "Rent")
	expect.Equal(t, "where", "/documents/"+found[0].Str("document_id"), copied)
	expect.Contains(t, u.Run("search", "mends", "roof"), l.Roof, "Lease of the barn")
	expect.Equal(t, "for an outsider", len(c.Outsider.All("/search?q=roof")), 0)
	expect.Invalid(t, by.Do(http.MethodGet, "/search", nil), "q")

	for _, sample := range harness.Samples(t, "documents/*.md")[:1] {
		d := doctest.Lease{Path: "/documents/" + by.Post("/documents", harness.Markdown(harness.Read(t, sample))).ID()}
		blocks := harness.Where(by.Get(d.Path).List("folios"), "kind", "content")
		d.Change(by, doctest.TextEdit(blocks[len(blocks)-1].ID(), "99. Changed. "+strings.Repeat("Filler. ", 50)+"Zebras graze here."))
		d.Change(by, harness.Obj{"op": "remove", "folio_id": blocks[len(blocks)/2].ID()})
		twin := "/documents/" + by.Post(d.Path+"/copy", harness.Obj{}).ID()
		expect.Equal(t, "a copy of "+sample, by.Get(twin+"/markdown").Text, by.Get(d.Path+"/markdown").Text)
		expect.List(t, "its names", harness.Column(by.Get(twin).List("folios"), "name"), harness.Column(by.Get(d.Path).List("folios"), "name")...)
	}
	expect.Contains(t, by.Get("/search?q=zebra").Str("items.0.excerpt"), "…Filler.", "Zebras graze")
}
