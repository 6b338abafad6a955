package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"docket/domain/lane"
)

// Every commit that Docket makes is by this identity, by which it tells them from a person's.
const (
	committerName  = "Docket"
	committerEmail = "docket@localhost"
)

const sha256Digits = 64

var (
	commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	jobID    = regexp.MustCompile(`^\w[\w-]*$`)
)

func checkJob(job lane.JobID) error {
	if !jobID.MatchString(string(job)) {
		return fmt.Errorf("%q is not the id of a job", job)
	}
	return nil
}

// checkIDs keeps what another machine sent from being taken for an option or a name.
func checkIDs(commits ...lane.Commit) error {
	for _, commit := range commits {
		if !commitID.MatchString(string(commit)) {
			return fmt.Errorf("%q is not the id of a commit", commit)
		}
	}
	return nil
}

// A repository is a git folder that this package made.
type repository struct{ runner }

// newRepository makes a git folder that borrows the objects of others. Its ids are of the same kind as the given one.
func newRepository(dir string, like lane.Commit, ignored string, lenders ...string) (repository, error) {
	var alternates, shallow []string
	for _, lender := range lenders {
		alternates, shallow = append(alternates, filepath.Join(lender, "objects")), append(shallow, shallowCommits(lender)...)
	}
	config := fmt.Sprintf(`[core]
	fileMode = %t
	quotePath = false
	attributesFile = %s
[checkout]
	workers = 0
[gc]
	auto = 0
[maintenance]
	auto = false
[user]
	name = %s
	email = %s
`, runtime.GOOS != "windows", os.DevNull, committerName, committerEmail)
	if len(like) == sha256Digits {
		config += "[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256\n"
	}
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/unborn\n",
		"config":                  config,
		"info/exclude":            ignored + "\n" + busFolder + "/\n",
		"objects/info/alternates": lines(alternates),
	}
	if len(shallow) > 0 {
		files["shallow"] = lines(shallow)
	}
	if err := os.MkdirAll(filepath.Join(dir, "refs"), 0o700); err != nil {
		return repository{}, err
	}
	return repository{isolated(dir)}, writeFiles(dir, files)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func lines[T ~string](items []T) string {
	var all strings.Builder
	for _, item := range items {
		all.WriteString(string(item) + "\n")
	}
	return all.String()
}

// name points a branch at a commit.
func (r repository) name(branch string, commit lane.Commit) error {
	return writeFiles(r.dir, map[string]string{"refs/heads/" + branch: string(commit) + "\n"})
}

// borrowed returns the folders of objects that one draws on, however indirectly.
func borrowed(objects string, found []string) []string {
	for line := range strings.Lines(contentOf(filepath.Join(objects, "info", "alternates"))) {
		lender := strings.TrimSuffix(line, "\n")
		if lender == "" || strings.HasPrefix(lender, "#") {
			continue
		}
		if !filepath.IsAbs(lender) {
			lender = filepath.Join(objects, lender)
		}
		if !slices.Contains(found, lender) && exists(lender) {
			found = borrowed(lender, append(found, lender))
		}
	}
	return found
}

// amend returns a tree with changes, which are made to an index of their own.
func (r repository) amend(ctx context.Context, tree string, change func(index runner) error) (string, error) {
	index := r.with("GIT_INDEX_FILE=" + filepath.Join(r.dir, "amended"))
	if err := index.run(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if err := change(index); err != nil {
		return "", err
	}
	return index.text(ctx, "write-tree")
}
