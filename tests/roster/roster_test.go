package roster

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestACoworkerIsMadeGrantedAndRetired(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		by, l := c.Builder, doctest.NewLease(c.Builder)
		expect.Invalid(t, by.Do(http.MethodPost, "/bots", harness.Obj{"visibility": "secret"}), "name", "title", "role_description", "visibility")
		made := by.Post("/bots", harness.Obj{"name": "Scout", "title": "Researcher", "role_description": "Finds sources."})
		path := "/bots/" + made.ID()
		bot := by.Get(path)
		expect.List(t, "a new coworker", []string{bot.Str("visibility"), bot.Str("kind"), bot.Str("origin"), bot.At("grants").String(), bot.At("version").String()},
			"private", "built_in", "form", "[]", "1")

		for _, g := range []harness.Obj{{"kind": "skill", "ref": "bot-creator"}, {"kind": "tool", "ref": "crm.find"}, {"kind": "folio", "ref": l.Rent}} {
			first := c.Admin.Post(path+"/grants", g)
			expect.Equal(t, "granting again", c.Admin.Post(path+"/grants", g).Text, first.Text)
		}
		for _, g := range []harness.Obj{{"kind": "skill", "ref": "absent"}, {"kind": "folio", "ref": l.ID}, {"kind": "folio", "ref": doctest.NewLease(c.Outsider).Rent}} {
			expect.Invalid(t, c.Admin.Do(http.MethodPost, path+"/grants", g), "ref")
		}
		expect.Invalid(t, by.Do(http.MethodDelete, path+"/grants", nil), "kind", "ref")
		by.Do(http.MethodDelete, path+"/grants?kind=tool&ref=crm.find", nil).OK()
		expect.List(t, "grants", harness.Column(by.Get(path).List("grants"), "ref"), "bot-creator", l.Rent)
		expect.Equal(t, "as it was made", by.Get(path+"?as_of="+made.Str("position")).Text, bot.Text)

		by.Do(http.MethodPatch, path, harness.Obj{"name": "Ranger"}).OK()
		by.Do(http.MethodDelete, path, nil).OK()
		for _, method := range []string{http.MethodGet, http.MethodPatch, http.MethodDelete} {
			by.Do(method, path, nil).Problem(404, "not_found")
		}
		var history []string
		for _, e := range by.All("/events?stream=bot-" + made.ID()) {
			history = append(history, strings.TrimSpace(e.Str("type")+" "+e.Str("data.change")+" "+e.Str("data.grant.kind")))
			expect.Equal(t, "workspace", e.Str("workspace_id"), c.Workspace)
		}
		expect.List(t, "history", history, "bot.created", "configuration.changed granted skill", "configuration.changed granted tool",
			"configuration.changed granted folio", "configuration.changed revoked tool", "configuration.changed edited", "bot.retired")
	})
}

func TestEditsAndDuplicatesKeepTheInstructionThatTheProfileShows(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		by := cast.New(t, d, "--package", harness.Root("examples", "package")).Builder
		edit := func(id string, edit harness.Obj) harness.Reply {
			by.Do(http.MethodPatch, "/bots/"+id, edit).OK()
			return by.Get("/bots/" + id)
		}
		own := by.Post("/bots", cast.BotProfile("public")).ID()
		by.Post("/bots/"+own+"/grants", harness.Obj{"kind": "skill", "ref": "clause-review"})
		expect.Equal(t, "edited", edit(own, harness.Obj{"role_description": "Checks sources."}).Str("instruction"), "Checks sources.")

		for _, id := range []string{own, "goldie", "general-assistant", "contracts-desk"} {
			instruction := by.Get("/bots/" + id).Str("instruction")
			duplicate := edit(by.Post("/bots/"+id+"/duplicate", nil).ID(), harness.Obj{"title": "Another title"})
			expect.List(t, "a copy of "+id,
				[]string{duplicate.Str("instruction"), duplicate.Str("role_description"), duplicate.Str("visibility"), duplicate.At("grants").String()},
				instruction, instruction, "private", "[]")
			expect.Equal(t, "an edited copy", edit(duplicate.ID(), harness.Obj{"role_description": "New."}).Str("instruction"), "New.")
		}

		profile := cast.BotProfile("private")
		profile["endpoint"] = "https://agent.example/run"
		remote := by.Post("/bots", profile).ID()
		for _, id := range []string{remote, by.Post("/bots/"+remote+"/duplicate", nil).ID()} {
			if bot := edit(id, harness.Obj{"role_description": "New."}); bot.Str("kind") != "remote" || bot.At("instruction").Value != nil {
				t.Errorf("want a remote coworker with no instruction, got %s", bot.Text)
			}
		}
		for _, endpoint := range []string{"", "ftp://agent.example", "https://name:secret@agent.example"} {
			expect.Invalid(t, by.Do(http.MethodPatch, "/bots/"+remote, harness.Obj{"endpoint": endpoint}), "endpoint")
		}
	})
}

func TestSkillsBelongToTheirWorkspaceAndAuthor(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		file := func(name, body string) harness.File {
			return harness.Markdown("\ufeff---\r\nname: " + name + "\r\ndescription: Cites.\r\nallowed-tools: Bash\r\n---\r\n" + body)
		}
		expect.Equal(t, "slug", c.Builder.Post("/skills", file("Cite Sources", "One.")).ID(), "cite-sources")
		c.Builder.Post("/skills", harness.Obj{"name": "cite-sources", "description": "Cites.", "instructions": "Two."})
		c.Outsider.Post("/skills", file("cite-sources", "Theirs."))
		expect.Equal(t, "ours", c.Viewer.Get("/skills/cite-sources").Str("instructions"), "Two.")
		expect.Equal(t, "theirs", c.Admin.Get("/skills/cite-sources?workspace_id="+c.Elsewhere).Str("instructions"), "Theirs.")

		c.Member(c.Workspace, "builder").Do(http.MethodPost, "/skills", file("cite-sources", "Mine.")).Problem(409, "name_taken")
		c.Admin.Do(http.MethodPost, "/skills", file("bot-creator", "Mine.")).Problem(403, "protected")
		expect.Invalid(t, c.Builder.Do(http.MethodPost, "/skills", harness.Markdown("No front matter.")), "file")
		expect.Invalid(t, c.Builder.Do(http.MethodPost, "/skills", harness.Markdown("---\nname: a\n---\n")), "description")
	})
}

func TestRealSkillsAreSavedWholeAndGranted(t *testing.T) {
	files := harness.Samples(t, "skills/*/SKILL.md")
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		admin := d.Start(t).Admin()
		bot := "/bots/" + admin.Post("/bots", cast.BotProfile("private")).ID()
		for _, file := range files {
			source, slug := harness.Read(t, file), filepath.Base(filepath.Dir(file))
			expect.Equal(t, "slug", admin.Post("/skills", harness.Markdown(source)).ID(), slug)
			_, body, _ := strings.Cut(source, "\n---\n")
			expect.Equal(t, slug, admin.Get("/skills/"+slug).Str("instructions"), strings.TrimSpace(body))
			admin.Post(bot+"/grants", harness.Obj{"kind": "skill", "ref": slug})
		}
		expect.Equal(t, "grants", len(admin.Get(bot).List("grants")), len(files))
	})
}

func TestPackagesAreProtectedAndFollowedAcrossRestarts(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		const desk = "/bots/contracts-desk"
		example := harness.Root("examples", "package")
		node := d.Start(t, "--package", example)
		admin := node.Admin()
		restart := func(flags ...string) {
			node.Kill()
			node = d.Start(t, flags...)
			admin = node.Admin()
		}
		for path, skill := range map[string]string{desk: "clause-review", "/bots/general-assistant": "bot-creator"} {
			expect.List(t, path, harness.Column(admin.Get(path).List("grants"), "ref"), skill)
			admin.Do(http.MethodPatch, path, harness.Obj{"name": "Mine"}).Problem(403, "protected")
			admin.Do(http.MethodDelete, path, nil).Problem(403, "protected")
			admin.Do(http.MethodPost, path+"/tokens", nil).Problem(403, "protected")
			admin.Do(http.MethodPost, path+"/grants", harness.Obj{"kind": "tool", "ref": "crm.find"}).Problem(403, "protected")
			admin.Do(http.MethodDelete, path+"/grants?kind=skill&ref="+skill, nil).Problem(403, "protected")
		}
		first := admin.Get("/bots")
		restart("--package", example)
		expect.Equal(t, "the same package again", admin.Get("/bots").Text, first.Text)

		changed := t.TempDir()
		agents := "agents: [{id: contracts-desk, title: Reader, role_description: Reads., tools: [crm.find]}]"
		if err := os.WriteFile(filepath.Join(changed, "agents.yaml"), []byte(agents), 0o600); err != nil {
			t.Fatal(err)
		}
		restart("--package", changed)
		expect.Equal(t, "instruction", admin.Get(desk).Str("instruction"), "Reads.")
		expect.List(t, "grants", harness.Column(admin.Get(desk).List("grants"), "ref"), "crm.find")
		expect.List(t, "skills", harness.Column(admin.All("/skills"), "id"), "bot-creator")

		restart()
		admin.Do(http.MethodGet, desk, nil).Problem(404, "not_found")
		restart("--package", example)
		expect.List(t, "grants on its return", harness.Column(admin.Get(desk).List("grants"), "ref"), "clause-review")
		admin.Get("/skills/clause-review")
	})
}
