package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"docket/domain/lane"
)

// ErrNoRepository says that git has no history of a folder.
var ErrNoRepository = errors.New("not in a git repository")

// A Clone is the user's own copy of a repository.
type Clone struct {
	// Top is the root of the checkout, or a bare repository's folder.
	Top string
	// Prefix is the way from Top to the folder that was opened.
	Prefix string

	git    runner
	common string // the git folder that all of its worktrees share
}

// Open finds the clone that a folder belongs to. A repository with no commit yet counts as none, and so does one that
// tracks nothing in the folder, as a repository of dotfiles does not hold every project under a home folder.
func Open(ctx context.Context, folder string) (*Clone, error) {
	c, err := Find(ctx, folder)
	if err != nil {
		return nil, err
	}
	newest, err := c.git.text(ctx, "rev-list", "--max-count=1", "--all")
	if err != nil {
		return nil, err
	}
	if newest == "" {
		return nil, fmt.Errorf("%s is %w that has a commit", folder, ErrNoRepository)
	}
	if c.Prefix != "" {
		if err := c.git.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD:"+filepath.ToSlash(c.Prefix)); saidNo(err) {
			return nil, fmt.Errorf("%s is %w that tracks it", folder, ErrNoRepository)
		} else if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Find is Open for any repository around a folder, even an empty one.
func Find(ctx context.Context, folder string) (*Clone, error) {
	folder, err := filepath.Abs(folder)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil || !nearRepository(folder) {
		return nil, fmt.Errorf("%s is %w", folder, ErrNoRepository)
	}
	if err := checkVersion(ctx); err != nil {
		return nil, err
	}
	out, err := asUser(folder).with("LC_ALL=C").text(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix")
	if err != nil && strings.Contains(err.Error(), "not a git repository (or any") {
		return nil, fmt.Errorf("%s is %w", folder, ErrNoRepository)
	} else if err != nil {
		return nil, err
	}
	common, prefix, _ := strings.Cut(out, "\n")
	c := &Clone{Top: folder, Prefix: filepath.FromSlash(strings.TrimSuffix(prefix, "/")), common: common}
	for range strings.Count(prefix, "/") {
		c.Top = filepath.Dir(c.Top)
	}
	c.git = asUser(c.Top)
	return c, nil
}

// nearRepository lets a plain folder do without git.
func nearRepository(folder string) bool {
	if exists(filepath.Join(folder, "HEAD")) && exists(filepath.Join(folder, "objects")) {
		return true
	}
	for ; !exists(filepath.Join(folder, ".git")); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return false
		}
	}
	return true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Identify returns the address of the clone's origin, which may hold a password, and its first commit. A clone may have
// no origin, and a shallow one does not know its first commit.
func (c *Clone) Identify(ctx context.Context) (origin string, root lane.Commit, err error) {
	if origin, err = c.setting(ctx, "remote.origin.url"); origin != "" {
		origin, err = c.git.text(ctx, "remote", "get-url", "origin") // spells out an abbreviation
	}
	if err != nil || len(shallowCommits(c.common)) > 0 {
		return origin, "", err
	}
	for _, tip := range []string{"HEAD", "--all"} {
		first, err := c.git.text(ctx, "rev-list", "--ignore-missing", "--first-parent", "--max-parents=0", "--max-count=1", tip, "--")
		if err != nil || first != "" {
			return origin, lane.Commit(first), err
		}
	}
	return origin, "", nil
}

// Resolve returns the commit that a job's base names here: HEAD by default, and origin's branch if there is no local one.
func (c *Clone) Resolve(ctx context.Context, base string) (lane.Commit, error) {
	names := []string{base, "refs/remotes/origin/" + base}
	if base == "" {
		names = []string{"HEAD"}
	}
	for _, name := range names {
		if commit, err := c.git.commit(ctx, name); err != nil || commit != "" {
			return commit, err
		}
	}
	return "", fmt.Errorf("%q names no commit in %s; fetch it there, or give the job another base", names[0], c.Top)
}

// commit returns the one that a name stands for, or none.
func (r runner) commit(ctx context.Context, name string) (lane.Commit, error) {
	id, err := r.text(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if saidNo(err) || (err == nil && checkIDs(lane.Commit(id)) != nil) { // ^main, for one, is answered with ^ID
		return "", nil
	}
	return lane.Commit(id), err
}

func (c *Clone) setting(ctx context.Context, args ...string) (string, error) {
	value, err := c.git.text(ctx, append([]string{"config"}, args...)...)
	if saidNo(err) {
		return "", nil
	}
	return value, err
}

// ignored returns the patterns by which the user ignores files, other than those that are committed.
func (c *Clone) ignored(ctx context.Context) (string, error) {
	personal, err := c.setting(ctx, "--type=path", "core.excludesFile")
	return contentOf(personal) + "\n" + contentOf(filepath.Join(c.common, "info", "exclude")), err
}

// complete has a partial clone fetch the files of a commit, as a git folder that borrows its objects cannot.
func (c *Clone) complete(ctx context.Context, commit lane.Commit) error {
	if promised, _ := filepath.Glob(filepath.Join(c.common, "objects", "pack", "*.promisor")); len(promised) == 0 {
		return nil
	}
	nothing, err := c.git.text(ctx, "hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return err
	}
	return c.git.run(ctx, "diff-tree", "-r", "--shortstat", nothing, string(commit)) // a diff fetches what it lacks in one batch
}

// contentOf reads one of git's optional files.
func contentOf(path string) string {
	content, _ := os.ReadFile(path) //nolint:gosec // never a file that an agent can write
	return string(content)
}

// shallowCommits are those whose parents a git folder lacks.
func shallowCommits(gitDir string) []string {
	return strings.Fields(contentOf(filepath.Join(gitDir, "shallow")))
}
