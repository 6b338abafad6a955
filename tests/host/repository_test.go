package host

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func TestLanesEndInOneBranchAndADirtyCheckoutIsUntouched(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "tmux")
	remote := t.TempDir()
	r.git("init", "-q", "--bare", remote)
	r.git("remote", "add", "backup", remote)
	r.write(r.work, "staged.txt", "Staged.")
	r.git("add", "staged.txt")
	r.write(r.work, "list.txt", "Half an edit.")
	r.write(r.work, "build.local", "Needed.")
	before := r.checkoutFiles()
	r.config["push"], r.config["copy_ignored"] = "backup", []string{"build.local"}
	r.write(r.desk, "review.sh", "grep -q first list.txt && ! (echo >>list.txt) || exit 9")
	r.start()

	id := r.job(
		r.lane("top", "touch $DESK/top; await bottom; "+setLine(1, "first")+`; receipt Top '"list.txt:1"'; exit`, "review", harness.Obj{"host_id": r.ID}),
		r.lane("bottom", "touch $DESK/bottom; await top; "+setLine(9, "last")+`; git -c user.name=A -c user.email=a@example.com commit -qam Mine || exit 9`, "specialist", "backend"),
		r.lane("both", `grep -q first list.txt && grep -q last list.txt && [ -f build.local ] && [ -f "$DOCKET_BUS/handoffs/writer-top.md" ] || exit 9
			[ -e staged.txt ] || cat `+r.work+`/list.txt || cat `+r.home+`/token || echo Both. >both.txt`, "depends_on", []string{"top", "bottom"}))
	job := jobtest.Await(r.Actor, id, "succeeded")

	branch := "docket/" + id
	expect.Equal(t, "the list", r.list(id), "first 2 3 4 5 6 7 8 last")
	expect.Equal(t, "the branch", r.git("rev-parse", branch), job.Str("commit"))
	expect.Equal(t, "what was pushed", r.git("-C", remote, "rev-parse", branch), job.Str("commit"))
	expect.List(t, "its files", strings.Fields(r.git("ls-tree", "-r", "--name-only", branch)), ".gitignore", "both.txt", "list.txt")
	expect.Equal(t, "its lanes' commits", r.git("rev-list", "--count", "--no-merges", "main.."+branch), "3")
	expect.Contains(t, r.git("log", "-1", job.Str("lanes.0.commit")), "Docket-Job: "+id, "Docket-Lane: top", "Docket-Receipt: "+job.Str("lanes.0.receipt.hash"))
	expect.Contains(t, r.Get("/jobs/"+id+"/diff").Text, "+first", "+last", "+Both.")
	expect.Lacks(t, r.Get("/jobs/"+id+"/lanes/both/diff").Text, "+first")
	expect.Contains(t, r.Get("/jobs/"+id+"/lanes/top/artifacts?path=list.txt").Text, "first\n2\n")
	r.awaitNoWorktrees("state")
	expect.Contains(t, r.docket("host", "verify").Exits(0).Stdout(), "verified")
	expect.Equal(t, "the checkout", r.checkoutFiles(), before)

	r.docket("host", "install").Exits(0)
	awaitFile(t, r.work, ".guild/skills/docket-lanes/SKILL.md")
	r.config["state"] = filepath.Join(r.work, "state")
	expect.Contains(t, r.docket("host").Exits(1).Stderr(), "inside the checkout")
}

func TestAConflictGoesBackToTheLaterLaneAndThenToAPerson(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "native")
	r.start()
	id := r.job(r.lane("early", setLine(5, "early")),
		r.lane("settles", `if grep -q '^<<<<<<<' list.txt; then told early || exit 9; printf 'early\nand\nlate\n' >list.txt
			else await go; `+setLine(5, "late")+"; fi"),
		r.lane("leaves", `grep -q '^<<<<<<<' list.txt || { await go-on; `+setLine(5, "stubborn")+"; }"))
	r.awaitLane(id, 0)
	r.write(r.desk, "go", "")
	r.awaitLane(id, 1)
	r.write(r.desk, "go-on", "")
	asked := r.awaitApproval()
	expect.Contains(t, asked.String(), "list.txt", "stubborn", "early")
	r.Post("/approvals/"+asked.ID()+"/deny", harness.Obj{"hash": asked.Str("hash"), "reason": "Leave it."})
	jobtest.Await(r.Actor, id, "failed")
	expect.Equal(t, "the list", r.list(id), "early and late")
}

func TestChecksSendALaneBackAndRunAgainOnTheMerge(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "native")
	r.config["checks"] = harness.Obj{"short": []string{"sh", "-c", `touch litter; [ -z "$PROVIDER_KEY" ] && [ ! -e cheat.local ] || exit 9
		n=$(cat *.txt | wc -l); echo "there are" $n lines; [ $n -le 10 ]`}}
	r.start()
	short := []string{"short"}
	id := r.job(
		r.lane("first", `touch cheat.local; if told "there are 11 lines"; then [ -f a.txt ] && echo a >a.txt; else printf 'a\na\n' >a.txt; fi`, "checks", short),
		r.lane("second", `await go; if told "there are 11 lines"; then [ -f a.txt ] && mv b.txt b.md; else echo b >b.txt; fi`, "checks", short))
	r.awaitLane(id, 0)
	r.write(r.desk, "go", "")
	job := jobtest.Await(r.Actor, id, "succeeded")
	expect.List(t, "the files", strings.Fields(r.git("ls-tree", "--name-only", "docket/"+id)), ".gitignore", "a.txt", "b.md", "list.txt")
	for _, checks := range []string{"checks", "lanes.0.checks", "lanes.1.checks"} {
		expect.Contains(t, job.List(checks)[0].String(), `"passed":true`, "there are 10 lines")
	}
}

func TestACheckIsStoppedAtItsLimitAndAlsoRunsInAPlainFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, harness.SQLite(t), "native")
	r.config["checks"] = harness.Obj{"done": []string{"sh", "-c", "[ -f result ] || exec sleep 90"}}
	r.config["check_timeout_seconds"] = 2
	r.start()
	id := r.submit(r.work, "slow", `if told "limit of 2 seconds"; then echo Found. >result; receipt Found '"result"'; exit; fi`, harness.Obj{"checks": []string{"done"}})
	jobtest.Await(r.Actor, id, "succeeded")
	expect.Equal(t, "the artifact", r.Get("/jobs/"+id+"/lanes/slow/artifacts?path=result").Text, "Found.\n")
}

func TestARepairRoundKeepsTheWorkAndATokenIsNotDelivered(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "native")
	r.start()
	id := r.job(
		r.lane("mends", `if told "does not exist"; then receipt Mended '"kept.txt","list.txt"'; else echo Kept. >kept.txt; rm list.txt; receipt Wrong '"none.txt"'; fi; exit`),
		r.lane("leaks", `printf '\0%s' `+r.Token+` >leak.bin`))
	job := jobtest.Await(r.Actor, id, "failed")
	expect.Contains(t, job.List("lanes")[1].String(), "receipt_invalid", "holds a Docket token")
	expect.List(t, "the files", strings.Fields(r.git("ls-tree", "--name-only", "docket/"+id)), ".gitignore", "kept.txt")
}

func TestAJobOutlivesItsHostAndARetryRunsOnlyWhatFailed(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, shortLeases(t), "native")
	host := r.start()
	id := r.job(r.lane("done", "echo done >>list.txt"),
		r.lane("halfway", `echo halfway >>list.txt; [ -f $DESK/halfway.pid ] || linger`, "depends_on", []string{"done"}),
		r.lane("flaky", `echo flaky >>list.txt; [ -f $DESK/mended ] || { echo $PPID >$DESK/flaky.pid; exec sleep 90; }`, "depends_on", []string{"halfway"}))
	awaitEnd := r.grandchild(r.desk, "halfway")
	_ = host.Cmd.Process.Kill()
	awaitEnd()
	r.start()

	r.grandchild(r.desk, "flaky")
	if r.worktrees("state") == 0 {
		t.Fatal("the running lane has no worktree")
	}
	wrapper, _ := strconv.Atoi(strings.TrimSpace(harness.Read(t, filepath.Join(r.desk, "flaky.pid"))))
	_ = syscall.Kill(wrapper, syscall.SIGKILL)
	merged := jobtest.Await(r.Actor, id, "failed").Str("lanes.1.commit")
	r.awaitNoWorktrees("state")

	r.write(r.desk, "mended", "")
	r.Post("/jobs/"+id+"/retry", harness.Obj{})
	r.awaitLane(id, 2)
	expect.Equal(t, "what had been merged", jobtest.Await(r.Actor, id, "succeeded").Str("lanes.1.commit"), merged)
	expect.Equal(t, "the list", r.list(id), "1 2 3 4 5 6 7 8 9 done halfway flaky")
	expect.Equal(t, "commits", r.git("rev-list", "--count", "main..docket/"+id), "3")
}

func TestALaneOnABoxGetsItsBaseAndReturnsItsCommit(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "native")
	route, there := r.route("backend")
	r.config["checks"] = harness.Obj{"where": []string{"pwd"}}
	r.start()
	id := r.job(r.lane("here", setLine(1, "here")),
		r.lane("there", `grep -q here list.txt || exit 9; `+setLine(9, "there")+`; pwd >where.local; receipt There '"where.local"'; exit`,
			"specialist", "backend", "depends_on", []string{"here"}, "checks", []string{"where"}, "review", harness.Obj{"host_id": r.ID}))
	job := jobtest.Await(r.Actor, id, "succeeded")
	expect.Equal(t, "the list", r.list(id), "here 2 3 4 5 6 7 8 there")
	expect.Equal(t, "its parent", r.git("rev-parse", job.Str("lanes.1.commit")+"^"), job.Str("lanes.0.commit"))
	expect.Contains(t, r.Get("/jobs/"+id+"/lanes/there/artifacts?path=where.local").Text, route["state"].(string))
	expect.Contains(t, job.Str("lanes.1.checks.0.output"), route["state"].(string))
	r.awaitNoWorktrees("box")
	if left, _ := os.ReadDir(there); len(left) > 0 {
		t.Errorf("%v was left in the box's folder", left)
	}
}

func TestALeadReadsTheRepositoryPlansAndReports(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "native")
	r.lane("planned", setLine(1, "planned"))
	r.write(r.desk, "plan.sh", `(echo >>list.txt) && exit 9
		printf '~~~docket.plan.v1\n{"lanes":[{"task_id":"planned","specialist":"writer","prompt":"Change line %s."}]}\n~~~\n' "$(head -1 list.txt)"; exit`)
	r.write(r.desk, "summary.sh", `echo "The list begins with $(head -1 list.txt)."; exit`)
	r.start()
	id := r.Post("/jobs", harness.Obj{"objective": "Change the list."}).ID()
	plan := r.awaitApproval()
	expect.Contains(t, plan.String(), "Change line 1.")
	r.Post("/approvals/"+plan.ID()+"/approve", harness.Obj{"hash": plan.Str("hash")})
	expect.Contains(t, jobtest.Await(r.Actor, id, "succeeded").Text, "The list begins with planned.")
}

func TestTheLaneThatBreaksAnothersCheckIsSentBack(t *testing.T) {
	t.Parallel()
	r := newRepositoryRig(t, harness.SQLite(t), "native")
	r.config["checks"] = harness.Obj{"clean": []string{"sh", "-c", "[ ! -e bad ]"}}
	r.git("branch", "docket")
	r.start()
	id := r.job(r.lane("careful", "touch good", "checks", []string{"clean"}),
		r.lane("careless", `if told "check clean failed"; then mv bad mended; else touch bad; fi`, "depends_on", []string{"careful"}),
		r.lane("bystander", `told "check clean failed" && exit 9; touch more`, "depends_on", []string{"careless"}))
	expect.Contains(t, jobtest.Await(r.Actor, id, "succeeded").Str("not_moved"), "refs/heads/docket")
	expect.Contains(t, r.Get("/jobs/"+id+"/diff").Text, "b/mended")
}
