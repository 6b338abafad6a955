//go:build record

package keptlogs

import (
	"net/http"

	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/runtest"
)

func (s *studio) reviews() {
	l, playbooks := doctest.NewLease(s.Builder), harness.Obj{"skills": []string{doctest.Playbook(s.Builder)}}
	cover := s.Builder.Get(l.Path)
	s.Owner.Do(http.MethodPut, "/workspaces/"+cover.Str("workspace_id")+"/playbooks", playbooks).OK()
	s.Builder.Do(http.MethodPut, "/projects/"+cover.Str("project_id")+"/playbooks", playbooks).OK()
	s.Builder.Post(l.Path+"/lock", harness.Obj{"folio_id": l.Repairs})
	runtest.Answered(s.Builder, s.Builder.Post(l.Path+"/reviews", harness.Obj{}).Str("run_id"))

	s.Builder.Post(l.Path+"/copy", harness.Obj{"title": "Another lease"})
	s.Builder.Post(l.Path+"/unlock", harness.Obj{"folio_id": l.Repairs})
	removal := l.Propose(s.Builder, l.Repairs, harness.Obj{"op": "remove", "folio_id": l.Repairs}).OK().ID()
	s.Builder.Post(l.Path+"/proposals/"+removal+"/accept", harness.Obj{})
}
