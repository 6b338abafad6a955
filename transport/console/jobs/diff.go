package jobs

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"docket/transport/console/ui"
)

// How much of a diff a page shows. Its download has all of it.
const (
	maxDiffBytes = 16 << 20 // that are read
	maxFiles     = 300
	maxPageLines = 4000
	maxFileLines = 600 // unless the file is shown alone
	maxLineRunes = 500
)

// A diff is as much of one as suits a page.
type diff struct {
	files          []changedFile
	count          int // of the files, with those that are not listed
	added, removed int64
	unread         bool // it is too long to be read to its end, or malformed
}

// A changedFile is one file of a diff.
type changedFile struct {
	path, note     string
	added, removed int64
	hunks          []hunk
	omitted        int // lines
}

type hunk struct {
	header string
	lines  []line
}

// A line has no number on the side that lacks it. Its text is in three parts, of which the middle one is what changed within it.
type line struct {
	op       gitdiff.LineOp
	old, new int64
	text     [3]string
	note     string
}

// readDiff reads up to maxDiffBytes of git's unified diff. Given a path, it keeps that file alone.
func readDiff(text []byte, only string) (d diff) {
	files, _, malformed := gitdiff.Parse(bytes.NewReader(text))
	d.count, d.unread = len(files), malformed != nil || len(text) == maxDiffBytes || len(files) == 0 && len(text) > 0
	room := maxPageLines
	for _, f := range files {
		changed := changedFile{path: cmp.Or(f.NewName, f.OldName), note: noteOn(f)}
		allowed := min(room, maxFileLines)
		if only != "" {
			allowed = room
		}
		for _, fragment := range f.TextFragments {
			changed.added, changed.removed = changed.added+fragment.LinesAdded, changed.removed+fragment.LinesDeleted
		}
		d.added, d.removed = d.added+changed.added, d.removed+changed.removed
		if len(d.files) == maxFiles || only != "" && only != changed.path {
			continue
		}
		for _, fragment := range f.TextFragments {
			shown := min(len(fragment.Lines), allowed)
			if shown > 0 {
				changed.hunks = append(changed.hunks, hunkOf(fragment, shown))
			}
			changed.omitted, allowed, room = changed.omitted+len(fragment.Lines)-shown, allowed-shown, room-shown
		}
		d.files = append(d.files, changed)
	}
	return d
}

// gitLink is the mode of a symbolic link, as git writes it.
const gitLink = 0o120000

// noteOn says what happened to a file, beyond its lines.
func noteOn(f *gitdiff.File) string {
	var notes []string
	switch {
	case f.IsNew:
		notes = append(notes, "new")
	case f.IsDelete:
		notes = append(notes, "deleted")
	case f.IsRename:
		notes = append(notes, "renamed from "+f.OldName)
	case f.IsCopy:
		notes = append(notes, "copied from "+f.OldName)
	}
	switch {
	case f.NewMode == gitLink:
		notes = append(notes, "symbolic link")
	case f.NewMode&0o100 > f.OldMode&0o100:
		notes = append(notes, "executable")
	case f.NewMode != 0 && f.NewMode&0o100 < f.OldMode&0o100:
		notes = append(notes, "no longer executable")
	}
	if f.IsBinary {
		notes = append(notes, "binary")
	}
	return strings.Join(notes, ", ")
}

func hunkOf(f *gitdiff.TextFragment, shown int) hunk {
	header, _ := shortened(strings.TrimSpace(f.Header()))
	h := hunk{header: header}
	before, after := f.OldPosition, f.NewPosition
	for _, from := range f.Lines[:shown] {
		l := line{op: from.Op}
		if from.Old() {
			l.old, before = before, before+1
		}
		if from.New() {
			l.new, after = after, after+1
		}
		text, crlf := strings.CutSuffix(from.Line, "\r\n")
		var rest int
		switch l.text[0], rest = shortened(strings.TrimSuffix(text, "\n")); {
		case rest > 0:
			l.note = fmt.Sprintf("and %s", ui.Count(rest, "more character"))
		case from.NoEOL():
			l.note = "no newline at the end"
		case crlf && from.Op != gitdiff.OpContext:
			l.note = "CRLF"
		}
		h.lines = append(h.lines, l)
	}
	markChanges(h.lines)
	return h
}

// shortened returns the start of a long line, and how many characters follow it.
func shortened(text string) (start string, rest int) {
	runes := []rune(text)
	return string(runes[:min(len(runes), maxLineRunes)]), max(len(runes)-maxLineRunes, 0)
}

// markChanges finds lines that were replaced one for one, and marks the part in which each pair differs.
func markChanges(lines []line) {
	run := func(from int, op gitdiff.LineOp) int {
		if length := slices.IndexFunc(lines[from:], func(l line) bool { return l.op != op }); length >= 0 {
			return length
		}
		return len(lines) - from
	}
	for at := 0; at < len(lines); {
		removed := run(at, gitdiff.OpDelete)
		if run(at+removed, gitdiff.OpAdd) == removed {
			for i := at; i < at+removed; i++ {
				markPair(&lines[i], &lines[i+removed])
			}
		}
		at += max(removed, 1)
	}
}

var word = regexp.MustCompile(`[\pL\pM\pN_]+|.`)

func markPair(before, after *line) {
	a, b := word.FindAllString(before.text[0], -1), word.FindAllString(after.text[0], -1)
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	split := func(words []string) [3]string {
		return [3]string{strings.Join(words[:start], ""), strings.Join(words[start:len(words)-end], ""), strings.Join(words[len(words)-end:], "")}
	}
	if parts := split(a); strings.TrimSpace(parts[0]+parts[2]) != "" {
		before.text, after.text = parts, split(b)
	}
}

// conflictMarker allows for the two columns that a combined diff puts first.
var conflictMarker = regexp.MustCompile(`^[ +-]{0,2}(<{7}|\|{7}|={7}|>{7})`)
