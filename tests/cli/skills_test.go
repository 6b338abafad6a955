package cli

import (
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestASkillIsReplacedOnlyByItsOwnNameAndOnPurpose(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	skill := func(name, description string) harness.Obj {
		return harness.Obj{"name": name, "description": description}
	}
	expect.Equal(t, "C++", c.Builder.Post("/skills", skill("C++ review", "Plus.")).ID(), "c-review")
	expect.Equal(t, "C#", c.Builder.Post("/skills", skill("C# review", "Sharp.")).ID(), "c-review-2")
	expect.Equal(t, "C# again", c.Builder.Post("/skills", skill("c#-Review", "Sharper."), "If-Match", `"1"`).ID(), "c-review-2")
	expect.Equal(t, "beside the package's", c.Builder.Post("/skills", skill("Bot creator++", "More.")).ID(), "bot-creator-2")
	expect.Equal(t, "the first", c.Viewer.Get("/skills/c-review").Str("description"), "Plus.")
	expect.Equal(t, "the second", c.Viewer.Get("/skills/c-review-2").Str("description"), "Sharper.")

	owner := clitest.User{T: t, URL: c.Node.URL, Token: c.Owner.Token}
	file := harness.TempFile(t, "SKILL.md", "---\nname: C++ review\ndescription: Use when: it is mine.\n---\n")
	expect.Contains(t, owner.Fails("skill", "add", file), "Someone else's skill")
	owner.Run("skill", "add", file, "--replace")
	replaced := c.Viewer.Get("/skills/c-review")
	expect.List(t, "replaced", []string{replaced.Str("description"), replaced.Str("author_id"), replaced.Str("edited_by")}, "Use when: it is mine.", c.Builder.ID, c.Owner.ID)
	c.Builder.Post("/skills", skill("C++ review", "Plus."))
	expect.Equal(t, "its editor, once its author has saved it", c.Viewer.Get("/skills/c-review").Str("edited_by"), "")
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
