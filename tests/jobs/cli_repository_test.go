package jobs

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"docket/domain/file"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

// inClone returns a user who stands in a new repository, and its first commit.
func inClone(u clitest.User, origin string) (_ clitest.User, root string) {
	u.Dir = u.T.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(u.T.Context(), "git", append([]string{"-C", u.Dir, "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "commit.gpgsign=false"}, args...)...)
		out, err := cmd.Output()
		if err != nil {
			u.T.Fatalf("git %q: %v", args, err)
		}
		return strings.TrimSpace(string(out))
	}
	git("init")
	git("commit", "--allow-empty", "-m", u.Dir)
	git("remote", "add", "origin", origin)
	return u, git("rev-parse", "HEAD")
}

func TestTheCLINamesTheRepositoryThatItIsRunIn(t *testing.T) {
	u, admin := clitest.Start(t)
	inShop, _ := inClone(u, "https://ann:s3cret@Git.example/acme/shop.git")
	inCopy, copyRoot := inClone(u, "../blog")
	inFork, forkRoot := inClone(u, "git@git.example:ann/shop")
	inNotes, notesRoot := inClone(u, "git@git.example:ann/notes")
	host := jobtest.NewHost(cast.Actor{Client: admin}, "claude", jobtest.FullSupport)
	goesTo := func(u clitest.User, flags ...string) string {
		t.Helper()
		repository, _ := admin.Get("/jobs/" + u.ID(append([]string{"job", "run", "--objective", "Ship."}, flags...)...)).Value.(map[string]any)["repository"].(string)
		return repository
	}
	expect.Equal(t, "where no host says where it works", goesTo(inShop), "")

	notes := "notes@" + notesRoot[:12]
	host.Describe(harness.Obj{"folder": true, "repositories": []harness.Obj{
		{"name": "git.example/acme/blog", "root_commit": copyRoot}, {"name": "git.example/acme/shop", "root_commit": forkRoot}, {"name": notes, "root_commit": notesRoot},
	}})
	expect.Equal(t, "by its origin", goesTo(inShop), "git.example/acme/shop")
	expect.Equal(t, "with no origin here", goesTo(inCopy), "git.example/acme/blog")
	expect.Equal(t, "with no origin there", goesTo(inNotes), notes)
	expect.Contains(t, inFork.Fails("job", "run", "--objective", "Ship."), "no clone of git.example/ann/shop", "--no-repository")
	expect.Equal(t, "naming none", goesTo(inFork, "--no-repository"), "")
	expect.Equal(t, "naming another", goesTo(inFork, "--repository", "git@git.example:acme/shop.git"), "git.example/acme/shop")
	expect.Equal(t, "the password is stored", strings.Contains(admin.Get("/events?limit=1000").Text, "s3cret"), false)

	u.Run("host", "unshare", host.ID)
	expect.Contains(t, u.Run("host", "list"), "false   git.example/acme/blog, git.example/acme/shop")
	u.Run("host", "share", host.ID)
	expect.Contains(t, u.Run("host", "list"), "true    git.example/acme/blog")
}

func TestTheCLITakesAnObjectiveThroughAPlanToABranch(t *testing.T) {
	u, admin := clitest.Start(t)
	host := jobtest.NewHost(cast.Actor{Client: admin}, "claude", nil)
	host.Describe(harness.Obj{"repositories": []harness.Obj{{"name": "git.example/acme/shop"}}, "checks": []string{"test"}})
	base, commit := strings.Repeat("a", 40), strings.Repeat("b", 40)
	watching := u.Launch("job", "run", "--objective", "Add an export.", "--repository", "git.example/acme/shop", "--base", "main", "--watch")

	lead := host.Claim()
	id := lead.Str("job_id")
	expect.Equal(t, "the base", lead.Str("checkout.base"), "main")
	host.Post(jobtest.LeasePath(lead, "base"), harness.Obj{"commit": base})
	prompts := []string{"Write it.\n\n  - with: tests \n", " true\n\tyes", "\x1b[31m\u202e \\u0041 é😀", "123"}
	var lanes []harness.Obj
	for i, name := range []string{"build", "b", "c", "007"} {
		lanes = append(lanes, harness.Obj{"task_id": name, "specialist": "backend", "prompt": prompts[i]})
	}
	host.Post(jobtest.LeasePath(lead, "plan"), harness.Obj{"summary": "Four parts.\nlanes: []", "lanes": lanes})
	harness.Eventually(t, "the watch says that a plan waits", func() bool { return strings.Contains(watching.Stdout(), "docket job plan "+id) })

	printed := u.Run("job", "plan", id)
	expect.Equal(t, "an escape reached the terminal", strings.ContainsAny(printed, "\x1b\u202e"), false)
	u.Typing("\ufeff"+strings.ReplaceAll(strings.Replace(printed, "backend", "writer", 1), "\n", "\r\n")).Run("job", "plan", id, "-")
	expect.List(t, "the prompts", harness.Column(admin.Get("/jobs/"+id).List("plan.lanes"), "prompt"), prompts...)
	u.Typing(printed).Fails("job", "plan", id, "-") // its hash is of the plan before
	edited := u.Typing("hash: "+admin.Get("/jobs/"+id).Str("plan.hash")+"\nlanes: [{task_id: build, specialist: backend, prompt: Build., checks: [test]}]").Run("job", "plan", id, "-")
	u.Run(clitest.Offered(t, edited, "approval approve")...)

	summarise := func() {
		host.Do(http.MethodPost, jobtest.LeasePath(host.Claim(), "summary"), harness.Markdown("That is how it went.")).OK()
	}
	host.Post(jobtest.LeasePath(host.Claim(), "failure"), harness.Obj{"code": "agent_failed", "detail": "It crashed."})
	summarise()
	expect.Contains(t, watching.Exits(1).Stdout(), "It crashed.")

	watching = u.Launch("job", "retry", id, "--watch")
	upload := func(a harness.Reply, content string) file.Ref {
		ref := file.RefTo([]byte(content))
		host.Do(http.MethodPut, "/jobs/"+id+"/blobs/"+string(ref.Digest)+"?task_id=build&lease="+a.Str("lease"), harness.File{Type: "application/octet-stream", Content: content}).OK()
		return ref
	}
	work, checks := host.Claim(), []harness.Obj{{"name": "test", "passed": true, "seconds": 1}}
	bundle, artifact := upload(work, "bundle"), upload(work, "a,b\r\n")
	host.Post(jobtest.LeasePath(work, "receipt"), harness.Obj{
		"receipt": strings.Replace(jobtest.ReceiptText("build", "mid", "ok", "Built."), "[]", `["out/a b.csv"]`, 1),
		"work": harness.Obj{
			"commit": commit, "bundle": bundle, "diff": upload(work, "+lane\n"), "checks": checks,
			"artifacts": []harness.Obj{{"path": "out/a b.csv", "digest": artifact.Digest, "size": artifact.Size}},
		},
	})
	merge := host.Claim()
	host.Post(jobtest.LeasePath(merge, "merge"), harness.Obj{"commit": commit, "bundle": bundle, "diff": upload(merge, "+branch\n"), "checks": checks})
	summarise()
	expect.Contains(t, watching.Exits(0).Stdout(), "Check test: passed", commit, "That is how it went.", "the branch docket/"+id, "docket job checkout "+id)
	expect.SameText(t, u.Run("job", "diff", id), "+branch\n")
	expect.SameText(t, u.Run("job", "diff", id, "build"), "+lane\n")
	expect.SameText(t, u.Run("job", "artifact", id, "build", "out/a b.csv"), "a,b\r\n")
}
