package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/file"
	"docket/domain/lane"
)

const (
	busFolder   = ".guild"
	gitlinkMode = "160000"
)

// A checkout is a folder of files, and a record of how they began.
type checkout struct {
	repo  repository
	tree  string
	root  string
	index string // never written again, so that only files that were touched are read

	submodules map[string]*checkout // nil for one that is left empty
	large      map[string]file.Ref  // files whose LFS pointers were replaced by their content
	copied     []string
	forced     []string // ignored files that the agent has added to its own index
}

// newCheckout writes a tree's files, with whatever a clone has of their submodules and large files.
func newCheckout(ctx context.Context, repo repository, tree, root string, from *Clone) (*checkout, error) {
	c := &checkout{repo: repo, tree: tree, root: root, index: filepath.Join(repo.dir, "checkout")}
	if err := os.MkdirAll(root, 0o750); err != nil {
		return nil, err
	}
	if err := c.git().run(ctx, "read-tree", "--reset", "-u", tree); err != nil {
		return c, err
	}
	if err := c.fillSubmodules(ctx, from); err != nil || from == nil {
		return c, err
	}
	return c, c.fillLargeFiles(ctx, from)
}

func (c *checkout) git() runner { return c.on(c.repo.with("GIT_INDEX_FILE=" + c.index)) }

// on has a command see the files.
func (c *checkout) on(r runner) runner { return runner{c.root, r.env}.with("GIT_WORK_TREE=" + c.root) }

// fillSubmodules writes the files of each submodule whose commit the clone has. The others stay empty, as in a new clone.
func (c *checkout) fillSubmodules(ctx context.Context, from *Clone) error {
	if !exists(filepath.Join(c.root, ".gitmodules")) {
		return nil
	}
	entries, err := c.git().list(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	c.submodules = map[string]*checkout{}
	for i, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(about, gitlinkMode) {
			continue
		}
		if c.submodules[name] = nil; from == nil || !exists(filepath.Join(from.Top, name, ".git")) {
			continue
		}
		sub, err := Find(ctx, filepath.Join(from.Top, name))
		if err != nil {
			return err
		}
		commit, err := sub.git.commit(ctx, strings.Fields(about)[1])
		if err != nil {
			return err
		} else if commit == "" {
			continue
		}
		repo, err := newRepository(filepath.Join(c.repo.dir, "modules", fmt.Sprint(i)), commit, "", sub.common)
		if err != nil {
			return err
		}
		if c.submodules[name], err = newCheckout(ctx, repo, string(commit), filepath.Join(c.root, name), sub); err != nil {
			return err
		}
	}
	return nil
}

// borrow makes the work folder, and copies files into it from the clone's. One that the tree has already is left alone.
func (c *checkout) borrow(from *Clone, prefix string, names []string) error {
	root, err := os.OpenRoot(c.root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Join(".", prefix), 0o750); err != nil || from == nil {
		return err
	}
	for _, name := range names {
		name = filepath.Join(prefix, name)
		source := filepath.Join(from.Top, name)
		info, err := os.Stat(source)
		if errors.Is(err, fs.ErrNotExist) || (filepath.IsLocal(name) && exists(filepath.Join(c.root, name))) {
			continue
		}
		if err == nil {
			err = root.MkdirAll(filepath.Dir(name), 0o750)
		}
		if err == nil && info.IsDir() {
			if err = root.Mkdir(name, 0o750); err == nil {
				err = os.CopyFS(filepath.Join(c.root, name), os.DirFS(source))
			}
		} else if err == nil {
			err = copyFile(root, name, source, info.Mode().Perm())
		}
		if err != nil {
			return fmt.Errorf("copying %s into the worktree: %w", name, err)
		}
		c.copied = append(c.copied, filepath.ToSlash(name))
	}
	return nil
}

func copyFile(root *os.Root, name, source string, mode fs.FileMode) error {
	in, err := os.Open(source) //nolint:gosec // in the user's clone
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// changes lists the files that may have been written, and those that are gone. Unlike git add, it never runs git inside
// a repository that an agent made, whose configuration could name a program. Such a repository is reduced to its files.
func (c *checkout) changes(ctx context.Context) (written, gone []string, err error) {
	root, err := os.OpenRoot(c.root)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	tracked, err := c.git().list(ctx, "diff-files", "-z", "--raw", "--ignore-submodules=dirty")
	if err != nil {
		return nil, nil, err
	}
	untracked, err := c.git().list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, nil, err
	}
	for _, name := range c.forced {
		if info, err := root.Lstat(name); err == nil && !info.IsDir() && !c.isLargeFileIntact(root, name) {
			untracked = append(untracked, name)
		}
	}
	var nested []string
	for entry := range slices.Chunk(tracked, 2) {
		about, name := strings.Fields(entry[0]), entry[1] // :old-mode new-mode old-id new-id status
		switch status := about[4]; {
		case c.withheld(name) || (status == "M" && c.isLargeFileIntact(root, name)):
		case status == "D":
			gone = append(gone, name)
		case status == "T" && about[1] == gitlinkMode:
			nested = append(nested, name)
		default:
			written = append(written, name)
		}
	}
	for _, name := range slices.DeleteFunc(untracked, c.withheld) {
		if strings.HasSuffix(name, "/") {
			nested = append(nested, name)
		} else {
			written = append(written, name)
		}
	}
	if len(nested) == 0 {
		return written, gone, nil
	}
	for _, name := range nested {
		if err := root.RemoveAll(path.Join(name, ".git")); err != nil {
			return nil, nil, err
		}
	}
	return c.changes(ctx)
}

// withheld says whether a file stays out of commits, whatever an agent has done to the patterns that ignore it.
func (c *checkout) withheld(name string) bool {
	return slices.Contains(strings.Split(name, "/"), busFolder) ||
		slices.ContainsFunc(c.copied, func(copied string) bool { return strings.HasPrefix(name+"/", copied+"/") })
}

// ErrUndeliverable says that the agent has left something that no commit can hold.
var ErrUndeliverable = errors.New("the work cannot be committed")

// snapshot returns the tree of the files as they are.
func (c *checkout) snapshot(ctx context.Context) (string, error) {
	written, gone, err := c.changes(ctx)
	if err != nil {
		return "", err
	}
	for name := range c.submodules {
		if info, err := os.Lstat(filepath.Join(c.root, name)); err != nil || !info.IsDir() || slices.Contains(written, name) {
			continue // it was removed, replaced, or moved to another commit
		}
		if same, err := c.isSubmoduleIntact(ctx, name); err != nil {
			return "", err
		} else if !same {
			return "", fmt.Errorf("%w: files were changed in the submodule %s, which is another repository; undo those changes", ErrUndeliverable, name)
		}
	}
	return c.repo.amend(ctx, c.tree, func(index runner) error {
		if _, err := c.on(index).feed(ctx, terminated(gone), "update-index", "-z", "--force-remove", "--stdin"); err != nil {
			return err
		}
		_, err := c.on(index).feed(ctx, terminated(written), "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("%w: %w", ErrUndeliverable, err)
		}
		return err
	})
}

func (c *checkout) isSubmoduleIntact(ctx context.Context, name string) (bool, error) {
	sub := c.submodules[name]
	if sub == nil {
		entries, err := os.ReadDir(filepath.Join(c.root, name))
		return len(entries) == 0, err
	}
	now, err := sub.snapshot(ctx)
	if err != nil {
		return false, err
	}
	return sub.repo.holds(ctx, lane.Commit(sub.tree), now)
}

// holds says whether a commit's files are those of a tree.
func (r repository) holds(ctx context.Context, commit lane.Commit, tree string) (bool, error) {
	its, err := r.text(ctx, "rev-parse", string(commit)+"^{tree}")
	return its == tree, err
}

func terminated(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, "\x00") + "\x00"
}
