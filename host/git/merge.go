package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"docket/domain/lane"
)

type conflictError struct{ *lane.Conflict }

func (e *conflictError) Error() string {
	return "the work that the lane builds on conflicts in " + strings.Join(e.Paths, ", ")
}

// laneBranch is what the agent's git, and the markers of a conflict, call the lane's side.
func (t *Tree) laneBranch() string { return lane.Branch(t.attempt.Job) + "-lane" }

// mergeAll returns a commit that follows all of some revisions, or a *conflictError.
func (t *Tree) mergeAll(ctx context.Context, revisions []lane.Revision) (lane.Commit, error) {
	merged := revisions[0].Commit
	for _, next := range revisions {
		err := t.obtain(ctx, next)
		if err == nil && next.Commit != merged {
			merged, err = t.merge(ctx, merged, next.Commit)
		}
		if err != nil {
			return "", err
		}
	}
	return merged, nil
}

// merge gives the same commit whenever and wherever it is repeated, so a host that was killed makes no second one.
func (t *Tree) merge(ctx context.Context, ours, theirs lane.Commit) (lane.Commit, error) {
	shared, err := t.repo.text(ctx, "merge-base", string(ours), string(theirs))
	switch {
	case err != nil || lane.Commit(shared) == theirs:
		return ours, err
	case lane.Commit(shared) == ours:
		return theirs, nil
	}
	tree, conflict, err := t.mergeFiles(ctx, ours, theirs)
	if err != nil {
		return "", err
	} else if conflict != nil {
		return "", &conflictError{conflict}
	}
	date, err := t.repo.text(ctx, "log", "--max-count=1", "--format=@%ct +0000", string(ours), string(theirs), "--")
	if err != nil {
		return "", err
	}
	subject, err := t.repo.text(ctx, "log", "--max-count=1", "--format=%s", string(theirs), "--")
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("Merge \"%s\"\n\nDocket-Job: %s\n", subject, t.attempt.Job)
	commit, err := t.repo.with("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).feed(ctx, message, "commit-tree", "-p", string(ours), "-p", string(theirs), tree)
	return lane.Commit(commit), err
}

// mergeFiles returns the merged tree, in which every conflict is marked.
func (t *Tree) mergeFiles(ctx context.Context, ours, theirs lane.Commit) (string, *lane.Conflict, error) {
	branch := lane.Branch(t.attempt.Job)
	for name, commit := range map[string]lane.Commit{branch: ours, t.laneBranch(): theirs} {
		if err := t.repo.name(name, commit); err != nil {
			return "", nil, err
		}
	}
	out, err := t.repo.text(ctx, "merge-tree", "--write-tree", "-z", "--name-only", branch, t.laneBranch())
	tree, rest, _ := strings.Cut(out, "\x00")
	if err == nil || !saidNo(err) || tree == "" {
		return tree, nil, err
	}
	marked, err := t.marked(ctx, ours, tree)
	if err != nil {
		return "", nil, err
	}
	_, messages, _ := strings.Cut("\x00"+rest, "\x00\x00") // they follow the names of the files
	unmarked := slices.DeleteFunc(parseNotices(messages), func(n notice) bool {
		return !strings.HasPrefix(n.kind, "CONFLICT") || (n.kind == "CONFLICT (contents)" && marked[n.paths[0]] != "")
	})
	if len(unmarked) == 0 && len(marked) > 0 {
		return tree, marked.conflict(), nil
	}
	if tree, err = t.addNote(ctx, tree, unmarked); err != nil {
		return "", nil, err
	}
	marked, err = t.marked(ctx, ours, tree)
	return tree, marked.conflict(), err
}

// A notice is something that a merge says about some files.
type notice struct {
	paths      []string
	kind, text string
}

// parseNotices reads records of a count, that many paths, a kind and a text.
func parseNotices(output string) (notices []notice) {
	for fields := strings.Split(output, "\x00"); len(fields) > 0; {
		n, err := strconv.Atoi(fields[0])
		if err != nil || n < 1 || len(fields) < n+3 {
			break
		}
		notices = append(notices, notice{fields[1 : n+1], fields[n+1], strings.TrimSpace(fields[n+2])})
		fields = fields[n+3:]
	}
	return notices
}
