package people

import (
	"net/http"
	"path"
	"sync"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/runtest"
)

func giveRole(by, to cast.Actor, role string) harness.Reply {
	return by.Do(http.MethodPatch, "/people/"+to.ID, harness.Obj{"role": role})
}

func TestAnAuditorReadsAllHistoryAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := cast.New(t, runtest.WithModel(t, runtest.Echo))
	auditor, lease := c.Member(c.Workspace, "owner"), doctest.NewLease(c.Builder)
	jobtest.NewHost(auditor, "claude", jobtest.FullSupport)
	job := auditor.Post("/jobs", jobtest.OneLane(nil)).ID()
	before := auditor.Live("")
	giveRole(c.Admin, auditor, "auditor").OK()
	_, code := before.Closed()
	expect.Equal(t, "how their feed closes", code, 4409)
	expect.Equal(t, "their job", c.Admin.Get("/jobs/"+job).Str("state"), "cancelled")
	expect.Equal(t, "their role", auditor.Get("/me").Str("role"), "auditor")

	feed := auditor.Live("")
	c.Outsider.Post("/projects", harness.Obj{"name": "Far away"})
	expect.Equal(t, "another workspace's event", feed.Next().Str("type"), "project.created")
	conversation := runtest.Open(c.Builder, "general-assistant")
	runtest.Ask(c.Builder, conversation, "Between us.")
	expect.Contains(t, auditor.Get("/events?stream=conversation-"+path.Base(conversation)).Text, "Between us.")
	expect.Equal(t, "the record of that", len(auditor.All("/events?type=conversation.read&actor="+auditor.ID)), 1)
	expect.Contains(t, auditor.Get("/audit/export").Text, "Far away", "Between us.")
	auditor.Get("/audit/status")
	auditor.Get("/events/" + c.Outsider.Get("/events?type=project.created").Str("items.0.id") + "/proof")
	expect.Equal(t, "people", len(auditor.All("/people")), len(c.Admin.All("/people")))

	head := c.Head()
	for path, body := range map[string]harness.Obj{
		"/projects": {"name": "Mine"}, "/people": {"name": "Test friend"}, lease.Path + "/comments": {"anchor_id": lease.Due, "text": "Hm."},
		"/workspaces/" + c.Workspace + "/archive": {}, "/projections/board/rebuild": {},
	} {
		auditor.Do(http.MethodPost, path, body).Problem(403, "forbidden")
	}
	expect.Equal(t, "the head", c.Head(), head)

	own := "/people/" + auditor.ID
	c.Node.As(auditor.Post(own+"/sign-in-links", nil).Str("token")).Post("/session", nil)
	auditor.Do(http.MethodDelete, "/tokens/"+auditor.Post(own+"/tokens", harness.Obj{}).ID(), nil).OK()
	auditor.Do(http.MethodPost, "/people/"+c.Admin.ID+"/tokens", harness.Obj{}).Problem(404, "not_found")
	auditor.Do(http.MethodDelete, "/tokens/"+c.Builder.TokenID, nil).Problem(404, "not_found")

	giveRole(c.Admin, auditor, "member").OK()
	auditor.Do(http.MethodGet, "/audit/export", nil).Problem(403, "forbidden")
	expect.Equal(t, "their role in the workspace", auditor.Get("/me").Str("workspaces."+c.Workspace), "owner")
}

func TestAdminsWhoRemoveEachOtherAtOnceLeaveOne(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	giveRole(c.Admin, c.Admin, "member").Problem(403, "forbidden")
	expect.Invalid(t, c.Admin.Do(http.MethodPatch, "/people/"+c.Owner.ID, harness.Obj{"name": " ", "role": "chief"}), "name", "role")
	c.Admin.Do(http.MethodPatch, "/people/"+c.Owner.ID, harness.Obj{"name": "Test deputy"}).OK()
	expect.Equal(t, "the new name", c.Owner.Get("/me").Str("name"), "Test deputy")

	admin, other := c.Admin, c.Owner
	for range 15 {
		giveRole(admin, other, "admin").OK()
		var both sync.WaitGroup
		both.Go(func() { giveRole(admin, other, "member") })
		both.Go(func() { giveRole(other, admin, "member") })
		both.Wait()
		if admin.Get("/me").Str("role") != "admin" {
			admin, other = other, admin
		}
		expect.List(t, "roles", []string{admin.Get("/me").Str("role"), other.Get("/me").Str("role")}, "admin", "member")
	}

	giveRole(admin, c.Builder, "admin").OK()
	giveRole(c.Builder, c.Admin, "auditor").OK()
	c.Node.Stop()
	d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN=a-new-way-back-in-for-the-operator")
	expect.Equal(t, "the operator's role", d.Start(t).As("a-new-way-back-in-for-the-operator").Get("/me").Str("role"), "admin")
}
