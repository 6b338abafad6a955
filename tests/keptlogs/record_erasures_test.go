//go:build record

package keptlogs

import (
	"net/http"
	"os"

	"docket/tests/erasetest"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/runtest"
)

// erasures restores the deployment in its midst, with a later erasure that a hold of the backup's stalls.
func (s *studio) erasures() {
	s.Admin.Post("/holds", harness.Obj{"stream": "person-" + s.Viewer.ID, "reason": "Matter 14"})
	s.Admin.Do(http.MethodPut, "/workspaces/"+s.Workspace+"/retention", harness.Obj{"conversation_days": 36500}).OK()
	var streams []string
	for range 2 {
		conversation := runtest.Open(s.Builder, s.caller("mid").Bot)
		runtest.Ask(s.Builder, conversation, "hello")
		streams = append(streams, "conversation-"+conversation[len("/conversations/"):])
	}
	erasetest.Erase(s.Builder.Client, streams[0], true)
	hold := "/holds/" + s.Admin.Post("/holds", harness.Obj{"stream": streams[1], "reason": "Matter 15"}).ID()
	backup := s.Admin.Get("/audit/export").Text
	s.Admin.Do(http.MethodDelete, hold, nil).OK()
	later := erasetest.Erase(s.Admin.Client, streams[1], false).ID()
	list := harness.TempFile(s.t, "erasures.json", s.Admin.Get("/erasures").Text)

	s.Node.Stop()
	if err := os.RemoveAll(s.deployment.Data); err != nil {
		s.t.Fatal(err)
	}
	logtest.Restore(s.t, &harness.Deployment{Data: s.deployment.Data}, backup, "--erasures", list).Exits(0)
	s.reopen(harness.Obj{})
	harness.AwaitReady(s.t, s.Admin.Client)
	s.Admin.Post("/restored/confirm", harness.Obj{"all_tokens": true})
	harness.Eventually(s.t, "the erasure stalls", func() bool { return s.Admin.Get("/erasures/"+later).Str("obstacle") != "" })
	s.Admin.Do(http.MethodDelete, hold, nil).OK()
	erasetest.Await(s.Admin.Client, later)
}

// successors hands over one person's work before they are erased, and another's after.
func (s *studio) successors() {
	before, after := s.Member(s.Workspace, "viewer"), s.Member(s.Workspace, "viewer")
	s.Admin.Post("/people/"+before.ID+"/handover", harness.Obj{"to": s.Builder.ID})
	erasetest.Erase(s.Admin.Client, "person-"+before.ID, false)
	erasetest.Erase(s.Admin.Client, "person-"+after.ID, false)
	s.Admin.Post("/people/"+after.ID+"/handover", harness.Obj{"to": s.Builder.ID})
}
