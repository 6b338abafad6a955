//go:build record

package keptlogs

import (
	"net/http"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// setbacks are replies that are no answer, and work that is ended, taken up again or sent elsewhere.
func (s *studio) setbacks() {
	w := s.caller("mid")
	w.Await(w.Say("offend"), "failed")
	cut := w.Await(w.Say("ramble"), "failed").ID()
	s.Builder.Post("/runs/"+cut+"/resume", nil)
	w.Await(cut, "failed")

	s.Admin.Post("/connectors", harness.Obj{"name": "moving", "url": s.crm.URL})
	s.Admin.Do(http.MethodPatch, "/connectors/moving", harness.Obj{"secret": "DOCKET_SECRET_CRM"}).OK()
	s.Admin.Do(http.MethodPatch, "/bots/"+cast.NewRemoteBot(s.Builder, s.model.AGUIURL()), harness.Obj{"secret": "DOCKET_SECRET_CRM"}).OK()

	version := buildtest.NewRelease(s.Builder, buildtest.AskingBundle("happy:ok", "edge:ok", "abuse:ok"))
	s.Admin.Post("/work/pause", nil)
	version.Post(version.Path+"/build", nil)
	version.Post(version.Path+"/cancel", nil)
	s.Admin.Post("/work/resume", nil)
	version.Build()

	s.hook.Status.Store(http.StatusGone)
	defer s.hook.Status.Store(http.StatusOK)
	gone := s.Admin.Post("/subscriptions", harness.Obj{"url": s.hook.URL, "types": []string{"project.created"}, "secret": "DOCKET_SECRET_HOOK"}).ID()
	s.Builder.Post("/projects", harness.Obj{"name": "Unheard of"})
	harness.Eventually(s.t, "the subscription ends", func() bool {
		return harness.Where(s.Admin.All("/subscriptions"), "id", gone)[0].Str("state") == "ended"
	})
}

// readings are the reads that leave an event.
func (s *studio) readings() {
	conversation := runtest.Open(s.Builder, s.caller("mid").Bot)
	runtest.Answered(s.Builder, runtest.Send(s.Builder, conversation, "unmetered"))
	s.Admin.Get(conversation)
	s.Builder.Get("/events/export?type=bot.created")
}
