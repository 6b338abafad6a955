//go:build record

package tests

import (
	"net/http"

	"docket/tests/harness"
)

// setbacks are replies that are no answer, and work that is ended, taken up again or sent elsewhere.
func (s *studio) setbacks() {
	w := s.caller("mid")
	w.await(w.say("offend"), "failed")
	cut := w.await(w.say("ramble"), "failed").ID()
	s.builder.Post("/runs/"+cut+"/resume", nil)
	w.await(cut, "failed")

	s.admin.Post("/connectors", harness.Obj{"name": "moving", "url": s.crm.URL})
	s.admin.Do(http.MethodPatch, "/connectors/moving", harness.Obj{"secret": "DOCKET_SECRET_CRM"}).OK()
	s.admin.Do(http.MethodPatch, "/bots/"+talkRemote(s.builder, s.model.AGUIURL()), harness.Obj{"secret": "DOCKET_SECRET_CRM"}).OK()

	version := newRelease(s.builder, askingBundle("happy:ok", "edge:ok", "abuse:ok"))
	s.admin.Post("/work/pause", nil)
	version.Post(version.path+"/build", nil)
	version.Post(version.path+"/cancel", nil)
	s.admin.Post("/work/resume", nil)
	version.build()

	s.hook.status.Store(http.StatusGone)
	defer s.hook.status.Store(http.StatusOK)
	gone := s.admin.Post("/subscriptions", harness.Obj{"url": s.hook.URL, "types": []string{"project.created"}, "secret": "DOCKET_SECRET_HOOK"}).ID()
	s.builder.Post("/projects", harness.Obj{"name": "Unheard of"})
	harness.Eventually(s.t, "the subscription ends", func() bool { return talkWhere(s.admin.All("/subscriptions"), "id", gone)[0].Str("state") == "ended" })
}

// readings are the reads that leave an event.
func (s *studio) readings() {
	conversation := talkOpen(s.builder, s.caller("mid").bot)
	talkAnswered(s.builder, talkSend(s.builder, conversation, "unmetered"))
	s.admin.Get(conversation)
	s.builder.Get("/events/export?type=bot.created")
}
