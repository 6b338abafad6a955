package markdown

import (
	"strings"

	"docket/domain/folio/numbering"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/input"
)

// A hint says of the block after it what Markdown cannot. It is a comment on a line of its own, which no renderer shows:
//
//	<!-- docket {"depth":2,"name":"Due"} -->
type hint struct {
	Kind hintKind `json:"kind,omitempty"`
	// Depth is how many headings and clauses the block is under, plus one.
	Depth int `json:"depth,omitzero"`
	// Rule says that a rule comes first, which shows a reader that the section above has ended.
	Rule bool    `json:"rule,omitzero"`
	Name *string `json:"name,omitzero"`
	// Module is the name of the module that a clause opens.
	Module *string `json:"module,omitzero"`
	// Fields are a table's, where its cells do not give their types.
	Fields jsontext.Value `json:"fields,omitzero"`
	// Until says that all is one block up to a comment with this word, such as <!-- docket end -->.
	Until string `json:"until,omitempty"`

	indent string
}

// A hintKind says what a block is.
type hintKind string

const (
	titleHint   hintKind = "title"   // the heading is the document's own
	headingHint hintKind = "heading" // the line is a module's name
	clauseHint  hintKind = "clause"  // the block is the first child of a module with no heading
	dataHint    hintKind = "data"    // the table is a data block

	// These stand for a folio that has no text at that place.
	documentHint    hintKind = "document"
	moduleHint      hintKind = "module"
	frontMatterHint hintKind = "front_matter"
)

const (
	hintOpen, hintClose = "<!-- docket ", " -->"
	rule                = "***"
)

func (h *hint) standsAlone() bool {
	return h.Kind == documentHint || h.Kind == moduleHint || h.Kind == frontMatterHint
}

func (h *hint) makesModule() bool {
	return h.Kind == headingHint || h.Kind == clauseHint || h.Kind == moduleHint
}

// read reports whether a line, less its indentation, is a hint. One that cannot be read is a comment like any other.
func (h *hint) read(content string) bool {
	object, opened := strings.CutPrefix(content, hintOpen+"{")
	if !opened {
		return false
	}
	object, closed := strings.CutSuffix(strings.TrimRight(object, " \t"), hintClose)
	var found hint
	if !closed || input.JSON([]byte("{"+object), &found) != nil {
		return false
	}
	*h = found
	return true
}

// String returns the hint's line, or "" if it has nothing to say.
func (h *hint) String() string {
	if h.Kind == "" && h.Depth == 0 && h.Name == nil && h.Until == "" {
		return ""
	}
	object, _ := json.Marshal(h, jsontext.EscapeForHTML(true)) // its parts were validated when they came in
	return hintOpen + string(object) + hintClose
}

func (h *hint) end() string { return hintOpen + h.Until + hintClose }

// name returns the name that a block's hint gives, or else the one in its text.
func (b *block) name(written string) string {
	if b.hint.Name != nil {
		return *b.hint.Name
	}
	return written
}

// followHint reads what belongs to the hint on a line, and reports whether that is the whole block.
func (b *block) followHint(line string, lines *lineReader) (whole bool, _ error) {
	var c fault.Check
	if c.OptionalLine("name", b.name("")); b.hint.Module != nil {
		c.OptionalLine("module", *b.hint.Module)
	}
	if c.Err() != nil {
		return false, fault.InField("file", "has a docket comment at line %d whose name is not one short line; mend or remove it", b.line)
	}
	b.hint.indent, _ = indent(line)
	if ahead := *lines; b.hint.Rule && strings.TrimSpace(ahead.next()) == rule {
		*lines = ahead
	}
	if b.hint.Until == "" {
		return b.hint.standsAlone(), nil
	}
	for start := lines.offset; lines.more(); {
		if end := lines.offset; strings.TrimSpace(lines.next()) == b.hint.end() {
			b.enclose(strings.TrimSuffix(lines.text[start:end], "\n"))
			return true, nil
		}
	}
	return false, fault.InField("file", "has a docket comment at line %d with no %.40s after it; add that, or remove the comment", b.line, b.hint.end())
}

// enclose makes a block of lines that are not to be divided.
func (b *block) enclose(source string) {
	first, _, _ := strings.Cut(source, "\n")
	b.source, b.level, b.marker = source, 0, numbering.MarkerOf(strings.TrimLeft(first, " \t"))
}
