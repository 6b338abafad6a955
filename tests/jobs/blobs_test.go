package jobs

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"docket/domain/file"
	"docket/domain/lane"
	"docket/tests/branchtest"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/logtest"
	"docket/tests/webhooktest"
	"docket/transport/client"
)

// An uploader is a host that holds a lane.
type uploader struct {
	jobtest.Host
	attempt harness.Reply
}

func newUploader(by cast.Actor) uploader {
	host := jobtest.NewHost(by, "claude", jobtest.FullSupport)
	by.Post("/jobs?host_id="+host.ID, jobtest.OneLane(nil))
	return uploader{host, host.Claim()}
}

func (u uploader) pathOf(content string) string {
	return branchtest.BlobPath(u.attempt.Str("job_id"), content)
}

func (u uploader) put(promised, sent string) harness.Reply {
	return u.Do(http.MethodPut, branchtest.UploadPath(u.attempt, promised), harness.File{Type: "application/octet-stream", Content: sent})
}

func TestAFileIsInTheLogAndNowhereElse(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		hook := webhooktest.NewReceiver(t, d, 200)
		d.Env = append(d.Env, "DOCKET_SECRET_HOOK="+webhooktest.SigningSecret)
		c := cast.New(t, d)
		c.Admin.Post("/subscriptions", harness.Obj{"url": hook.URL, "types": []string{"file.chunk_added"}, "secret": "DOCKET_SECRET_HOOK"})
		host, feed := newUploader(c.Builder), c.Admin.Live("")

		const page = "<script>alert(1)</script>\x00\xff"
		content, inBase64 := strings.Repeat(page, file.ChunkSize/len(page)+2), base64.StdEncoding.EncodeToString([]byte(page))
		api, _ := client.New(host.URL, host.Token)
		job := lane.JobID(host.attempt.Str("job_id"))
		ref, err := api.UploadJobFile(t.Context(), job, lane.Attempt{Task: "only", Lease: lane.Lease(host.attempt.Str("lease"))}, strings.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		expect.Equal(t, "the answer to a repeat", host.put(content, content).OK().Str("digest"), string(ref.Digest))

		got := c.Viewer.Get(host.pathOf(content))
		expect.Equal(t, "it comes back whole", got.Text == content, true)
		expect.Contains(t, fmt.Sprint(got.Header), "[application/octet-stream]", "[attachment;", "[nosniff]", "[sandbox;")
		c.Outsider.Do(http.MethodGet, host.pathOf(content), nil).Problem(http.StatusNotFound, "not_found")
		c.Builder.Do(http.MethodGet, newUploader(c.Builder).pathOf(content), nil).Problem(http.StatusNotFound, "not_found")

		history := c.Admin.All("/events?type=file.*")
		expect.List(t, "its events", harness.Column(history, "type"), "file.begun", "file.chunk_added", "file.chunk_added", "file.stored")
		expect.Equal(t, "a chunk in the history", history[1].At("data").String(), `{"offset":0,"size":524288}`)
		expect.Equal(t, "those that a member sees", len(c.Owner.All("/events?type=file.*")), 0)
		hook.Await(t, history[2].ID())
		last := history[3].Str("position")
		expect.Lacks(t, fmt.Sprint(history, feed.Until(last), c.Admin.Live("after=0").Until(last), hook.Taken), inBase64)

		export := c.Admin.Get("/audit/export").Text
		expect.Equal(t, "the export has the content", strings.Contains(export, inBase64), true)
		if d.Backend == "postgres" { // from one backend to another
			restored := harness.SQLite(t)
			logtest.Restore(t, restored, export, "--key", logtest.NewAuditor(t, c.Admin.Client).Key).Exits(0)
			expect.Equal(t, "it is restored", c.Viewer.On(logtest.StartConfirmed(t, restored)).Get(host.pathOf(content)).Text == content, true)
		}
	})
}

func TestARefusedUploadStoresNothing(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	host := newUploader(c.Builder)
	large := strings.Repeat("x", file.ChunkSize)
	host.put("one", "two").Problem(http.StatusUnprocessableEntity, "digest_mismatch")
	host.put(large+"one", large+"two").Problem(http.StatusUnprocessableEntity, "digest_mismatch")
	host.put(large+c.Viewer.Token, large+c.Viewer.Token).Problem(http.StatusUnprocessableEntity, "secret_in_text")
	expect.Invalid(t, host.Do(http.MethodPut, strings.Replace(branchtest.UploadPath(host.attempt, ""), "sha256", "md5", 1), nil), "digest")

	start := func(length int) harness.Upload {
		return harness.StartSending(t, host.Client, http.MethodPut, branchtest.UploadPath(host.attempt, "one"), length, "Expect: 100-continue\r\n")
	}
	expect.Equal(t, "a file past the limit, before any of it is sent", start(file.MaxSize+1).Status(), http.StatusRequestEntityTooLarge)
	cut := start(3)
	expect.Equal(t, "an upload that will be cut short", cut.Status(), http.StatusContinue)
	_, _ = cut.Write([]byte("on"))
	_ = cut.Close()
	held := start(3)
	expect.Equal(t, "an upload under a lease", held.Status(), http.StatusContinue)
	host.Post(jobtest.LeasePath(host.attempt, "release"), nil)
	_, _ = held.Write([]byte("one"))
	expect.Equal(t, "one that outlasts its lease", held.Status(), http.StatusConflict)
	early := strings.Repeat(large, 8)
	host.put(early, early).Problem(http.StatusConflict, "lease_lost")

	expect.Equal(t, "events", len(c.Admin.All("/events?type=file.*")), 0)
}

func TestPeopleGetAJobsDiffsBundleAndArtifacts(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	host := branchtest.NewHost(c.Builder)
	id := c.Builder.Post("/jobs", jobtest.OneLane(nil)).ID()
	job, artifact := "/jobs/"+id, "/lanes/only/artifacts?path="+url.QueryEscape(`docs/"é".html`)
	expect.Equal(t, "the diffs before any change", c.Viewer.Get(job+"/diff").Text+c.Viewer.Get(job+"/lanes/only/diff").Text, "")
	c.Viewer.Do(http.MethodGet, job+"/bundle", nil).Problem(http.StatusConflict, "no_branch")

	a := host.Claim()
	work := host.Attach(a, host.Work(a, "+lane\n"), `docs/"é".html`, "<b>")
	host.Deliver(a, harness.Obj{"commit": work["commit"], "diff": file.RefTo([]byte("never sent"))}).Problem(http.StatusUnprocessableEntity, "file_missing")
	host.Deliver(a, work).OK()
	a = host.Claim()
	host.Merge(a, host.Work(a, "+branch\n")).OK()

	for path, want := range map[string][2]string{
		"/diff": {"text/plain; charset=utf-8", "+branch\n"}, "/lanes/only/diff": {"text/plain; charset=utf-8", "+lane\n"},
		"/bundle": {"application/octet-stream", "A bundle of " + branchtest.Commit("+branch\n")}, artifact: {"application/octet-stream", "<b>"},
	} {
		got := c.Viewer.Get(job + path)
		expect.Equal(t, path, [2]string{got.Header.Get("Content-Type"), got.Text}, want)
		c.Outsider.Do(http.MethodGet, job+path, nil).Problem(http.StatusNotFound, "not_found")
	}
	expect.Equal(t, "an artifact's name", c.Viewer.Get(job+artifact).Header.Get("Content-Disposition"), `attachment; filename="_.html"`)
	c.Viewer.Do(http.MethodGet, job+"/lanes/only/artifacts?path=other", nil).Problem(http.StatusNotFound, "not_found")

	folder, user := t.TempDir(), clitest.User{T: t, URL: c.Node.URL, Token: c.Viewer.Token}
	for range 2 {
		user.Run("job", "files", id, "--work", folder)
	}
	for path, want := range map[string]string{"branch.diff": "+branch\n", "diffs/only.diff": "+lane\n", `artifacts/only/docs/"é".html`: "<b>"} {
		expect.Equal(t, path, harness.Read(t, filepath.Join(folder, ".guild", "runs", id, path)), want)
	}
}
