package tests

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/harness"
)

func TestACoworkerIsMadeGrantedAndRetired(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		by, l := c.builder, newLease(c.builder)
		wantInvalid(t, by.Do(http.MethodPost, "/bots", harness.Obj{"visibility": "secret"}), "name", "title", "role_description", "visibility")
		made := by.Post("/bots", harness.Obj{"name": "Scout", "title": "Researcher", "role_description": "Finds sources."})
		path := "/bots/" + made.ID()
		bot := by.Get(path)
		wantList(t, "a new coworker", []string{bot.Str("visibility"), bot.Str("kind"), bot.Str("origin"), bot.At("grants").String(), bot.At("version").String()},
			"private", "built_in", "form", "[]", "1")

		for _, g := range []harness.Obj{{"kind": "skill", "ref": "bot-creator"}, {"kind": "tool", "ref": "crm.find"}, {"kind": "folio", "ref": l.rent}} {
			first := c.admin.Post(path+"/grants", g)
			wantEqual(t, "granting again", c.admin.Post(path+"/grants", g).Text, first.Text)
		}
		for _, g := range []harness.Obj{{"kind": "skill", "ref": "absent"}, {"kind": "folio", "ref": l.id}, {"kind": "folio", "ref": newLease(c.outsider).rent}} {
			wantInvalid(t, c.admin.Do(http.MethodPost, path+"/grants", g), "ref")
		}
		wantInvalid(t, by.Do(http.MethodDelete, path+"/grants", nil), "kind", "ref")
		by.Do(http.MethodDelete, path+"/grants?kind=tool&ref=crm.find", nil).OK()
		wantList(t, "grants", harness.Column(by.Get(path).List("grants"), "ref"), "bot-creator", l.rent)
		wantEqual(t, "as it was made", by.Get(path+"?as_of="+made.Str("position")).Text, bot.Text)

		by.Do(http.MethodPatch, path, harness.Obj{"name": "Ranger"}).OK()
		by.Do(http.MethodDelete, path, nil).OK()
		for _, method := range []string{http.MethodGet, http.MethodPatch, http.MethodDelete} {
			by.Do(method, path, nil).Problem(404, "not_found")
		}
		var history []string
		for _, e := range by.All("/events?stream=bot-" + made.ID()) {
			history = append(history, strings.TrimSpace(e.Str("type")+" "+e.Str("data.change")+" "+e.Str("data.grant.kind")))
			wantEqual(t, "workspace", e.Str("workspace_id"), c.workspace)
		}
		wantList(t, "history", history, "bot.created", "configuration.changed granted skill", "configuration.changed granted tool",
			"configuration.changed granted folio", "configuration.changed revoked tool", "configuration.changed edited", "bot.retired")
	})
}

func TestEditsAndDuplicatesKeepTheInstructionThatTheProfileShows(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		by := newCast(t, d, "--package", harness.Root("examples", "package")).builder
		edit := func(id string, edit harness.Obj) harness.Reply {
			by.Do(http.MethodPatch, "/bots/"+id, edit).OK()
			return by.Get("/bots/" + id)
		}
		own := by.Post("/bots", botProfile("public")).ID()
		by.Post("/bots/"+own+"/grants", harness.Obj{"kind": "skill", "ref": "clause-review"})
		wantEqual(t, "edited", edit(own, harness.Obj{"role_description": "Checks sources."}).Str("instruction"), "Checks sources.")

		for _, id := range []string{own, "goldie", "general-assistant", "contracts-desk"} {
			instruction := by.Get("/bots/" + id).Str("instruction")
			duplicate := edit(by.Post("/bots/"+id+"/duplicate", nil).ID(), harness.Obj{"title": "Another title"})
			wantList(t, "a copy of "+id,
				[]string{duplicate.Str("instruction"), duplicate.Str("role_description"), duplicate.Str("visibility"), duplicate.At("grants").String()},
				instruction, instruction, "private", "[]")
			wantEqual(t, "an edited copy", edit(duplicate.ID(), harness.Obj{"role_description": "New."}).Str("instruction"), "New.")
		}

		profile := botProfile("private")
		profile["endpoint"] = "https://agent.example/run"
		remote := by.Post("/bots", profile).ID()
		for _, id := range []string{remote, by.Post("/bots/"+remote+"/duplicate", nil).ID()} {
			if bot := edit(id, harness.Obj{"role_description": "New."}); bot.Str("kind") != "remote" || bot.At("instruction").Value != nil {
				t.Errorf("want a remote coworker with no instruction, got %s", bot.Text)
			}
		}
		for _, endpoint := range []string{"", "ftp://agent.example", "https://name:secret@agent.example"} {
			wantInvalid(t, by.Do(http.MethodPatch, "/bots/"+remote, harness.Obj{"endpoint": endpoint}), "endpoint")
		}
	})
}

func TestSkillsBelongToTheirWorkspaceAndAuthor(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		file := func(name, body string) harness.File {
			return harness.Markdown("\ufeff---\r\nname: " + name + "\r\ndescription: Cites.\r\nallowed-tools: Bash\r\n---\r\n" + body)
		}
		wantEqual(t, "slug", c.builder.Post("/skills", file("Cite Sources", "One.")).ID(), "cite-sources")
		c.builder.Post("/skills", harness.Obj{"name": "cite-sources", "description": "Cites.", "instructions": "Two."})
		c.outsider.Post("/skills", file("cite-sources", "Theirs."))
		wantEqual(t, "ours", c.viewer.Get("/skills/cite-sources").Str("instructions"), "Two.")
		wantEqual(t, "theirs", c.admin.Get("/skills/cite-sources?workspace_id="+c.elsewhere).Str("instructions"), "Theirs.")

		c.member(c.workspace, "builder").Do(http.MethodPost, "/skills", file("cite-sources", "Mine.")).Problem(409, "name_taken")
		c.admin.Do(http.MethodPost, "/skills", file("bot-creator", "Mine.")).Problem(403, "protected")
		wantInvalid(t, c.builder.Do(http.MethodPost, "/skills", harness.Markdown("No front matter.")), "file")
		wantInvalid(t, c.builder.Do(http.MethodPost, "/skills", harness.Markdown("---\nname: a\n---\n")), "description")
	})
}

func TestRealSkillsAreSavedWholeAndGranted(t *testing.T) {
	files := harness.Samples(t, "skills/*/SKILL.md")
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		admin := d.Start(t).Admin()
		bot := "/bots/" + admin.Post("/bots", botProfile("private")).ID()
		for _, file := range files {
			source, slug := harness.Read(t, file), filepath.Base(filepath.Dir(file))
			wantEqual(t, "slug", admin.Post("/skills", harness.Markdown(source)).ID(), slug)
			_, body, _ := strings.Cut(source, "\n---\n")
			wantEqual(t, slug, admin.Get("/skills/"+slug).Str("instructions"), strings.TrimSpace(body))
			admin.Post(bot+"/grants", harness.Obj{"kind": "skill", "ref": slug})
		}
		wantEqual(t, "grants", len(admin.Get(bot).List("grants")), len(files))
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
			wantList(t, path, harness.Column(admin.Get(path).List("grants"), "ref"), skill)
			admin.Do(http.MethodPatch, path, harness.Obj{"name": "Mine"}).Problem(403, "protected")
			admin.Do(http.MethodDelete, path, nil).Problem(403, "protected")
			admin.Do(http.MethodPost, path+"/tokens", nil).Problem(403, "protected")
			admin.Do(http.MethodPost, path+"/grants", harness.Obj{"kind": "tool", "ref": "crm.find"}).Problem(403, "protected")
			admin.Do(http.MethodDelete, path+"/grants?kind=skill&ref="+skill, nil).Problem(403, "protected")
		}
		first := admin.Get("/bots")
		restart("--package", example)
		wantEqual(t, "the same package again", admin.Get("/bots").Text, first.Text)

		changed := t.TempDir()
		agents := "agents: [{id: contracts-desk, title: Reader, role_description: Reads., tools: [crm.find]}]"
		if err := os.WriteFile(filepath.Join(changed, "agents.yaml"), []byte(agents), 0o600); err != nil {
			t.Fatal(err)
		}
		restart("--package", changed)
		wantEqual(t, "instruction", admin.Get(desk).Str("instruction"), "Reads.")
		wantList(t, "grants", harness.Column(admin.Get(desk).List("grants"), "ref"), "crm.find")
		wantList(t, "skills", harness.Column(admin.All("/skills"), "id"), "bot-creator")

		restart()
		admin.Do(http.MethodGet, desk, nil).Problem(404, "not_found")
		restart("--package", example)
		wantList(t, "grants on its return", harness.Column(admin.Get(desk).List("grants"), "ref"), "clause-review")
		admin.Get("/skills/clause-review")
	})
}
