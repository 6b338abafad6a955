//go:build record

package keptlogs

import (
	"net/http"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/runtest"
)

func (s *studio) leavers() {
	leaver := s.Member(s.Workspace, "builder")
	path := "/people/" + leaver.ID
	s.Admin.Do(http.MethodPatch, path, harness.Obj{"name": "Test departing", "role": "admin"}).OK()
	s.Coworker(leaver)
	jobtest.NewHost(leaver, "codex", jobtest.FullSupport)
	buildtest.NewRelease(leaver, buildtest.EchoBundle("", 1))
	run := runtest.RunWith(s.Builder, buildtest.InstallAsking(s.Builder, leaver.ID), harness.Obj{"text": "ok", "send": true}).ID()
	host, spec := jobtest.NewHost(s.Builder, "claude", jobtest.FullSupport), jobtest.OneLane(harness.Obj{"review": harness.Obj{"person_id": leaver.ID}})
	spec["host_id"] = host.ID
	job := s.Builder.Post("/jobs", spec).ID()
	host.Hand(host.Claim(), "ok", "Written.").OK()
	host.Post("/hosts/"+host.ID+"/stop", nil)

	s.Admin.Post(path+"/disable", nil)
	s.Admin.Post(path+"/handover", harness.Obj{"to": s.Owner.ID})
	for _, approval := range s.Owner.All("/approvals?state=pending") {
		cast.Decide(s.Owner, approval, "approve").OK()
	}
	runtest.Await(s.Builder, run, "succeeded")
	jobtest.Await(s.Builder, job, "succeeded")
	s.Admin.Post("/people", harness.Obj{"name": "Test auditor", "role": "auditor"})
}

func (s *studio) archives() {
	bundle := buildtest.EchoBundle("", 1)
	second := buildtest.NewRelease(s.Builder, bundle).Next(bundle)
	s.Builder.Post(second.Path+"/discard", nil)
	for _, path := range []string{
		doctest.NewLease(s.Builder).Path, "/buildouts/" + second.Buildout, runtest.Open(s.Builder, "general-assistant"),
		"/skills/" + s.Builder.Post("/skills", harness.Obj{"name": "Shelved", "description": "Is put away."}).ID(),
		"/projects/" + s.Builder.Post("/projects", harness.Obj{"name": "Shelved"}).ID(),
		"/workspaces/" + s.Admin.Post("/workspaces", harness.Obj{"name": "Shelved"}).ID(),
	} {
		for _, verb := range []string{"/archive", "/unarchive", "/archive"} {
			s.Admin.Post(path+verb, nil)
		}
	}
}
