package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"docket/domain/file"
)

const maxPointer = 1024 // bytes, by the specification of Git LFS

var pointer = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize (\d+)\n$`)

// fillLargeFiles replaces each pointer of Git LFS whose content the clone has. It does so without git-lfs, which reads
// settings from the worktree.
func (c *checkout) fillLargeFiles(ctx context.Context, from *Clone) error {
	objects := filepath.Join(from.common, "lfs", "objects")
	if !exists(objects) {
		return nil
	}
	names, err := c.git().list(ctx, "ls-files", "-z", ":(attr:filter=lfs)")
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(c.root)
	if err != nil {
		return err
	}
	defer root.Close()
	c.large = map[string]file.Ref{}
	for _, name := range names {
		if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxPointer {
			continue
		}
		match := pointer.FindStringSubmatch(contentOf(filepath.Join(c.root, name)))
		if match == nil {
			continue
		}
		id := match[1]
		if content := filepath.Join(objects, id[:2], id[2:4], id); exists(content) {
			if err := copyFile(root, name, content, 0o600); err != nil {
				return err
			}
			size, _ := strconv.ParseInt(match[2], 10, 64)
			c.large[name] = file.Ref{Digest: file.Digest("sha256:" + id), Size: size}
		}
	}
	return nil
}

// hideLargeFiles keeps an index from showing those files as changed.
func (c *checkout) hideLargeFiles(ctx context.Context, index string) error {
	if len(c.large) == 0 {
		return nil
	}
	_, err := c.git().with("GIT_INDEX_FILE="+index).feed(ctx, terminated(slices.Collect(maps.Keys(c.large))), "update-index", "-z", "--assume-unchanged", "--stdin")
	return err
}

// isLargeFileIntact says whether a file's pointer still describes it. If not, it is committed as a plain file.
func (c *checkout) isLargeFileIntact(root *os.Root, name string) bool {
	was, ok := c.large[name]
	if !ok {
		return false
	}
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() != was.Size {
		return false
	}
	content, err := root.Open(name)
	if err != nil {
		return false
	}
	defer content.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, content)
	return err == nil && was.Digest == file.Digest(fmt.Sprintf("sha256:%x", sum.Sum(nil)))
}
