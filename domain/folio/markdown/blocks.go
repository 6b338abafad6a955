package markdown

import (
	"regexp"
	"strings"

	"docket/domain/fault"
	"docket/domain/folio"
)

// A block is a heading, a clause or a paragraph. With their gaps, a file's blocks are all of its text.
type block struct {
	gap    string // the blank lines before it
	source string // its lines, less the last line end
	line   int
	level  int // of a heading
	marker marker
}

var (
	atxHeading = regexp.MustCompile(`^( {0,3}(#{1,6})[ \t]+)(\S.*?)((?:[ \t]+#+)?[ \t]*)$`)
	underline  = regexp.MustCompile(`^ {0,3}(?:=+|-{2,})[ \t]*$`)
	endsPhrase = regexp.MustCompile(`(?:[.:;,!?*_>)"”]|\b(?:and|or))\s*$`)
)

// split cuts text into blocks. Markdown's own grammar would not do: it has no "a." or "**2.1**" clauses.
func split(text string, firstLine int) ([]block, error) {
	var (
		blocks        []block
		start, end    int    // of the last block; end is past its line end
		previous      string // the line before, if it belongs to a block that can go on
		closer        string // what ends the code fence or comment that we are in
		offset, count = 0, firstLine - 1
		reached       = map[style]string{} // the last number of each series
	)
	for line := range strings.Lines(text) {
		from := offset
		offset, count = offset+len(line), count+1
		line = strings.TrimSuffix(line, "\n")
		content := strings.TrimLeft(line, " \t")
		if strings.TrimSpace(content) == "" {
			if closer == "" {
				previous = ""
			}
			continue
		}

		next, opens := block{gap: text[end:from], line: count}, previous == ""
		switch last := len(blocks) - 1; {
		case closer != "":
			if closes(content, closer) {
				closer = ""
			}
		case content[0] == '#' && len(line) <= folio.MaxFolioSize && atxHeading.MatchString(line):
			next.level, opens = len(content)-len(strings.TrimLeft(content, "#")), true
		case !opens && blocks[last].source == previous && !blocks[last].marker.bullet && underline.MatchString(line):
			blocks[last].level = 1 + strings.Index("=-", content[:1])
		default:
			closer, next.marker = closerOf(content), markerOf(content)
			opens = opens || next.marker.interrupts(previous, blocks[last].marker, reached[next.marker.style])
		}
		if opens {
			blocks, start = append(blocks, next), from
			reached[next.marker.style] = next.marker.number
		}

		current := &blocks[len(blocks)-1]
		current.source, end, previous = text[start:from+len(line)], offset, line
		if current.level > 0 {
			previous = ""
		}
		if len(current.gap)+len(current.source) > folio.MaxFolioSize {
			return nil, fault.InField("file", "has a block of more than %d KiB at line %d; divide it with blank lines", folio.MaxFolioSize>>10, current.line)
		}
		if len(blocks) > folio.MaxFolios {
			return nil, errTooManyFolios
		}
	}
	return blocks, nil
}

// closerOf returns what would end the code fence or HTML comment that a line leaves open.
func closerOf(content string) string {
	if strings.HasPrefix(content, "<!--") && !strings.Contains(content, "-->") {
		return "-->"
	}
	if !strings.HasPrefix(content, "```") && !strings.HasPrefix(content, "~~~") {
		return ""
	}
	info := strings.TrimLeft(content, content[:1])
	if content[0] == '`' && strings.Contains(info, "`") {
		return "" // inline code
	}
	return content[:len(content)-len(info)]
}

func closes(content, closer string) bool {
	if closer == "-->" {
		return strings.Contains(content, closer)
	}
	return strings.HasPrefix(content, closer) && strings.Trim(content, closer[:1]+" \t") == ""
}

// interrupts reports whether a marker opens a clause straight after a line of text,
// rather than being a cross-reference that wrapping has put at the start of a line.
func (m marker) interrupts(previous string, open marker, reached string) bool {
	switch {
	case m.bullet || m.class == uncounted:
		return m.bullet
	case m.class == numbered && m.depth == 1:
		return len(m.number) <= 3 // a longer one is a year or an amount
	}
	return m.first() || m.follows(reached) || m.style == open.style || endsPhrase.MatchString(previous[max(0, len(previous)-16):])
}

// indent returns the white space that begins a text, and its width.
func indent(text string) (space string, width int) {
	space = text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	for _, r := range space {
		if width++; r == '\t' {
			width = (width + 3) / 4 * 4
		}
	}
	return space, width
}
