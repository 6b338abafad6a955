package tutorials

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
)

var (
	fence       = regexp.MustCompile("^\\s*(`{3,})")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	inlineLink  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// pages returns the Markdown files at the top of the repository and under docs.
func pages(t *testing.T) (names []string) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		matches, _ := fs.Glob(os.DirFS(harness.Root()), pattern)
		if len(matches) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		names = append(names, matches...)
	}
	return names
}

// prose returns a page without its code blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	var (
		text strings.Builder
		open string
	)
	for line := range strings.Lines(harness.Read(t, harness.Root(page))) {
		switch mark := fence.FindStringSubmatch(line); {
		case mark != nil && open == "":
			open = mark[1]
		case mark != nil && len(mark[1]) >= len(open):
			open = ""
		case open == "":
			text.WriteString(line)
		}
	}
	return text.String()
}

// A link leads to a file, named from the top of the repository, and perhaps to one of its headings.
type link struct{ file, anchor string }

func linksOf(t *testing.T, page string) (links []link) {
	t.Helper()
	for _, match := range inlineLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
		switch file, anchor, _ := strings.Cut(match[1], "#"); {
		case file == "":
			links = append(links, link{page, anchor})
		case !strings.Contains(file, ":"):
			links = append(links, link{path.Join(path.Dir(page), file), anchor})
		}
	}
	return links
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		anchor := name
		if seen[name] > 0 {
			anchor = fmt.Sprintf("%s-%d", name, seen[name])
		}
		seen[name]++
		anchors = append(anchors, anchor)
	}
	return anchors
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	t.Parallel()
	for _, page := range pages(t) {
		for _, l := range linksOf(t, page) {
			if _, err := os.Stat(harness.Root(l.file)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, l.file)
			} else if l.anchor != "" && !slices.Contains(anchorsOf(t, l.file), l.anchor) {
				t.Errorf("%s links to %s, which has no heading #%s", page, l.file, l.anchor)
			}
		}
	}
}

func TestEveryPageIsInTheIndex(t *testing.T) {
	t.Parallel()
	const index = "docs/README.md"
	listed := linksOf(t, index)
	for _, page := range pages(t) {
		if page != index && !slices.Contains(listed, link{file: page}) {
			t.Errorf("%s does not list %s", index, page)
		}
	}
}
