package git_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/domain/file"
	"docket/domain/lane"
	"docket/host/git"
)

const job lane.JobID = "job_1"

const (
	branch = "docket/job_1"
	nine   = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
)

// files are contents by name. One that starts with "-> " is a link, and one that starts with "#!" is a program.
type files map[string]string

// gone removes what has the name.
const gone = "(gone)"

// TestMain gives the package a user whose settings would spoil its work, and the variables that a hook is run with.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err == nil {
		err = files{
			".gitconfig": `[user]
	useConfigOnly = true
[core]
	autocrlf = input
[commit]
	gpgSign = true
[gpg]
	program = false
[diff]
	noprefix = true
	external = false
[color]
	ui = always
[merge]
	default = union
[url "https://forge.example/"]
	insteadOf = forge:
`,
			".config/git/attributes": "*.txt merge=union -diff\n*.bat text\n",
			".config/git/ignore":     "*.swp\n",
		}.writeIn(home)
	}
	for name, value := range map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": "", "GIT_CONFIG_GLOBAL": filepath.Join(home, ".gitconfig"), "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_DIR": filepath.Join(home, "elsewhere"), "GIT_INDEX_FILE": filepath.Join(home, "index"),
	} {
		if err == nil {
			err = os.Setenv(name, value)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

func (f files) writeIn(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		path, content, mode := filepath.Join(dir, name), f[name], fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.RemoveAll(path))
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil && content != gone {
			err = os.WriteFile(path, []byte(content), mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("want an error that says %q, got %v", words, err)
	}
}

// A folder is where a person or an agent works, with a git that has no settings.
type folder struct {
	t   *testing.T
	dir string
}

func emptyFolder(t *testing.T) folder {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return folder{t, dir}
}

func newRepository(t *testing.T, first files, options ...string) folder {
	t.Helper()
	f := emptyFolder(t)
	f.git(append([]string{"init", "--initial-branch=main", "--template="}, options...)...)
	f.commit(first)
	return f
}

func (f folder) clone(options ...string) folder {
	f.t.Helper()
	c := emptyFolder(f.t)
	c.git(append([]string{"clone", "--template=", "file://" + f.dir, "."}, options...)...)
	return c
}

func (f folder) in(name string) folder { return folder{f.t, f.path(name)} }

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) git(args ...string) string {
	f.t.Helper()
	var complaint strings.Builder
	cmd := exec.CommandContext(f.t.Context(), "git", append([]string{
		"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always", "-c", "maintenance.auto=false",
	}, args...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = f.dir, &complaint, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		f.t.Fatalf("git %v: %v: %s", args, err, &complaint)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (f folder) write(changes files) {
	f.t.Helper()
	must(f.t, changes.writeIn(f.dir))
}

func (f folder) read(name string) string {
	f.t.Helper()
	content, err := os.ReadFile(f.path(name))
	must(f.t, err)
	return string(content)
}

func (f folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

func (f folder) commit(changes files) lane.Commit {
	f.t.Helper()
	f.write(changes)
	f.git("add", "--all")
	f.git("commit", "--allow-empty", "--message=By hand")
	return f.at("HEAD")
}

func (f folder) at(name string) lane.Commit {
	f.t.Helper()
	return lane.Commit(f.git("rev-parse", name))
}

func (f folder) open() *git.Clone {
	f.t.Helper()
	c, err := git.Open(f.t.Context(), f.dir)
	must(f.t, err)
	return c
}

// fingerprint lists every file with its hash, but for git's objects and jobs' branches.
func (f folder) fingerprint() string {
	f.t.Helper()
	var all strings.Builder
	must(f.t, filepath.WalkDir(f.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(path, "/.git/objects/") || strings.Contains(path, "/refs/heads/docket/") {
			return err
		}
		content, err := os.ReadFile(path)
		fmt.Fprintf(&all, "%s %x\n", path, sha256.Sum256(content))
		return err
	}))
	return all.String()
}

// trap returns a program, and fails the test if it was ever run.
func trap(t *testing.T) string {
	t.Helper()
	f := emptyFolder(t)
	f.write(files{"trap": "#!/bin/sh\necho \"$0 $*\" >>" + f.path("sprung") + "\n"})
	t.Cleanup(func() {
		if f.has("sprung") {
			t.Errorf("these were run:\n%s", f.read("sprung"))
		}
	})
	return f.path("trap")
}

// A host takes one job's lanes through a store. Its bundles stand for the server's files.
type host struct {
	git.Store
	t       *testing.T
	base    lane.Commit
	copy    []string
	bundles *sync.Map
}

func newHost(user folder) host {
	user.t.Helper()
	return host{Store: git.Store{Dir: user.t.TempDir(), Clone: user.open()}, t: user.t, base: user.at("HEAD"), bundles: new(sync.Map)}
}

func (h host) attempt(c lane.Checkout) git.Attempt {
	c.BaseCommit = h.base
	return git.Attempt{Job: job, Checkout: c, Copy: h.copy, Fetch: func(_ context.Context, ref file.Ref) ([]byte, error) {
		bundle, _ := h.bundles.Load(ref)
		return bundle.([]byte), nil
	}}
}

// A worktree is an attempt's, as its host and its agent see it.
type worktree struct {
	*git.Tree
	folder
	host host
}

func (h host) adopt(tree *git.Tree) worktree {
	h.t.Cleanup(func() { must(h.t, tree.Remove()) })
	return worktree{tree, folder{h.t, tree.Work}, h}
}

func (h host) checkout(c lane.Checkout) worktree {
	h.t.Helper()
	tree, err := h.Checkout(h.t.Context(), h.attempt(c))
	must(h.t, err)
	return h.adopt(tree)
}

var message = git.Message{Subject: "Change it", Lane: "build", Receipt: "sha256:abc"}

// deliver commits the files, and stores the commit's bundle.
func (w worktree) deliver() (lane.Revision, *lane.Conflict) {
	w.t.Helper()
	commit, conflict, err := w.Commit(w.t.Context(), message)
	must(w.t, err)
	return w.store(commit), conflict
}

func (w worktree) store(commit lane.Commit) lane.Revision {
	w.t.Helper()
	bundle, err := w.Bundle(w.t.Context(), commit, math.MaxInt)
	must(w.t, err)
	w.host.bundles.Store(file.RefTo(bundle), bundle)
	return lane.Revision{Commit: commit, Bundle: file.RefTo(bundle)}
}

// publish puts the files on the job's branch.
func (w worktree) publish() lane.Commit {
	w.t.Helper()
	work, _ := w.deliver()
	must(w.t, w.Publish(w.t.Context(), work.Commit))
	return work.Commit
}

// lane makes some changes on top of other lanes' work.
func (h host) lane(changes files, onto ...lane.Revision) lane.Revision {
	h.t.Helper()
	w := h.checkout(lane.Checkout{Onto: onto})
	w.write(changes)
	work, _ := w.deliver()
	return work
}

func (h host) merge(head, work lane.Revision) (worktree, *lane.Conflict) {
	h.t.Helper()
	tree, conflict, err := h.Merge(h.t.Context(), h.attempt(lane.Checkout{Head: head, Onto: []lane.Revision{work}}))
	must(h.t, err)
	if conflict != nil {
		return worktree{}, conflict
	}
	return h.adopt(tree), nil
}

// changed lists what the job's branch does to a clone's HEAD, as a letter and a name.
func (f folder) changed() (changes []string) {
	f.t.Helper()
	fields := strings.Split(f.git("diff-tree", "-r", "-z", "--name-status", "HEAD", branch), "\x00")
	for ; len(fields) > 1; fields = fields[2:] {
		changes = append(changes, fields[0]+" "+fields[1])
	}
	return changes
}

func list(old, with string) files { return files{"list.txt": strings.Replace(nine, old, with, 1)} }
