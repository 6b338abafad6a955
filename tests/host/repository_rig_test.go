package host

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/harness"
)

// newRepositoryRig has a repository for its work folder. Its one file is list.txt, with the lines 1 to 9.
func newRepositoryRig(t *testing.T, d *harness.Deployment, rung string) *rig {
	t.Helper()
	r := newRig(t, d, rung)
	r.desk = t.TempDir()
	r.config["sandbox"].(harness.Obj)["write"] = []string{r.desk}
	r.config["agent"].(harness.Obj)["env"] = harness.Obj{"DESK": r.desk, "PROVIDER_KEY": "secret"}
	r.write(r.work, "list.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")
	r.write(r.work, ".gitignore", "*.local\n")
	r.git("init", "-q", "-b", "main")
	r.git("add", ".")
	r.git("commit", "-q", "-m", "Begin")
	return r
}

// git runs in the user's checkout.
func (r *rig) git(args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.work, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// lane returns one that follows a script. Further fields come as names and values.
func (r *rig) lane(task, script string, more ...any) harness.Obj {
	r.t.Helper()
	r.write(r.desk, task+".sh", script)
	lane := harness.Obj{"task_id": task, "specialist": "writer", "prompt": "Write."}
	for i := 0; i < len(more); i += 2 {
		lane[more[i].(string)] = more[i+1]
	}
	return lane
}

func (r *rig) job(lanes ...harness.Obj) string {
	r.t.Helper()
	return r.Post("/jobs", harness.Obj{"objective": "Change the list.", "lanes": lanes}).ID()
}

// setLine is a script that replaces one line of the list.
func setLine(number int, text string) string {
	return fmt.Sprintf("sed '%ds/.*/%s/' list.txt >$TMPDIR/list && cat $TMPDIR/list >list.txt", number, text)
}

// list returns the list on a job's branch, in one line.
func (r *rig) list(job string) string {
	r.t.Helper()
	return strings.Join(strings.Fields(r.git("show", "docket/"+job+":list.txt")), " ")
}

func (r *rig) awaitLane(job string, index int) {
	r.t.Helper()
	harness.Eventually(r.t, "the lane has succeeded", func() bool { return r.Get("/jobs/"+job).Str(fmt.Sprintf("lanes.%d.state", index)) == "succeeded" })
}

func (r *rig) awaitApproval() (approval harness.JSON) {
	r.t.Helper()
	harness.Eventually(r.t, "a person is asked", func() bool {
		for _, approval = range r.All("/approvals?state=pending") {
			return true
		}
		return false
	})
	return approval
}

func (r *rig) worktrees(state string) int {
	entries, _ := os.ReadDir(filepath.Join(r.home, state, "trees"))
	return len(entries)
}

func (r *rig) awaitNoWorktrees(state string) {
	r.t.Helper()
	harness.Eventually(r.t, "the worktrees are gone", func() bool { return r.worktrees(state) == 0 })
}

// checkoutFiles lists every file of the checkout and its git folder with its hash, but for objects and jobs' branches.
func (r *rig) checkoutFiles() string {
	r.t.Helper()
	var all strings.Builder
	err := filepath.WalkDir(r.work, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, "/.git/objects/") && !strings.Contains(path, "/docket/") {
			fmt.Fprintf(&all, "%s %x\n", path, sha256.Sum256([]byte(harness.Read(r.t, path))))
		}
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return all.String()
}
