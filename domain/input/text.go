// Package input reads what users send (text, JSON and YAML) and says exactly where it is wrong.
// Whatever passes here can be stored by every backend: it is valid Unicode with no NUL.
package input

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"docket/domain/fault"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// TextReader is Text for a file too large to hold. It leaves line ends, and faults, to whoever reads it.
func TextReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Text returns a file's content with no byte-order mark and with "\n" for every line end.
func Text(file []byte) (string, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), file)
	if err != nil {
		return "", fault.InField("file", "is not UTF-8 at line %d; save it as UTF-8", lineAt(text, len(text)))
	}
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return "", fault.InField("file", "has a NUL character at line %d; remove it, or save the file as UTF-8 text", lineAt(text, i))
	}
	return lineEnds.Replace(string(text)), nil
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// FrontMatter splits text into the YAML between its opening pair of "---" lines, and what follows them.
// Empty lines stand in for what comes before the YAML, so that a fault in it names the line of the file.
func FrontMatter(text string) (yaml, rest string, found bool) {
	offset, start := 0, -1
	for line := range strings.Lines(text) {
		offset += len(line)
		switch mark := strings.TrimRight(line, " \t\n"); {
		case start >= 0 && (mark == "---" || mark == "..."):
			return strings.Repeat("\n", strings.Count(text[:start], "\n")) + text[start:offset-len(line)], text[offset:], true
		case start < 0 && mark == "---":
			start = offset
		case start < 0 && mark != "":
			return "", text, false
		}
	}
	return "", text, false
}
