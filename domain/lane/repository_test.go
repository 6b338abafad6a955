package lane_test

import (
	"strings"
	"testing"

	"docket/domain/lane"
)

var firstCommit, otherCommit = lane.Commit(strings.Repeat("a1", 20)), lane.Commit(strings.Repeat("b2", 20))

func TestEverySpellingOfAnOriginGivesOneName(t *testing.T) {
	for want, origins := range map[lane.RepositoryName][]string{
		"github.com/acme/shop": {
			"https://github.com/acme/shop", "https://github.com/acme/shop.git", "https://GitHub.com/acme/shop.git/", "http://github.com:80//acme/shop/",
			"https://ann:s3cret@github.com/acme/shop.git", "https://ann:s3@cret@github.com/acme/shop", "https://github.com/acme/shop?token=s3cret#main",
			"git@github.com:acme/shop.git", "github.com:acme/shop", "git@GITHUB.COM:/acme/shop", "ann:s3cret@github.com:acme/shop",
			"ssh://git@github.com/acme/shop.git", "ssh://git@github.com:2222/acme/shop", "git://github.com/acme/shop.git\n", "git+ssh://github.com/acme/shop/.git",
		},
		"[::1]/srv/shop":      {"git@[::1]:srv/shop.git", "ssh://[::1]:22/srv/shop"},
		"box/my%20shop":       {"box:my shop", "https://box/my%20shop"},
		"box/shop":            {"box:shop.git"},
		"git.sr.ht/~ann/Shop": {"git@git.sr.ht:~ann/Shop", "https://git.sr.ht/~ann/Shop"},
		"my-shop@a1a1a1a1a1a1": {
			"", "/srv/git/shop.git", "../shop", "file:///srv/shop", "file://localhost/srv/shop", `C:\src\shop`, "C:/src/shop", "./a:b", "https://github.com",
			"ext::ssh -i key box %S shop", "https://ann:s3/cret@github.com/acme/shop", "ann:s3cret@github.com/acme/shop",
		},
	} {
		for _, origin := range origins {
			if got := lane.NameRepository(origin, "/home/ann/my shop/", firstCommit); got.Name != want || got.Root != firstCommit {
				t.Errorf("%q: got %v, want %s", origin, got, want)
			}
		}
		if got := want.Canonical(); got != want {
			t.Errorf("the name %s is read as %s", want, got)
		}
	}
	for typed, want := range map[lane.RepositoryName]lane.RepositoryName{
		"GitHub.com/acme/shop.git": "github.com/acme/shop", "ann:s3cret@github.com/acme/shop": "github.com/acme/shop", "git@github.com:acme/shop": "github.com/acme/shop",
		"/srv/shop": "", "../shop": "", "file:///srv/shop": "", "two words": "",
	} {
		if got := typed.Canonical(); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestWhichClonesAreOfOneRepository(t *testing.T) {
	clone := lane.NameRepository
	shop, copied := clone("git@github.com:acme/shop", "shop", firstCommit), clone("/srv/shop", "copy", firstCommit)
	for _, c := range []struct {
		name string
		a, b lane.Repository
		want bool
	}{
		{"a shallow clone", shop, clone("https://github.com/acme/shop", "ci", otherCommit), true},
		{"another case", shop, clone("https://github.com/Acme/Shop", "shop", firstCommit), true},
		{"a fork", shop, clone("git@github.com:ann/shop", "shop", firstCommit), false},
		{"a clone of a clone", shop, copied, true},
		{"by the name alone", shop, lane.Repository{Name: copied.Name}, true},
		{"in another folder", copied, clone("", "shop", firstCommit), true},
		{"only the folder's name in common", copied, clone("", "copy", otherCommit), false},
		{"no commits", clone("", "one", ""), clone("", "two", ""), false},
	} {
		if c.a.Is(c.b) != c.want || c.b.Is(c.a) != c.want {
			t.Errorf("%s: want %v", c.name, c.want)
		}
	}
}
