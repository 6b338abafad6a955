package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"

	"docket/domain/prose"
)

// isUnsafe reports whether a character would drive a terminal, reorder a line or go unseen.
// The two joiners are spared, as Persian, the Indic scripts and emoji are spelt with them.
func isUnsafe(r rune) bool {
	return (r < ' ' || r > '~') && r != '\u200c' && r != '\u200d' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// replaceUnsafe writes each unsafe character, except those in keep, as escape spells it.
func replaceUnsafe(text, keep string, escape func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) && !strings.ContainsRune(keep, r) {
			safe.WriteString(escape(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func goEscape(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

func jsonEscape(r rune) (escape string) {
	if high, low := utf16.EncodeRune(r); high != unicode.ReplacementChar {
		return fmt.Sprintf(`\u%04x\u%04x`, high, low)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// safeLine makes text one line that a terminal only displays.
func safeLine(text string) string { return replaceUnsafe(text, "", goEscape) }

// safeText is safeLine for text that keeps its lines and tabs.
func safeText(text string) string { return replaceUnsafe(text, "\n\t", goEscape) }

// safeJSON encodes a value on one line. JSON itself escapes only some of the unsafe characters.
func safeJSON(v any) (string, error) {
	data, err := json.Marshal(v, json.Deterministic(true))
	return replaceUnsafe(string(data), "", jsonEscape), err
}

func (c *call) printJSON(v any) error {
	line, err := safeJSON(v)
	if err == nil {
		fmt.Fprintln(c.out, line)
	}
	return err
}

func (c *call) printLine(text string) { fmt.Fprintln(c.out, safeLine(text)) }

func indent(depth int) string { return strings.Repeat("  ", depth) }

// excerpt is as much of a text as suits a column.
func excerpt(text string) string { return prose.Excerpt(text, 60) }

// display is how a value reads in a table or a record.
func display(value any) string {
	t, isTime := value.(time.Time)
	switch {
	case !isTime:
		return fmt.Sprint(value)
	case t.IsZero():
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
