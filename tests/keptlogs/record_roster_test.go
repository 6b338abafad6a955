//go:build record

package keptlogs

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"docket/tests/cast"
	"docket/tests/harness"
)

func (s *studio) roster() {
	skill := s.Builder.Post("/skills", harness.Obj{"name": "plain-words", "description": "Writes plainly.", "instructions": "Use short words."}).ID()
	bot := "/bots/" + s.keyed("first-coworker", "/bots", harness.Obj{"name": "Clerk", "title": "Files things", "role_description": "Files.", "tier": "cheap"}).ID()
	s.Builder.Post(bot+"/grants", harness.Obj{"kind": "skill", "ref": skill})
	s.Builder.Do(http.MethodPatch, bot, harness.Obj{"role_description": "Files, and finds again.", "visibility": "public"}).OK()
	s.Builder.Post(bot+"/grants", harness.Obj{"kind": "skill", "ref": "bot-creator"})
	s.Builder.Do(http.MethodDelete, bot+"/grants?kind=skill&ref=bot-creator", nil).OK()
	s.Owner.Do(http.MethodDelete, "/bots/"+s.Owner.Post(bot+"/duplicate", nil).ID(), nil).OK()
	s.Builder.Do(http.MethodPatch, "/bots/"+cast.NewRemoteBot(s.Builder, s.model.AGUIURL()), harness.Obj{"name": "Remote scout"}).OK()
	for _, path := range []string{bot + "/pause", bot + "/resume", "/work/pause", "/work/resume"} {
		s.Admin.Post(path, nil)
	}
}

// withdrawnPackage starts once with a larger package, in which Goldie has another prompt.
func (s *studio) withdrawnPackage() {
	larger := s.t.TempDir()
	if err := os.CopyFS(larger, os.DirFS(s.draft.file(keptPackage))); err != nil {
		s.t.Fatal(err)
	}
	agents := strings.Replace(studioPackage["agents.yaml"], "Propose what is asked for.", "Propose little.", 1)
	writeNested(s.t, filepath.Join(larger, "agents.yaml"), agents+"  - {id: stand-in, name: Stand-in, title: Cover, role_description: Covers., skills: [cover]}\n")
	writeNested(s.t, filepath.Join(larger, "skills", "cover", "SKILL.md"), "---\nname: cover\ndescription: Stands in.\n---\n")
	s.Node.Stop()
	s.reopen(harness.Obj{}, "--package", larger)
	s.Node.Stop()
	s.reopen(harness.Obj{})
}
