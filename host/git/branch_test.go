package git_test

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"

	"docket/domain/lane"
	"docket/host/git"
	"docket/tests/expect"
)

func TestABranchThatAPersonUsesIsNotMoved(t *testing.T) {
	t.Parallel()
	for name, use := range map[string]func(user folder){
		"checked out": func(u folder) { u.git("switch", branch) },
		"in another worktree": func(u folder) {
			u.git("worktree", "add", u.t.TempDir(), branch)
		},
		"committed to": func(u folder) {
			u.git("switch", branch)
			u.commit(files{"mine": ""})
			u.git("switch", "main")
		},
		"being rebased": func(u folder) {
			u.git("-c", "sequence.editor=echo break >", "rebase", "--interactive", "main", branch)
		},
		"a branch has its folder's name": func(u folder) { u.git("branch", "--move", branch, "docket") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newRepository(t, files{"list.txt": nine})
			w := newHost(user).checkout(lane.Checkout{})
			w.write(list("1", "lost with its host"))
			w.publish()
			w.write(list("1", "first"))
			w.publish()
			use(user)
			before := user.git("for-each-ref")
			w.write(list("1", "second"))
			work, _ := w.deliver()
			if err := w.Publish(t.Context(), work.Commit); !errors.Is(err, git.ErrBranchInUse) {
				t.Errorf("publishing: %v", err)
			}
			expect.Equal(t, "the branches", user.git("for-each-ref"), before)
		})
	}
}

func TestAPushNeverForces(t *testing.T) {
	t.Parallel()
	origin := newRepository(t, files{"list.txt": nine})
	user := origin.clone()
	theirs := origin.commit(files{"theirs": ""})
	origin.git("branch", branch)
	h := newHost(user)
	w := h.checkout(lane.Checkout{})
	w.write(list("1", "first"))
	refused(t, h.Clone.Push(t.Context(), "origin", job, w.publish()), "rejected")
	expect.Equal(t, "origin's branch", origin.at(branch), theirs)
}

// finish makes a job's last commit, and returns a way to bring it into a folder.
func finish(h host, changes files, onto ...lane.Revision) (lane.Revision, func(folder) error) {
	t := h.t
	t.Helper()
	w := h.checkout(lane.Checkout{Onto: onto})
	w.write(changes)
	work, _ := w.deliver()
	bundle, err := w.BranchBundle(t.Context(), work.Commit, true, math.MaxInt)
	must(t, err)
	return work, func(f folder) error {
		clone, err := git.Find(t.Context(), f.dir)
		must(t, err)
		return clone.Switch(t.Context(), job, work.Commit, func() ([]byte, error) { return bundle, nil })
	}
}

func TestABranchComesIntoAnyClone(t *testing.T) {
	t.Parallel()
	origin := newRepository(t, files{"list.txt": ""})
	stale := origin.clone()
	origin.commit(files{"list.txt": nine})
	user, shallowUser := origin.clone(), origin.clone("--depth=1")
	origin.commit(files{"later": ""})
	for _, u := range []folder{user, shallowUser} {
		u.commit(files{"unpushed": "Only the host has this."})
		work, bring := finish(newHost(u), list("1", "first"))
		for name, f := range map[string]folder{"the host's": u, "new": origin.clone(), "stale": stale.clone(), "shallow": origin.clone("--depth=1"), "bare": origin.clone("--bare")} {
			f.git("remote", "set-url", "origin", "file://"+origin.dir)
			must(t, bring(f))
			expect.Equal(t, "the branch in the clone that is "+name, f.at(branch), work.Commit)
			if f.git("fsck", "--strict"); name != "bare" {
				expect.Equal(t, "its files", f.read("list.txt")[:5]+f.read("unpushed"), "firstOnly the host has this.")
			}
		}
	}
}

func TestABranchOfARepositoryWithNoOriginBringsItsHistory(t *testing.T) {
	t.Parallel()
	work, bring := finish(newHost(newRepository(t, files{"list.txt": nine})), list("1", "first"))
	empty := emptyFolder(t)
	empty.git("init")
	must(t, bring(empty))
	expect.Equal(t, "HEAD", empty.at("HEAD"), work.Commit)
}

func TestABranchDoesNotComeIntoAnotherRepository(t *testing.T) {
	t.Parallel()
	origin := newRepository(t, files{"list.txt": nine})
	other := newRepository(t, files{"other": ""}).clone()
	before := other.fingerprint()
	for _, user := range []folder{origin, origin.clone()} {
		_, bring := finish(newHost(user), list("1", "first"))
		refused(t, bring(other), "a clone of the job's repository")
		expect.Equal(t, "the checkout", other.fingerprint(), before)
	}
}

func TestSwitchingLosesNothingOfThePersons(t *testing.T) {
	t.Parallel()
	origin := newRepository(t, files{"list.txt": nine, ".gitignore": "*.local\n"})
	h, user := newHost(origin.clone()), origin.clone()
	first, bringFirst := finish(h, files{"list.txt": "First.", "a.local": "The job's.", ".gitignore": ""})
	second, bringSecond := finish(h, files{"list.txt": "Second."}, first)
	_, bringThird := finish(h, files{"list.txt": "Third."}, second)

	for name, clean := range map[string]string{"list.txt": nine, "a.local": gone} {
		user.write(files{name: "Mine."})
		refused(t, bringFirst(user), name)
		expect.Equal(t, name, user.read(name), "Mine.")
		user.write(files{name: clean})
	}
	must(t, bringFirst(user))
	must(t, bringSecond(user))
	expect.Equal(t, "the list, once the job has gone on", user.read("list.txt"), "Second.")

	mine := user.commit(files{"mine": ""})
	user.git("switch", "main")
	must(t, bringSecond(user))
	refused(t, bringThird(user), "git merge")
	expect.Equal(t, "HEAD", user.at("HEAD"), mine)
}

func TestABoxGetsOnlyWhatItLacksAndItsCloneIsNotWritten(t *testing.T) {
	t.Parallel()
	origin := newRepository(t, files{"history": "Old."})
	stale := origin.clone()
	origin.commit(files{"list.txt": nine})
	sent := map[string]int{}
	for name, c := range map[string]struct {
		user folder
		has  *git.Clone
	}{"empty": {origin, nil}, "stale": {origin, stale.open()}, "of a shallow host": {origin.clone("--depth=1"), nil}} {
		h := newHost(c.user)
		box := h
		box.Store = git.Store{Dir: t.TempDir(), Clone: c.has}
		lacks, has, err := box.Lacks(t.Context(), h.base)
		must(t, err)
		expect.Equal(t, name+": it lacks the base", lacks, true)
		var wire bytes.Buffer
		must(t, h.Clone.Send(t.Context(), &wire, h.base, has))
		sent[name] = wire.Len()
		refused(t, box.Receive(t.Context(), bytes.NewReader(wire.Bytes()[:wire.Len()-30]), h.base), "index-pack")
		must(t, box.Receive(t.Context(), &wire, h.base))
		lacks, _, err = box.Lacks(t.Context(), h.base)
		must(t, err)
		expect.Equal(t, name+": it still lacks the base", lacks, false)

		merged, _ := h.merge(h.lane(list("1", "here")), box.lane(list("9", "there")))
		expect.Equal(t, name+": the list", merged.read("list.txt"), "here\n2\n3\n4\n5\n6\n7\n8\nthere\n")
	}
	if sent["stale"] >= sent["empty"] {
		t.Errorf("the bytes that were sent: %v", sent)
	}
	expect.Lacks(t, stale.git("cat-file", "--batch-all-objects", "--batch-check"), string(origin.at("HEAD")))
}

func TestWhatAnotherMachineSendsIsChecked(t *testing.T) {
	t.Parallel()
	h := newHost(newRepository(t, files{"list.txt": nine}))
	work, other := h.lane(list("1", "first")), h.lane(list("9", "last"))
	whole, _ := h.bundles.Load(work.Bundle)
	h.bundles.Store(work.Bundle, whole.([]byte)[:work.Bundle.Size-30])
	for words, r := range map[string]lane.Revision{
		"index-pack":                 work,
		"does not hold the commit":   {Commit: work.Commit, Bundle: other.Bundle},
		"is not the id of a commit":  {Commit: "--all"},
		"lacks the commit 111111111": {Commit: lane.Commit(strings.Repeat("1", 40))},
	} {
		_, err := h.Checkout(t.Context(), h.attempt(lane.Checkout{Onto: []lane.Revision{r}}))
		refused(t, err, words)
	}
	a := h.attempt(lane.Checkout{})
	a.Job = "../main"
	_, err := h.Checkout(t.Context(), a)
	refused(t, err, "is not the id of a job")
}
