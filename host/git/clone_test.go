package git_test

import (
	"errors"
	"testing"

	"docket/domain/lane"
	"docket/host/git"
	"docket/tests/expect"
)

func TestAFolderThatGitHasNoHistoryOfIsNoRepository(t *testing.T) {
	t.Parallel()
	unborn, dotfiles := emptyFolder(t), newRepository(t, files{".profile": ""})
	unborn.git("init")
	dotfiles.write(files{"project/main.go": ""})
	for name, f := range map[string]folder{"plain": emptyFolder(t), "missing": unborn.in("missing"), "unborn": unborn, "untracked": dotfiles.in("project")} {
		if _, err := git.Open(t.Context(), f.dir); !errors.Is(err, git.ErrNoRepository) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestACloneIsKnownByItsOriginAndItsFirstCommit(t *testing.T) {
	t.Parallel()
	user := newRepository(t, files{"a b/c/file": ""})
	first := user.at("HEAD")
	user.commit(nil)
	shallow := user.clone("--depth=1")
	user.git("remote", "add", "origin", "forge:acme/shop")
	link := emptyFolder(t)
	link.write(files{"link": "-> " + user.path("a b/c")})

	clone := link.in("link").open()
	expect.List(t, "its place", []string{clone.Top, clone.Prefix}, user.dir, "a b/c")
	origin, root, err := clone.Identify(t.Context())
	must(t, err)
	expect.List(t, "its names", []string{origin, string(root)}, "https://forge.example/acme/shop", string(first))
	_, root, err = shallow.open().Identify(t.Context())
	must(t, err)
	expect.Equal(t, "a shallow clone's first commit", root, "")
}

func TestABaseIsAnyNameOfACommit(t *testing.T) {
	t.Parallel()
	origin := newRepository(t, files{"file": ""})
	origin.git("branch", "release")
	origin.git("tag", "--message=One", "v1")
	first, second := origin.at("HEAD"), origin.commit(nil)
	clone := origin.clone().open()
	for base, want := range map[string]lane.Commit{"": second, "main": second, "release": first, "v1": first, string(first[:10]): first} {
		got, err := clone.Resolve(t.Context(), base)
		must(t, err)
		expect.Equal(t, "the base "+base, got, want)
	}
	for _, base := range []string{"missing", "--all", "^main", "v1..main"} {
		_, err := clone.Resolve(t.Context(), base)
		refused(t, err, "names no commit")
	}
}
