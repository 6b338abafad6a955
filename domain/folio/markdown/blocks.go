package markdown

import (
	"regexp"
	"strings"

	"docket/domain/folio/numbering"

	"docket/domain/fault"
	"docket/domain/folio"
)

// A block is a heading, a clause or a paragraph. With their gaps and hints, a file's blocks are all of its text.
type block struct {
	gap    string // the blank lines before it
	source string // its lines, less the last line end
	line   int
	level  int // of a heading
	marker numbering.Marker
	hint   hint
}

var (
	atxHeading = regexp.MustCompile(`^( {0,3}(#{1,6})[ \t]+)(\S.*?)((?:[ \t]+#+)?[ \t]*)$`)
	underline  = regexp.MustCompile(`^ {0,3}(?:=+|-{2,})[ \t]*$`)
	endsPhrase = regexp.MustCompile(`(?:[.:;,!?*_>)"”]|\b(?:and|or))\s*$`)
)

// A scanner says what each line of a file does. Markdown's own grammar would not do: it has no "a." or "**2.1**" clauses.
type scanner struct {
	previous string                     // the line before, if it belongs to a block that can go on
	closer   string                     // what ends the code fence or comment that we are in
	open     numbering.Marker           // of the last block
	single   bool                       // whether that has only one line so far
	reached  map[numbering.Style]string // the last number of each series
}

// A role is what a line does.
type role int

const (
	blank role = iota
	opens
	continues
	underlines
	hints
)

// scan reads the next line. If that opens a block or underlines one, it returns the block's level and marker.
func (s *scanner) scan(line string) (r role, b block) {
	content := strings.TrimLeft(line, " \t")
	switch {
	case strings.TrimSpace(content) == "":
		if s.closer == "" {
			s.previous = ""
		}
		return blank, b
	case s.closer != "":
		if r = continues; closes(content, s.closer) {
			s.closer = ""
		}
	case b.hint.read(content):
		s.previous = ""
		return hints, b
	case content[0] == '#' && len(line) <= folio.MaxFolioSize && atxHeading.MatchString(line):
		r, b.level = opens, len(content)-len(strings.TrimLeft(content, "#"))
	case s.previous != "" && s.single && !s.open.Bullet && underline.MatchString(line):
		r, b.level = underlines, 1+strings.Index("=-", content[:1])
	default:
		r, s.closer, b.marker = continues, closerOf(content), numbering.MarkerOf(content)
		if s.previous == "" || interrupts(b.marker, s.previous, s.open, s.reached[b.marker.Style]) {
			r = opens
		}
	}
	if s.single = r == opens; s.single {
		s.open, s.reached[b.marker.Style] = b.marker, b.marker.Number
	}
	if s.previous = line; b.level > 0 {
		s.previous = ""
	}
	return r, b
}

// split cuts text into blocks.
func split(text string, firstLine int) ([]block, error) {
	var (
		s          = scanner{reached: map[numbering.Style]string{}}
		lines      = lineReader{text: text, number: firstLine - 1}
		blocks     []block
		start, end int    // of the last block; end is past its line end
		hinted     *block // what a hint has said of the next one
	)
	for lines.more() {
		from := lines.offset
		line := lines.next()
		switch r, b := s.scan(line); r {
		case blank:
			continue
		case hints:
			b.gap, b.line = text[end:from], lines.number
			whole, err := b.followHint(line, &lines)
			if err != nil {
				return nil, err
			}
			if hinted = &b; whole {
				blocks, hinted = append(blocks, b), nil
			}
		case opens:
			b.gap, b.source, b.line, start = text[end:from], line, lines.number, from
			if hinted != nil {
				b.gap, b.hint, hinted = hinted.gap+b.gap, hinted.hint, nil
			}
			blocks = append(blocks, b)
		case continues, underlines:
			last := &blocks[len(blocks)-1]
			last.source, last.level = text[start:from+len(line)], b.level
		}
		end = lines.offset
		if last := len(blocks) - 1; last >= 0 && len(blocks[last].gap)+len(blocks[last].source) > folio.MaxFolioSize {
			return nil, fault.InField("file", "has a block of more than %d KiB at line %d; divide it with blank lines", folio.MaxFolioSize>>10, blocks[last].line)
		}
		if len(blocks) > folio.MaxFolios {
			return nil, errTooManyFolios
		}
	}
	return blocks, nil
}

type lineReader struct {
	text           string
	offset, number int
}

func (l *lineReader) more() bool { return l.offset < len(l.text) }

// next returns a line without its end.
func (l *lineReader) next() string {
	line, rest, _ := strings.Cut(l.text[l.offset:], "\n")
	l.offset, l.number = len(l.text)-len(rest), l.number+1
	return line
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
func interrupts(m numbering.Marker, previous string, open numbering.Marker, reached string) bool {
	switch {
	case m.Bullet || m.Class == numbering.Uncounted:
		return m.Bullet
	case m.Class == numbering.Numbered && m.Depth == 1:
		return len(m.Number) <= 3 // a longer one is a year or an amount
	}
	return m.First() || m.Follows(reached) || m.Style == open.Style || endsPhrase.MatchString(previous[max(0, len(previous)-16):])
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
