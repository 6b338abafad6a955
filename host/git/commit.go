package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"docket/domain/lane"
)

// A Message describes a lane's commit.
type Message struct {
	Subject, Body string
	Lane          lane.TaskID
	// Receipt is the receipt's hash.
	Receipt string
}

func (m Message) text(job lane.JobID) string {
	paragraphs := []string{cmp.Or(strings.Join(strings.Fields(m.Subject), " "), string(m.Lane))}
	if body := strings.TrimSpace(m.Body); body != "" {
		paragraphs = append(paragraphs, body)
	}
	trailers := fmt.Sprintf("Docket-Job: %s\nDocket-Lane: %s\nDocket-Receipt: %s\n", job, m.Lane, m.Receipt)
	return printable(strings.Join(append(paragraphs, trailers), "\n\n"))
}

// Commit makes one commit of the files as they are, whatever the agent has staged or committed. Its parent is Start,
// which is returned itself if nothing has changed. The conflict is what is still marked in the files.
func (t *Tree) Commit(ctx context.Context, m Message) (lane.Commit, *lane.Conflict, error) {
	t.files.forced = t.forced(ctx)
	tree, err := t.files.snapshot(ctx)
	if err != nil {
		return "", nil, err
	}
	if same, err := t.repo.holds(ctx, t.Start, tree); err != nil || same {
		return t.Start, nil, err
	}
	commit, err := t.repo.feed(ctx, m.text(t.attempt.Job), "commit-tree", "-p", string(t.Start), tree)
	if err != nil || t.attempt.Checkout.Earlier.Commit == "" {
		return lane.Commit(commit), nil, err
	}
	marked, err := t.marked(ctx, t.Start, tree)
	return lane.Commit(commit), marked.conflict(), err
}

// forced returns the ignored files that the agent has added all the same. Its index is read as a copy, and only for
// its names. One that cannot be read has none.
func (t *Tree) forced(ctx context.Context) []string {
	own, err := os.OpenRoot(t.path("agent", "worktrees", "tree"))
	if err != nil {
		return nil
	}
	defer own.Close()
	if info, err := own.Lstat("index"); err != nil || !info.Mode().IsRegular() || info.Size() > maxIndex {
		return nil
	}
	index, err := own.ReadFile("index")
	if err != nil || writeFiles(t.repo.dir, map[string]string{"agents-index": string(index)}) != nil {
		return nil
	}
	names, _ := t.files.on(t.repo.with("GIT_INDEX_FILE="+filepath.Join(t.repo.dir, "agents-index"))).list(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	return names
}

const maxIndex = 256 << 20

// Diff returns the changes between two commits as a patch. One that exceeds the limit is cut, and its last line says so.
func (t *Tree) Diff(ctx context.Context, from, to lane.Commit, limit int) ([]byte, error) {
	const notice = "\\ The rest of this diff is too large to store. The branch has all of it.\n"
	if err := checkIDs(from, to); err != nil {
		return nil, err
	}
	patch, err := t.repo.upTo(ctx, limit, "", "diff-tree", "--patch", "--find-renames", string(from), string(to))
	if errors.Is(err, ErrTooLarge) {
		patch = patch[:max(0, limit-len(notice))]
		return append(patch[:bytes.LastIndexByte(patch, '\n')+1], notice...), nil
	}
	return patch, err
}

// Has says whether a commit holds a file or a folder, which is named from the work folder.
func (t *Tree) Has(ctx context.Context, commit lane.Commit, path string) bool {
	name := filepath.ToSlash(filepath.Join(t.attempt.Prefix, path))
	return checkIDs(commit) == nil && t.repo.run(ctx, "rev-parse", "--verify", "--quiet", string(commit)+":"+name) == nil
}

// Adds says whether a line that matches was added between two commits, to a file of any kind or size.
func (t *Tree) Adds(ctx context.Context, from, to lane.Commit, match func(line []byte) bool) (bool, error) {
	if err := checkIDs(from, to); err != nil {
		return false, err
	}
	patch, out := io.Pipe()
	defer patch.Close()
	go func() {
		out.CloseWithError(t.repo.unattended(ctx, nil, out, "diff-tree", "--patch", "--text", "--unified=0", "--find-renames", string(from), string(to)))
	}()
	for in := bufio.NewReader(patch); ; {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if line[0] == '+' && match(line[1:len(line)-1]) {
			return true, nil
		}
	}
}
