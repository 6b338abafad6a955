package erasure

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/tests/branchtest"
	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/erasetest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/logtest"
	"docket/tests/runtest"
)

var markedHeaders = []string{"X-Correlation-Id", marker, "Idempotency-Key", marker}

func (s *site) markedConversation() string {
	conversation := s.chat("general-assistant", "My password is "+marker, strings.Repeat(marker+" and more. ", 900))
	runtest.Answered(s.Builder, s.Builder.Post(conversation+"/turns", obj{"text": "Again"}, markedHeaders...).Str("run_id"))
	card := runtest.Send(s.Builder, conversation, `call save_bot {"name":"`+marker+`","title":"T","role_description":"R"}`)
	runtest.Await(s.Builder, card, "waiting")
	runtest.Send(s.Builder, conversation, "This turn waits behind it: "+marker)
	return conversation
}

func (s *site) markedDocument() string {
	path := "/documents/" + s.Builder.Post("/documents", harness.Markdown("# "+marker+"\n\n## Part "+marker+"\n\nA first draft of "+marker+".\n"), markedHeaders...).ID()
	d, block := doctest.Lease{Path: path}, s.Builder.Get(path).Str("folios.2.id")
	d.Change(s.Builder, doctest.TextEdit(block, "Now "+marker))
	d.Change(s.Builder, obj{"op": "insert", "after_id": block, "kind": "data", "name": marker, "fields": obj{marker: marker}})
	s.Viewer.Post(path+"/comments", obj{"anchor_id": block, "text": marker})
	s.Builder.Post(path+"/proposals/"+d.Propose(s.Builder, block, doctest.TextEdit(block, "Or "+marker)).OK().ID()+"/reject", obj{"reason": marker})
	runtest.Answered(s.Builder, doctest.Turn(s.Builder, path, block, "Look at "+marker))
	return path
}

// markedJob has a lane that is merged, with files and a learning, and a lane that is running.
func (s *site) markedJob(host branchtest.Host) (path string, running harness.Reply) {
	lane := func(task string, more obj) obj {
		more["task_id"], more["specialist"], more["prompt"], more["tier"] = task, marker, marker, "cheap"
		return more
	}
	id := s.Builder.Post("/jobs", obj{"objective": marker, "notes": marker, "host_id": host.ID, "lanes": []obj{
		lane("first", obj{"review": obj{"person_id": s.Builder.ID}}), lane("second", obj{"depends_on": []string{"first"}}),
	}}).ID()
	a := host.Claim()
	host.Do(http.MethodPut, jobtest.LeasePath(a, "output"), harness.File{Type: "text/plain", Content: marker}).OK()
	receipt := strings.Replace(jobtest.ReceiptText("first", "cheap", "ok", marker), `"status"`, `"learnings":["`+marker+`"],"status"`, 1)
	host.Post(jobtest.LeasePath(a, "receipt"), obj{"receipt": receipt, "work": host.Attach(a, host.Work(a, marker), marker, marker)})
	cast.Decide(s.Builder, harness.Where(s.Builder.All("/approvals"), "kind", "gate")[0], "approve").OK()
	a = host.Claim()
	host.Merge(a, host.Work(a, marker)).OK()
	return "/jobs/" + id, host.Claim()
}

func (s *site) markedCoworker() string {
	id := s.Builder.Post("/bots", obj{"name": marker, "title": marker, "role_description": marker, "visibility": "public"}).ID()
	s.Builder.Post("/bots/"+id+"/tokens", obj{"name": marker})
	s.Builder.Do(http.MethodDelete, "/tokens/"+s.Builder.Post("/bots/"+id+"/tokens", obj{"name": marker}).ID(), nil).OK()
	s.chat(id, "Who are you?")
	return "/bots/" + id
}

func (s *site) markedBuildout() string {
	bundle := buildtest.AskingBundle("happy:ok "+marker, "edge:ok", "abuse:ok")
	bundle["name"] = marker
	release := buildtest.NewRelease(s.Builder, bundle)
	release.Build()
	s.Builder.Post(release.Path+"/findings", obj{"text": marker})
	return release.Path
}

func (s *site) markedPerson() cast.Actor {
	id := s.Admin.Post("/people", obj{"name": marker, "email": marker + "@example.com"}).ID()
	s.Admin.Do(http.MethodPut, "/workspaces/"+s.Workspace+"/members/"+id, obj{"role": "builder"}).OK()
	person := s.SignIn("/people/", id)
	person.Post("/people/"+id+"/tokens", obj{"name": marker})
	person.Post("/hosts", obj{"name": marker})
	runtest.Ask(person, runtest.Open(person, person.Post("/bots", cast.NamedProfile(marker)).ID()), marker)
	person.Post("/documents", obj{"title": "What they wrote for the team: " + bystander})
	return person
}

func TestWhatIsErasedIsNowhereAndTheProofStands(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		s := newSite(t, d)
		doctest.NewLease(s.Builder)
		other, host := s.chat("general-assistant", bystander), branchtest.NewHost(s.Builder)
		job, running := s.markedJob(host)
		conversation, document, bot, version, person := s.markedConversation(), s.markedDocument(), s.markedCoworker(), s.markedBuildout(), s.markedPerson()
		run := "/runs/" + s.Builder.All("/runs?state=waiting")[0].ID()
		said := s.Admin.All("/events?stream=" + streamOf(conversation))[1].ID()
		proof, kept := s.Admin.Get("/events/"+said+"/proof").Text, s.Admin.Get("/audit/checkpoint").Text
		if erasetest.Holding(erasetest.Stored(t, d), marker) == nil {
			t.Fatal("the marker cannot be found even before it is erased")
		}
		reader := s.Admin.Client
		if d.DB != "" { // another node has all of it in its caches
			reader = s.Admin.On(d.Start(t))
			harness.AwaitReady(t, reader)
		}
		feed := reader.Live("")
		shown(reader)

		erasetest.Erase(s.Builder.Client, streamOf(conversation), false)
		for _, stream := range []string{streamOf(document), streamOf(job), streamOf(bot), streamOf(strings.TrimSuffix(version, "/versions/1")), "person-" + person.ID} {
			erasetest.Erase(s.Admin.Client, stream, false)
		}
		for _, place := range erasetest.Holding(shown(reader), marker) {
			t.Errorf("a node shows the marker in %q", place)
		}
		s.wantGone(kept)
		expect.Lacks(t, s.Admin.Get("/audit/export").Text, base64.StdEncoding.EncodeToString([]byte(marker)))
		if heard := harness.Where(feed.Until(s.Head()), "type", "stream.erased"); len(heard) < 20 {
			t.Errorf("a socket heard of %d streams that were erased", len(heard))
		}

		for _, path := range []string{conversation, run, document, document + "/markdown", document + "?as_of=2999-01-01", job, job + "/diff", bot, version} {
			s.Builder.Do(http.MethodGet, path, nil).Problem(410, "erased")
			s.Outsider.Do(http.MethodGet, path, nil).Problem(404, "not_found")
		}
		s.Builder.Do(http.MethodPost, conversation+"/turns", obj{"text": "Again"}, markedHeaders...).Problem(410, "erased")
		s.Outsider.Do(http.MethodPost, conversation+"/turns", obj{"text": "Hello"}).Problem(404, "not_found")
		host.Do(http.MethodPost, jobtest.LeasePath(running, "renew"), nil).Problem(404, "not_found")
		person.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
		order(s.Admin, streamOf(document), false).Problem(410, "erased")
		runtest.Ask(s.Builder, other, "Are you still there?")

		event := s.Builder.Get("/events/" + said)
		expect.Equal(t, "an erased event", event.At("erased").String()+event.At("data").String()+event.Str("actor.id"), "truenull"+s.Builder.ID)
		for _, p := range []string{proof, s.Admin.Get("/events/" + said + "/proof").Text} {
			s.auditor.Launch("audit", "verify-proof", harness.TempFile(t, "proof.json", p), "--key", s.auditor.Key).Exits(0)
		}
		expect.Contains(t, s.auditor.Verify(s.Admin.Get("/audit/export").Text).Exits(0).Stdout(), "were erased", "by Test builder ("+s.Builder.ID, streamOf(conversation), "It was asked for.")
		s.wantRebuiltAlike()
	})
}

func TestAnErasureSurvivesAKillAtAnyMoment(t *testing.T) {
	t.Parallel()
	s := newSite(t, harness.SQLite(t))
	s.chat("general-assistant", bystander)
	kept := s.Admin.Get("/audit/checkpoint").Text
	for wait := range 6 {
		id := order(s.Builder, streamOf(s.chat("general-assistant", marker, marker, marker)), false).OK().ID()
		time.Sleep(time.Duration(wait*wait) * time.Millisecond)
		s.Restart(t, s.d, func(*harness.Node) {})
		erasetest.Await(s.Builder.Client, id)
	}
	s.wantGone(kept)
}

// The log is one that the first release wrote, whose events have no salt.
func TestWhatAReleaseStoredCanBeErased(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		folder := harness.Root("tests", "testdata", "logs", "first")
		export := harness.Read(t, folder+"/log.jsonl")
		logtest.Restore(t, d, export).Exits(0)
		admin := d.Start(t, "--package", folder+"/package").Admin()
		harness.AwaitReady(t, admin)
		kept := admin.Get("/audit/checkpoint").Text
		var ordered []string
		for _, first := range admin.All("/events") {
			if category, _, _ := strings.Cut(first.Str("stream"), "-"); first.Int("version") == 1 && slices.Contains([]string{"conversation", "document", "job", "buildout"}, category) {
				ordered = append(ordered, admin.Post("/erasures", obj{"stream": first.Str("stream"), "reason": "All of it."}).ID())
			}
		}
		for _, id := range ordered {
			erasetest.Await(admin, id)
		}
		after := admin.Get("/audit/export").Text
		for _, line := range harness.Lines(after) {
			if e := harness.Parse(t, line); strings.HasPrefix(e.Str("stream"), "run-") && e.At("erased").String() != "true" {
				t.Fatalf("a run was left: %.300s", line)
			}
		}
		auditor := logtest.NewAuditor(t, admin)
		auditor.Verify(after, "--since", harness.TempFile(t, "kept", kept)).Exits(0)
		const said = "Invoices are due within 30 days"
		expect.Contains(t, export, said)
		expect.List(t, "where a clause is", erasetest.Holding(erasetest.Stored(t, d), said))
	})
}
