package suite

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// quoteJSON returns CSV rows in which each cell that holds bare JSON is quoted, as it should have been.
// Every line keeps its number, and whatever else is wrong is left for the CSV reader to report.
func quoteJSON(rows string, d dialect) string {
	s := cellScanner{text: rows, comma: byte(d.comma), decoder: jsontext.NewDecoder(strings.NewReader(""))}
	var out strings.Builder
	for at := 0; at < len(rows); {
		start := at
		for d.spaced && start < len(rows) && rows[start] == ' ' {
			start++
		}
		end, content := s.cell(start)
		if content == "" {
			out.WriteString(rows[at:end])
		} else {
			out.WriteString(`"` + strings.ReplaceAll(content, `"`, `""`) + `"`)
		}
		at = min(end+1, len(rows))
		out.WriteString(rows[end:at])
	}
	return out.String()
}

type cellScanner struct {
	text    string
	comma   byte
	decoder *jsontext.Decoder
	// tried is where the last thing that only began like JSON broke off. Not looking again before it keeps the work linear.
	tried int
}

// cell returns where the cell that begins at start ends and, if it needs quoting, its content.
func (s *cellScanner) cell(start int) (end int, content string) {
	enclosed := strings.HasPrefix(s.text[start:], `"`)
	if enclosed {
		if end = s.closingQuote(start+1) + 1; end > 0 && s.endsCell(end) {
			return end, ""
		}
		start++ // it may be JSON in quotes, whose own are not doubled
	}
	var hasJSON bool
	var quotes []int // outside the JSON
	for end = start; !s.endsCell(end); {
		size := s.jsonAt(end)
		if s.text[end] == '"' {
			quotes = append(quotes, end)
		}
		hasJSON, end = hasJSON || size > 0, end+max(size, 1)
	}
	switch content = s.text[start:end]; {
	case hasJSON && enclosed && len(quotes) == 1 && quotes[0] == end-1:
		return end, strings.TrimSuffix(content, `"`)
	case hasJSON && !enclosed && len(quotes) == 0 && strings.ContainsAny(content, "\"\n"+string(s.comma)):
		return end, content
	}
	return end, ""
}

func (s *cellScanner) endsCell(at int) bool {
	return at == len(s.text) || s.text[at] == s.comma || s.text[at] == '\n' || strings.HasPrefix(s.text[at:], "\r\n")
}

// closingQuote returns the place of the first quote from at on that is not doubled, or -1.
func (s *cellScanner) closingQuote(at int) int {
	for ; at < len(s.text); at++ {
		if strings.HasPrefix(s.text[at:], `""`) {
			at++
		} else if s.text[at] == '"' {
			return at
		}
	}
	return -1
}

// jsonAt returns the size of the object or array that begins at a place, or 0.
func (s *cellScanner) jsonAt(at int) int {
	if at < s.tried || s.text[at] != '{' && s.text[at] != '[' {
		return 0
	}
	s.decoder.Reset(strings.NewReader(s.text[at:]), jsontext.AllowDuplicateNames(true))
	value, err := s.decoder.ReadValue()
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		s.tried = at + int(broken.ByteOffset)
	}
	return len(value)
}
