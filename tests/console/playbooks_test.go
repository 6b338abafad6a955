package console

import (
	"testing"

	"docket/tests/browser"
	"docket/tests/doctest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestInChromiumATemplateIsCopiedLockedReviewedAndFound(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, doctest.Reviewer)
	doctest.NewLease(c.Builder)
	doctest.Playbook(c.Builder)
	tab := browser.SignIn(c.Builder.Client, "/dashboard/documents/playbooks")
	tab.Click("button", "Add as a playbook")
	tab.Click("button", "Take away")
	tab.Click("button", "Add as a playbook")
	tab.See("main", "Take away")

	tab.Go("/dashboard/documents")
	tab.Click("summary", "Start from a template")
	tab.Fill("#copy-document [name=title]", "Barn")
	tab.Click("button", "Copy")
	tab.See("h1", "Barn")

	id := c.Builder.Get("/documents").Str("items.1.id")
	tab.Go("/dashboard/documents/" + id + "/review")
	tab.Eval(`document.querySelector("#lock select").value = %s`, id+".4")
	tab.Click("#lock button")
	tab.See("#locks", "Unlock")
	tab.Click("button", "Start the review")
	tab.See("main", "filed 1 proposal")
	tab.See(folioCard(id+".4"), "LOCKED")
	tab.Look("document-reviewed")

	tab.Go("/dashboard/documents/search")
	tab.Fill("[name=q]", "roof")
	tab.Click("button", "Search")
	tab.See("#results", "The landlord mends the roof.")
}
