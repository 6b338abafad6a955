package documents

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestAReviewCoversADocumentThatExceedsTheContextAndTheStepsOfARun(t *testing.T) {
	t.Parallel()
	const clauses, window = 26, 8000
	model := modeltest.Start(t, doctest.Reviewer)
	c := cast.New(t, harness.Configure(t, harness.SQLite(t), harness.Obj{
		"models": harness.Obj{"only": harness.Obj{"url": model.OpenAIURL(), "model": "small", "context_tokens": window}},
	}))
	by, u := c.Builder, clitest.User{T: t, URL: c.Builder.URL, Token: c.Builder.Token}
	text := "# Terms\n\n"
	for i := range clauses {
		text += fmt.Sprintf("%d. Pay within 30 days. %s\n\n", i+1, strings.Repeat("And so on. ", 85)+"End.")
	}
	id := by.Post("/documents", harness.Markdown(text+"Overlong."+strings.Repeat(" More.", 3000))).ID()
	document := "/documents/" + id
	by.Do(http.MethodPost, document+"/reviews", harness.Obj{}).Problem(409, "no_playbook")

	project := by.Get(document).Str("project_id")
	expect.Contains(t, u.Fails("project", "playbooks", project, "absent"), "not a skill")
	u.Run("project", "playbooks", project, doctest.Playbook(by))
	expect.Contains(t, u.Run("project", "show", project), "payment-terms")
	expect.Invalid(t, by.Do(http.MethodPost, document+"/reviews", harness.Obj{"round": 2}), "round")
	u.Run("doc", "lock", id+".2")
	c.Viewer.Post(document+"/comments", harness.Obj{"anchor_id": id + ".1", "text": "Finance objects."})

	expect.Contains(t, u.Run("doc", "review", id), "reviewed 26 folios", "filed 25 proposals", id+".27 was not reviewed")
	for _, r := range model.Requests() {
		expect.Contains(t, r.System, doctest.Rule)
		expect.Equal(t, "a request fits", len(r.Raw) < window*3, true)
	}
	expect.Contains(t, model.Requests()[0].Last().Text, "Finance objects.", "[locked]")

	by.Post(document+"/focus", harness.Obj{"folio_id": id + ".27", "seen": by.Get(document).Int("version")})
	pending := by.All(document + "/proposals?state=pending")
	expect.Equal(t, "pending after moving on", len(pending), clauses-1)
	expect.List(t, "the first", []string{pending[0].Str("anchor_id"), pending[0].Str("memo"), pending[0].Str("turn_id")}, id+".1", doctest.Rule, "")
	u.Run("proposal", "accept", id, pending[0].ID())
	expect.Contains(t, doctest.Folio(by, document, id+".1").Str("text"), "45 days")

	u.Run("project", "playbooks", project)
	expect.Contains(t, u.Fails("doc", "review", id), "no_playbook")
}

func TestATurnHasThePlaybooksAndTheCommentsAtItsAnchor(t *testing.T) {
	t.Parallel()
	c, model := runtest.NewCast(t, modeltest.OpenAI, doctest.Editor)
	l := doctest.NewLease(c.Builder)
	c.Owner.Do(http.MethodPut, "/workspaces/"+c.Builder.Get(l.Path).Str("workspace_id")+"/playbooks", harness.Obj{"skills": []string{doctest.Playbook(c.Builder)}}).OK()
	for anchor, text := range map[string]string{l.Due: "Finance objects.", l.Roof: "About the roof."} {
		c.Viewer.Post(l.Path+"/comments", harness.Obj{"anchor_id": anchor, "text": text})
	}
	runtest.Answered(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Due in 10 days."))
	expect.Contains(t, model.Requests()[0].System, doctest.Rule, "Finance objects.")
	expect.Lacks(t, model.Requests()[0].System, "About the roof.")
}

func TestGoldieDraftsABlankDocumentInOrder(t *testing.T) {
	t.Parallel()
	sections := []string{"Parties", "Fees", "Term", "Law"}
	c, _ := runtest.NewCast(t, modeltest.OpenAI, func(r modeltest.Request) modeltest.Reply {
		if done := len(r.Messages) / 2; done < len(sections) {
			_, root, _ := strings.Cut(r.System, `with parent_id "`)
			root, _, _ = strings.Cut(root, `"`)
			return modeltest.Use("file_proposal", harness.Obj{"change": harness.Obj{"op": "insert", "parent_id": root, "kind": "module", "name": sections[done]}})
		}
		return modeltest.Say("Drafted.")
	})
	by := c.Builder
	id := by.Post("/documents", harness.Obj{"title": "Deal"}).ID()
	document := "/documents/" + id
	runtest.Answered(by, doctest.Turn(by, document, id+".0", "Draft it."))
	by.Post(document+"/proposals/"+by.All(document + "/proposals")[2].ID()+"/accept", harness.Obj{})
	by.Post(document+"/focus", harness.Obj{"folio_id": id + ".1", "seen": by.Get(document).Int("version")})
	expect.List(t, "the sections", harness.Column(by.Get(document).List("folios")[1:], "name"), sections...)
}
