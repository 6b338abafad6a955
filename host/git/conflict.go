package git

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"docket/domain/lane"
	"docket/domain/run"
)

const (
	// noteFile marks the conflicts that git cannot mark in a file's text, such as a binary file's or a deleted one's.
	// Leaving such a file as it is may be the right answer, so the agent says that it has chosen by deleting the note.
	noteFile   = "DOCKET_CONFLICTS"
	notedPath  = "File: "
	maxHunks   = 16 << 10
	maxPaths   = 100
	strayLines = 40 // how much is shown after a marker that is never closed
)

func (t *Tree) addNote(ctx context.Context, tree string, notices []notice) (string, error) {
	note := []string{
		"<<<<<<< " + lane.Branch(t.attempt.Job),
		"These conflicts cannot be marked in the files. Make each file what it should be, and then delete " + noteFile + ".",
	}
	for _, n := range notices {
		note = append(note, notedPath+quoted(n.paths[0]), "  "+strings.ReplaceAll(n.text, "\n", " "))
	}
	blob, err := t.repo.feed(ctx, lines(append(note, ">>>>>>> "+t.laneBranch())), "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	return t.repo.amend(ctx, tree, func(index runner) error {
		return index.run(ctx, "update-index", "--add", "--replace", "--cacheinfo", "100644,"+blob+","+noteFile)
	})
}

// hunks are the marked parts of files, by path.
type hunks map[string]string

// marked finds this job's markers in the files that differ from a commit. They name the job's branch, so a marker that a
// file holds for another reason is not taken for one, and one that an earlier attempt committed is.
func (t *Tree) marked(ctx context.Context, since lane.Commit, tree string) (hunks, error) {
	pattern := "^(<{7,}|>{7,}) " + lane.Branch(t.attempt.Job)
	paths, err := t.repo.list(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "--text", "-G"+pattern, string(since), tree)
	if err != nil {
		return nil, err
	}
	marker, found := regexp.MustCompile(pattern), hunks{}
	for _, path := range paths {
		content, err := t.repo.text(ctx, "cat-file", "blob", tree+":"+path)
		if err != nil {
			return nil, err
		}
		if text := hunksIn(path, content, marker); text != "" {
			found[path] = text
		}
	}
	return found, nil
}

func hunksIn(path, content string, marker *regexp.Regexp) string {
	var (
		found strings.Builder
		all   = strings.Split(content, "\n")
	)
	for i := 0; i < len(all); i++ {
		if !marker.MatchString(all[i]) {
			continue
		}
		last := i
		if all[i][0] == '<' {
			last = min(i+strayLines, len(all)-1)
			if n := slices.IndexFunc(all[i+1:], marker.MatchString); n >= 0 {
				last = i + 1 + n
			}
		}
		fmt.Fprintf(&found, "%s, line %d:\n%s", quoted(path), i+1, lines(all[i:last+1]))
		i = last
	}
	return found.String()
}

func (h hunks) conflict() *lane.Conflict {
	if len(h) == 0 {
		return nil
	}
	var paths, texts []string
	for _, path := range slices.Sorted(maps.Keys(h)) {
		texts = append(texts, h[path])
		before := len(paths)
		for line := range strings.Lines(h[path]) {
			if noted, ok := strings.CutPrefix(line, notedPath); ok && path == noteFile {
				paths = append(paths, printable(strings.TrimSpace(noted)))
			}
		}
		if len(paths) == before {
			paths = append(paths, quoted(path))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return &lane.Conflict{Paths: paths[:min(len(paths), maxPaths)], Hunks: run.Shorten(printable(strings.Join(texts, "\n")), maxHunks)}
}

// quoted makes one line of text of any file's name.
func quoted(path string) string {
	if q := strconv.Quote(path); q[1:len(q)-1] != path || strings.TrimSpace(path) != path {
		return q
	}
	return path
}

// printable makes text of any bytes.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
