package git_test

import (
	"strings"
	"testing"

	"docket/domain/lane"
	"docket/tests/expect"
)

func TestAMergeThatIsRepeatedGivesTheSameCommit(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"list.txt": nine})
	h := newHost(user)
	first, last := h.lane(list("1", "first")), h.lane(files{"list.txt": gone, "moved.txt": nine})
	alone, _ := h.merge(lane.Revision{}, first)
	expect.Equal(t, "the first merge", alone.Start, first.Commit)

	merged, _ := h.merge(first, last)
	expect.Equal(t, "the edit, in the file that was moved", merged.read("moved.txt"), list("1", "first")["list.txt"])
	must(t, merged.Publish(t.Context(), merged.Start))
	expect.Equal(t, "its dates", user.git("log", "-1", "--format=%at %ct", branch), user.git("log", "-1", "--format=%ct %ct", branch+"^2"))
	again, _ := h.merge(first, last)
	expect.Equal(t, "the same merge", again.Start, merged.Start)
	twice, _ := h.merge(merged.store(merged.Start), last)
	expect.Equal(t, "the merge of what is merged", twice.Start, merged.Start)
}

func TestAConflictIsShownUntilItIsSettled(t *testing.T) {
	t.Parallel()
	const (
		name    = "my \"list\".txt"
		example = "<<<<<<< HEAD\nAn example in a manual.\n>>>>>>> topic\n"
	)
	with := func(word string) files { return files{name: example + strings.Replace(nine, "5", word, 1)} }
	h := newHost(newRepository(t, with("5")))
	early, late := h.lane(with("early")), h.lane(files{name: with("late")[name], "other": "Kept."})
	_, conflict := h.merge(early, late)
	if conflict == nil {
		t.Fatal("the conflict was settled silently")
	}
	expect.List(t, "the paths", conflict.Paths, `"my \"list\".txt"`)
	expect.Contains(t, conflict.Hunks, "line 8:\n<<<<<<< "+branch+"\nearly\n=======\nlate\n>>>>>>> "+branch+"-lane\n")
	expect.Lacks(t, conflict.Hunks, "manual")

	// The first attempt at it leaves the markers, and the second leaves one.
	for _, changes := range []files{nil, with("early\nlate\n>>>>>>> " + branch + "-lane")} {
		w := h.checkout(lane.Checkout{Onto: []lane.Revision{early}, Earlier: late})
		expect.Contains(t, w.read(name), "early\n=======\nlate\n")
		w.write(changes)
		if late, conflict = w.deliver(); conflict == nil {
			t.Fatalf("markers were delivered as settled:\n%s", w.read(name))
		}
	}
	w := h.checkout(lane.Checkout{Onto: []lane.Revision{early}, Earlier: late})
	w.write(with("both"))
	late, conflict = w.deliver()
	expect.Equal(t, "what is unsettled", conflict, nil)
	merged, _ := h.merge(early, late)
	expect.Equal(t, "the files", merged.read(name)+merged.read("other"), with("both")[name]+"Kept.")
	expect.Equal(t, "the commits", merged.git("rev-list", "--count", "HEAD"), "3")
}

func TestAConflictThatHasNoHunksIsNotSettledSilently(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		early, late files
		path        string
	}{
		"binary":          {files{"image": "\x00early"}, files{"image": "\x00late"}, "image"},
		"edit and delete": {list("1", "first"), files{"list.txt": gone}, "list.txt"},
		"two links":       {files{"link": "-> early"}, files{"link": "-> late"}, "link"},
		"two new names":   {files{"list.txt": gone, "early": nine}, files{"list.txt": gone, "late": nine}, "list.txt"},
		"file and folder": {files{"new": "A file."}, files{"new/inner": "In a folder."}, "new"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(newRepository(t, files{"list.txt": nine, "image": "\x00"}))
			early, late := h.lane(c.early), h.lane(c.late)
			w := h.checkout(lane.Checkout{Onto: []lane.Revision{early}, Earlier: late})
			_, atMerge := h.merge(early, late)
			_, untouched := w.deliver()
			for _, conflict := range []*lane.Conflict{atMerge, w.Conflict, untouched} {
				if conflict == nil {
					t.Fatal("the conflict was settled silently")
				}
				expect.Contains(t, strings.Join(conflict.Paths, " "), c.path)
				expect.Contains(t, conflict.Hunks, "delete DOCKET_CONFLICTS")
			}
			w.write(files{"DOCKET_CONFLICTS": gone})
			_, chosen := w.deliver()
			expect.Equal(t, "what is unsettled", chosen, nil)
		})
	}
}

func TestALaneWhoseDependenciesConflictStartsFromTheBranch(t *testing.T) {
	t.Parallel()
	h := newHost(newRepository(t, files{"list.txt": nine}))
	both := []lane.Revision{h.lane(list("5", "early")), h.lane(list("5", "late"))}
	_, err := h.Checkout(t.Context(), h.attempt(lane.Checkout{Onto: both}))
	refused(t, err, "conflicts in list.txt")
	settled := h.lane(list("5", "both"), both[0])
	expect.Equal(t, "its start", h.checkout(lane.Checkout{Onto: both, Head: settled}).Start, settled.Commit)
}
