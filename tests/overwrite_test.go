package tests

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
)

func TestASkillIsReplacedOnlyByItsOwnNameAndOnPurpose(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	skill := func(name, description string) harness.Obj {
		return harness.Obj{"name": name, "description": description}
	}
	wantEqual(t, "C++", c.builder.Post("/skills", skill("C++ review", "Plus.")).ID(), "c-review")
	wantEqual(t, "C#", c.builder.Post("/skills", skill("C# review", "Sharp.")).ID(), "c-review-2")
	wantEqual(t, "C# again", c.builder.Post("/skills", skill("c#-Review", "Sharper."), "If-Match", `"1"`).ID(), "c-review-2")
	wantEqual(t, "beside the package's", c.builder.Post("/skills", skill("Bot creator++", "More.")).ID(), "bot-creator-2")
	wantEqual(t, "the first", c.viewer.Get("/skills/c-review").Str("description"), "Plus.")
	wantEqual(t, "the second", c.viewer.Get("/skills/c-review-2").Str("description"), "Sharper.")

	owner := cliUser{t: t, url: c.node.URL, token: c.owner.Token}
	file := cliFile(t, "SKILL.md", "---\nname: C++ review\ndescription: Use when: it is mine.\n---\n")
	cliHas(t, owner.fails("skill", "add", file), "Someone else's skill")
	owner.run("skill", "add", file, "--replace")
	replaced := c.viewer.Get("/skills/c-review")
	wantList(t, "replaced", []string{replaced.Str("description"), replaced.Str("author_id"), replaced.Str("edited_by")}, "Use when: it is mine.", c.builder.id, c.owner.id)
	c.builder.Post("/skills", skill("C++ review", "Plus."))
	wantEqual(t, "its editor, once its author has saved it", c.viewer.Get("/skills/c-review").Str("edited_by"), "")
}

func TestAPublishedSkillWithAColonInItsDescriptionLoads(t *testing.T) {
	t.Parallel()
	file := harness.Read(t, harness.Samples(t, "failing/skill-with-colon/SKILL.md")[0])
	admin := harness.SQLite(t).Start(t).Admin()
	description := admin.Get("/skills/" + admin.Post("/skills", harness.Markdown(file)).ID()).Str("description")
	if !strings.Contains(description, ": ") || !strings.Contains(file, "description: "+description+"\n") {
		t.Errorf("got %q", description)
	}
}

func TestInChromiumAFormOverwritesNothingSilently(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	workspace := "/workspaces/" + c.workspace
	tab := browser.SignIn(c.owner.Client, "/dashboard/settings/members")
	tab.Live()
	tab.Click("summary", "Name, guide and rules")
	tab.Fill("[name=guide]", "Write briefly.")
	c.admin.Do(http.MethodPatch, workspace, harness.Obj{"guide": "Cite the clause."}).OK()
	tab.See(".guide", "Cite the clause.")
	tab.Click("details button", "Save")
	tab.See(".problem", "changed while you were editing")
	tab.Look("guide-conflict")
	wantEqual(t, "the guide", c.admin.Get(workspace).Str("guide"), "Cite the clause.")
	tab.Click("details button", "Save")
	tab.See(".guide", "Write briefly.")

	l := newLease(c.owner)
	tab.Go("/dashboard/documents/" + l.id)
	tab.Click(".folio", "Figures")
	tab.Click("#tools button", "Edit")
	tab.Fill("[name='change.fields']", `{"note": "{\"fee\":", "fee": 1, "f\u0065e": 2}`)
	tab.Click("button", "Save")
	tab.See(".problem", "given twice")
	tab.Fill("[name='change.fields']", `{"note": "fee", "fee": 31}`)
	tab.Click("button", "Save")
	tab.See(".values", "31")

	c.builder.Post("/skills", harness.Obj{"name": "Citing", "description": "Cites."})
	tab.Go("/dashboard/skills/citing?workspace_id=" + c.workspace)
	tab.Click("summary", "Edit")
	tab.Fill("[name=description]", "Cites the clause.")
	tab.Click("button", "Save")
	tab.See("#about", "Test owner")
	tab.Look("skill-edited")
}
