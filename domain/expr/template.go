package expr

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/input"
)

const opening, closing = "{{", "}}"

// expressionsIn finds what stands inside each {{ }} of a template.
func expressionsIn(template string) (found []expression, err error) {
	if len(template) > MaxOutput {
		return nil, fmt.Errorf("has %d bytes; shorten it to %d KiB", len(template), MaxOutput>>10)
	}
	for at := 0; ; {
		i := strings.Index(template[at:], opening)
		if i < 0 {
			return found, nil
		}
		if len(found) == maxExpressions {
			return nil, fmt.Errorf("has more than %d expressions; use fewer", maxExpressions)
		}
		start := at + i + len(opening)
		n := lengthOfCEL(template[start:])
		if n < 0 {
			return nil, whole(template).fail(len([]rune(template[:at+i])), "this {{ has no }}; close it, and any quote or brace inside it")
		}
		found, at = append(found, expression{template, start, start + n}), start+n+len(closing)
	}
}

// lengthOfCEL returns the offset of the first }} that is outside CEL's strings and maps, or -1.
func lengthOfCEL(text string) int {
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && strings.HasPrefix(text[i:], closing):
			return i
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '"' || c == '\'':
			i = endOfString(text, i)
		}
	}
	return -1
}

// endOfString returns the offset of the last byte of the CEL string whose quote is at start.
func endOfString(text string, start int) int {
	prefix := strings.ToLower(text[max(start-2, 0):start])
	raw, quote := strings.HasSuffix(prefix, "r") || prefix == "rb", text[start:start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(text); i++ {
		if text[i] == '\\' && !raw {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			return i + len(quote) - 1
		}
	}
	return len(text)
}

// sole returns a template's expression if it has nothing else.
func sole(template string) (expression, bool) {
	found, _ := expressionsIn(template)
	if len(found) != 1 || found[0].start != len(opening) || found[0].end != len(template)-len(closing) {
		return expression{}, false
	}
	return found[0], true
}

// bare reads a condition or a handler, with or without {{ }} round it.
func bare(source string) expression {
	trimmed := strings.TrimSpace(source)
	if x, ok := sole(trimmed); ok {
		lead := strings.Index(source, trimmed)
		return expression{source, lead + x.start, lead + x.end}
	}
	return whole(source)
}

// mapStrings copies JSON, with each string that is not a member's name replaced.
func mapStrings(value jsontext.Value, replace func(string) (jsontext.Value, error)) (jsontext.Value, error) {
	var out bytes.Buffer
	d, e := jsontext.NewDecoder(bytes.NewReader(value)), jsontext.NewEncoder(&out)
	for {
		token, err := d.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes()), nil
		} else if err != nil {
			return nil, fmt.Errorf("is not valid JSON: %w", err)
		}
		if in, n := d.StackIndex(d.StackDepth()); token.Kind() != '"' || in == '{' && n%2 == 1 {
			err = e.WriteToken(token)
		} else if replaced, failed := replace(token.String()); failed != nil {
			return nil, atPath(d.StackPointer(), failed)
		} else {
			err = e.WriteValue(replaced)
		}
		if err != nil {
			return nil, fmt.Errorf("does not come to valid JSON: %w", err)
		}
		if e.OutputOffset() > MaxOutput {
			return nil, errTooLarge
		}
	}
}

func atPath(pointer jsontext.Pointer, err error) error {
	if pointer == "" {
		return err
	}
	return fmt.Errorf("at %s %w", input.FieldAt(pointer), err)
}
