package git_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/domain/lane"
	"docket/host/git"
	"docket/tests/expect"
)

func TestADirtyCheckoutIsUntouchedAndItsHooksAreNotRun(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"list.txt": nine, ".gitattributes": "* filter=mine merge=mine diff=mine\n"})
	remote := user.clone("--bare")
	user.git("switch", "--detach")
	user.write(files{"list.txt": "Stashed."})
	user.git("stash")
	user.write(files{"staged.txt": "Staged."})
	user.git("add", ".")
	user.write(files{"list.txt": "Half an edit.", "untracked.txt": "New."})
	program := trap(t)
	for hook := range strings.FieldsSeq("post-checkout pre-commit commit-msg post-commit post-merge post-index-change reference-transaction pre-push pre-auto-gc") {
		user.write(files{".git/hooks/" + hook: "-> " + program})
	}
	for setting := range strings.FieldsSeq("core.fsmonitor filter.mine.clean filter.mine.smudge merge.mine.driver diff.mine.textconv diff.mine.command") {
		user.git("config", setting, program)
	}
	before, h := user.fingerprint(), newHost(user)

	w := h.checkout(lane.Checkout{})
	expect.Equal(t, "the lane's list", w.read("list.txt"), nine)
	expect.Equal(t, "the lane has the user's new files", w.has("staged.txt") || w.has("untracked.txt"), false)
	merged, _ := h.merge(h.lane(list("1", "first")), h.lane(list("9", "last")))
	must(t, merged.Publish(t.Context(), merged.Start))
	must(t, h.Clone.Push(t.Context(), remote.dir, job, merged.Start))

	expect.Equal(t, "the checkout", user.fingerprint(), before)
	expect.Equal(t, "the branch", user.at(branch), merged.Start)
	expect.Equal(t, "what was pushed", remote.git("show", branch+":list.txt"), "first\n2\n3\n4\n5\n6\n7\n8\nlast")
	remote.git("fsck", "--strict")
}

func TestACommitHoldsTheFilesAsTheAgentLeftThem(t *testing.T) {
	t.Parallel()
	outside := emptyFolder(t)
	outside.write(files{"inner": "A secret."})
	odd, added := files{}, []string{}
	for _, name := range []string{" edges ", "*", "--all", ":(top)", "a\nb", "a\tb", `back\slash`, `quo"te`, "日本語.txt"} {
		odd[name], added = "Odd.", append(added, "A "+name)
	}
	for name, c := range map[string]struct {
		changes files
		want    []string
	}{
		"odd names":            {odd, added},
		"edit, delete":         {files{"list.txt": "9\n8\n7\n6\n5\n4\n3\n2\n1\n", "folder": gone}, []string{"D folder/inner", "M list.txt"}},
		"file to folder":       {files{"list.txt": gone, "list.txt/inner": "New."}, []string{"D list.txt", "A list.txt/inner"}},
		"folder to file":       {files{"folder": "New."}, []string{"A folder", "D folder/inner"}},
		"folder to link":       {files{"folder": "-> " + outside.dir}, []string{"A folder", "D folder/inner"}},
		"links":                {files{"list.txt": "-> " + outside.path("inner"), "link": "-> nowhere"}, []string{"M link", "T list.txt"}},
		"ignored":              {files{"a.local": "", "a.mine": "", "a.swp": "", "kept": ""}, []string{"A kept"}},
		"the bus, unignored":   {files{".gitignore": "!.guild\n", ".guild/runs/a.md": "", "folder/.guild/a.md": ""}, []string{"M .gitignore"}},
		"a repository inside":  {files{"new/.git/HEAD": "ref: refs/heads/main\n", "new/.git/objects/a": "", "new/.git/refs/a": "", "new/a": ""}, []string{"A new/a"}},
		"no git folder at all": {files{".git": gone, "kept": ""}, []string{"A kept"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newRepository(t, files{"list.txt": nine, "folder/inner": "Old.", "link": "-> list.txt", ".gitignore": "*.local\n", ".git/info/exclude": "*.mine"})
			w := newHost(user).checkout(lane.Checkout{})
			w.write(c.changes)
			w.publish()
			expect.List(t, "the changes", slices.Sorted(slices.Values(user.changed())), slices.Sorted(slices.Values(c.want))...)
			expect.Lacks(t, user.git("show", branch), "A secret.")
		})
	}
}

func TestBytesAndModesAreKeptWhateverTheUsersSettings(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"list.txt": nine, "old.sh": "#!/bin/sh\n", ".gitattributes": "*.cmd text eol=crlf\n", "old.cmd": "a\n"})
	h := newHost(user)
	w := h.checkout(lane.Checkout{})
	expect.Equal(t, "a file whose line ends the repository sets", w.read("old.cmd"), "a\r\n")
	w.write(files{"new.bat": "\ufeffa\r\nb\r\n", "new.sh": "#!/bin/sh\n", "list.txt": nine + "10\n"})
	must(t, os.Chmod(w.path("old.sh"), 0o644))
	commit := w.publish()
	expect.Equal(t, "the bytes", user.git("show", branch+":new.bat"), "\ufeffa\r\nb\r")
	expect.List(t, "the changes", user.changed(), "M list.txt", "A new.bat", "A new.sh", "M old.sh")
	diff, err := w.Diff(t.Context(), h.base, commit, 1<<20)
	must(t, err)
	expect.Contains(t, string(diff), "+++ b/list.txt\n", "\n+10\n", "new file mode 100755", "old mode 100755\nnew mode 100644")
}

func TestAnAgentsOwnGitWorksAndCannotReachTheHost(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"list.txt": nine})
	before, h := user.fingerprint(), newHost(user)
	w := h.checkout(lane.Checkout{})
	expect.Equal(t, "its status", w.git("status", "--porcelain"), "")
	expect.Equal(t, "its history", w.git("log", "--format=%s"), "By hand")
	w.git("switch", "--create", "main")
	w.commit(files{"committed": "", ".gitattributes": "* filter=its\n"})
	w.git("init", "--template=", "nested")
	w.write(files{"unstaged": "", "nested/file": ""})
	w.in("nested").commit(nil)

	for _, name := range []string{"config", "hooks"} {
		path := w.git("rev-parse", "--path-format=absolute", "--git-path", name)
		if slices.ContainsFunc(w.Writable(), func(dir string) bool { return strings.HasPrefix(path, dir+"/") }) {
			t.Errorf("a sandbox would let the agent write %s", path)
		}
	}
	program := trap(t) // as an agent could where there is no sandbox
	for _, setting := range []string{"core.fsmonitor", "filter.its.clean"} {
		w.in("nested").git("config", setting, program)
		w.git("config", setting, program)
	}
	w.publish()
	expect.List(t, "the changes", user.changed(), "A .gitattributes", "A committed", "A nested/file", "A unstaged")
	expect.Equal(t, "the parent", user.at(branch+"^"), h.base)
	expect.Equal(t, "the checkout", user.fingerprint(), before)
}

func TestACommitNamesItsJobLaneAndReceipt(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"list.txt": nine})
	h := newHost(user)
	w := h.checkout(lane.Checkout{})
	w.write(files{"list.txt": nine})
	same, _ := w.deliver()
	expect.Equal(t, "the commit of no change", same.Commit, h.base)

	w.write(list("1", "first"))
	commit, _, err := w.Commit(t.Context(), git.Message{Subject: "Two\nlines\x00", Body: "Why.\n\nDocket-Lane: other", Lane: "build", Receipt: "sha256:abc"})
	must(t, err)
	must(t, w.Publish(t.Context(), commit))
	expect.Equal(t, "the commit", user.git("log", "-1", "--format=%an%n%s%n%(trailers)", branch),
		"Docket\nTwo lines\nDocket-Job: job_1\nDocket-Lane: build\nDocket-Receipt: sha256:abc\n")
}

func TestALargeChangeIsCutInItsDiffAndStillSearched(t *testing.T) {
	t.Parallel()
	h := newHost(newRepository(t, files{"list.txt": "old\n"}))
	w := h.checkout(lane.Checkout{})
	w.write(files{"list.txt": strings.Repeat(nine, 9999), "z.bin": "\x00needle"})
	work, _ := w.deliver()
	diff, err := w.Diff(t.Context(), h.base, work.Commit, 500)
	must(t, err)
	if len(diff) > 500 || !bytes.HasSuffix(diff, []byte("The branch has all of it.\n")) {
		t.Errorf("the diff is %q", diff)
	}
	for word, want := range map[string]bool{"needle": true, "old": false} {
		found, err := w.Adds(t.Context(), h.base, work.Commit, func(line []byte) bool { return bytes.Contains(line, []byte(word)) })
		must(t, err)
		expect.Equal(t, "it adds "+word, found, want)
	}
	if _, err := w.Bundle(t.Context(), work.Commit, 100); !errors.Is(err, git.ErrTooLarge) {
		t.Errorf("a bundle past its limit: %v", err)
	}
}

func TestAWorkFolderInsideARepositoryGetsCopiesThatAreNeverCommitted(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"app/list.txt": nine, "top.txt": "", ".gitignore": ".env\nnode_modules\n"})
	user.write(files{"app/.env": "KEY=1", "app/node_modules/a/run": "#!/bin/sh\n", "app/node_modules/.bin/run": "-> ../a/run", "app/list.txt": "Dirty."})
	h := newHost(user.in("app"))
	h.copy = []string{".env", "node_modules/", "missing", "list.txt"}
	w := h.checkout(lane.Checkout{})
	expect.Equal(t, "the work folder", w.Work, filepath.Join(w.Root, "app"))
	expect.Equal(t, "the files", w.read(".env")+w.read("node_modules/.bin/run")+w.read("list.txt"), "KEY=1#!/bin/sh\n"+nine)
	w.write(files{"../.gitignore": gone, ".env": "KEY=2", "list.txt": ""})
	commit := w.publish()
	expect.List(t, "the changes", user.changed(), "D .gitignore", "M app/list.txt")
	expect.Equal(t, "the user's file", user.read("app/.env"), "KEY=1")
	expect.Equal(t, "it has the list", w.Has(t.Context(), commit, "list.txt"), true)
	expect.Equal(t, "it has the copy", w.Has(t.Context(), commit, ".env"), false)
}

func TestSubmodulesAreFilledAndCannotBeChanged(t *testing.T) {
	t.Parallel()
	library, user := newRepository(t, files{"lib.txt": "Pinned."}), newRepository(t, files{"list.txt": nine})
	user.git("submodule", "add", library.dir, "third party")
	user.commit(nil)
	user.in("third party").commit(files{"lib.txt": "Newer."})

	w := newHost(user).checkout(lane.Checkout{})
	expect.Equal(t, "the submodule's file", w.read("third party/lib.txt"), "Pinned.")
	expect.Equal(t, "the agent's status", w.git("status", "--porcelain"), "")
	w.write(files{"third party/lib.txt": "Changed."})
	if _, _, err := w.Commit(t.Context(), message); !errors.Is(err, git.ErrUndeliverable) {
		t.Errorf("a change in a submodule: %v", err)
	}
	w.write(files{"third party/lib.txt": "Pinned.", "list.txt": ""})
	w.publish()
	expect.List(t, "the changes", user.changed(), "M list.txt")

	// A new clone has not fetched it. What an agent writes there must not vanish unremarked either.
	fresh := user.clone()
	w = newHost(fresh).checkout(lane.Checkout{})
	w.write(files{"third party/new.txt": "New."})
	if _, _, err := w.Commit(t.Context(), message); !errors.Is(err, git.ErrUndeliverable) {
		t.Errorf("a file in an empty submodule: %v", err)
	}
	w.write(files{"third party/new.txt": gone, "list.txt": ""})
	w.publish()
	expect.List(t, "the changes", fresh.changed(), "M list.txt")
}

func TestLargeFilesAreFilledAndStayPointers(t *testing.T) {
	t.Parallel()
	const picture = "The picture."
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(picture)))
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", id, len(picture))
	user := newRepository(t, files{
		".gitattributes": "*.png filter=lfs -text\n", "kept.png": pointer, "redrawn.png": pointer,
		filepath.Join(".git/lfs/objects", id[:2], id[2:4], id): picture,
	})
	w := newHost(user).checkout(lane.Checkout{})
	expect.Equal(t, "the file", w.read("kept.png"), picture)
	expect.Equal(t, "the agent's status", w.git("status", "--porcelain"), "")
	w.write(files{"redrawn.png": "A new sketch"})
	w.publish()
	expect.List(t, "the changes", user.changed(), "M redrawn.png")
}

func TestEveryKindOfCloneEndsInABranch(t *testing.T) {
	t.Parallel()
	for name, of := range map[string]func(origin folder) folder{
		"shallow":  func(o folder) folder { return o.clone("--depth=1") },
		"bare":     func(o folder) folder { return o.clone("--bare") },
		"borrowed": func(o folder) folder { return o.clone("--reference=" + o.dir) },
		"sparse":   func(o folder) folder { return o.clone("--sparse") },
		"partial": func(o folder) folder {
			o.git("config", "uploadpack.allowFilter", "true")
			return o.clone("--filter=blob:none", "--no-checkout")
		},
		"linked worktree": func(o folder) folder {
			o.git("worktree", "add", "--detach", "linked tree")
			return o.in("linked tree")
		},
		"SHA-256": func(o folder) folder {
			return newRepository(o.t, files{"list.txt": nine, "deep/file": "Deep."}, "--object-format=sha256")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin := newRepository(t, files{"list.txt": ""})
			origin.commit(files{"list.txt": nine, "deep/file": "Deep."})
			user := of(origin)
			h := newHost(user)
			w := h.checkout(lane.Checkout{Onto: []lane.Revision{h.lane(list("1", "first")), h.lane(list("9", "last"))}})
			expect.Equal(t, "a file", w.read("deep/file"), "Deep.")
			expect.Contains(t, w.git("log", "--format=%s"), "By hand", "Change it")
			w.write(files{"deep/file": "Deeper."})
			w.publish()
			expect.Equal(t, "the list", user.git("show", branch+":list.txt"), "first\n2\n3\n4\n5\n6\n7\n8\nlast")
			user.git("fsck", "--strict")
		})
	}
}

func TestWorktreesAreMadeAtOnceAndOnlyAbandonedOnesAreSwept(t *testing.T) {
	t.Parallel()
	h := newHost(newRepository(t, files{"list.txt": nine}))
	state := folder{t, h.Dir}
	state.write(files{"trees/killed.lock": "", "trees/killed/tree/sealed/file": "", "trees/unlocked/file": ""})
	must(t, os.Chmod(state.path("trees/killed/tree/sealed"), 0o500))
	var (
		trees [6]*git.Tree
		errs  [len(trees)]error
		all   sync.WaitGroup
	)
	for i := range trees {
		all.Go(func() {
			trees[i], errs[i] = h.Checkout(t.Context(), h.attempt(lane.Checkout{}))
			errs[i] = errors.Join(errs[i], h.Sweep())
		})
	}
	all.Wait()
	must(t, errors.Join(errs[:]...))
	for _, tree := range trees {
		expect.Equal(t, "a live worktree's file", folder{t, tree.Work}.read("list.txt"), nine)
		must(t, tree.Remove())
	}
	h.base = lane.Commit(strings.Repeat("1", 40))
	_, err := h.Checkout(t.Context(), h.attempt(lane.Checkout{}))
	refused(t, err, "lacks the commit")
	left, err := os.ReadDir(state.path("trees"))
	must(t, err)
	expect.Equal(t, "what is left", fmt.Sprint(left), "[]")
}

func TestAnIgnoredFileThatTheAgentAddedIsCommitted(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"list.txt": nine, ".gitignore": "*.log\n"})
	w := newHost(user).checkout(lane.Checkout{})
	w.write(files{"wanted.log": "Kept.", "litter.log": "", ".guild/notes.md": ""})
	w.git("add", "--force", "wanted.log", ".guild")
	w.publish()
	expect.List(t, "the changes", user.changed(), "A wanted.log")
}
