package suite

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/input"
)

const (
	maxTitleLines = 50
	maxColumns    = 500
)

var (
	expectedColumn = regexp.MustCompile(`(?i)^__expected\d*$`)
	almostExpected = regexp.MustCompile(`(?i)^_expected\d*$`)
)

// A dialect is how a file sets its cells apart.
type dialect struct {
	comma  rune
	spaced bool // a space follows each comma, and is no part of the value
}

func (d dialect) reader(text string) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.TrimLeadingSpace, rows.FieldsPerRecord = d.comma, d.spaced, -1
	return rows
}

// parseCSV also takes JSON that nobody has quoted, unless its commas could as well be the ones between cells.
func parseCSV(text string) ([]Case, error) {
	header, d, rows, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	if err := checkHeader(header); err != nil {
		return nil, err
	}
	asWritten, errAsWritten := casesInRows(header, d, rows)
	quoted := quoteJSON(rows, d)
	if quoted == rows {
		return asWritten, errAsWritten
	}
	cases, err := casesInRows(header, d, quoted)
	switch {
	case errAsWritten != nil:
		return cases, err
	case err != nil:
		return asWritten, nil
	}
	same := 0
	for same < len(rows) && rows[same] == quoted[same] {
		same++
	}
	return nil, fault.InField("file", "can be read in two ways at line %d, where JSON could be one cell or several; put each cell of that row in quotes",
		1+strings.Count(rows[:same], "\n"))
}

func casesInRows(header []string, d dialect, text string) ([]Case, error) {
	rows := d.reader(text)
	var cases []Case
	budget := len(text) + maxExpansion // every case repeats the header's names
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fault.InField("file", `is not valid CSV: %v; unless a cell's quotes are all inside valid JSON, put it in quotes, and write each of its own as ""`, err)
		}
		if blank(row) || slices.Equal(row, header) {
			continue
		}
		line, _ := rows.FieldPos(0)
		if len(row) < len(header) || !blank(row[len(header):]) {
			return nil, fault.InField("file", "has %d cells at line %d, and %d in its header; mend or remove that row, and quote a cell that holds %q",
				len(row), line, len(header), rows.Comma)
		}
		test, err := testInRow(header, row)
		if err != nil {
			return nil, fault.InField("file", "at line %d %v", line, err)
		}
		var c Case
		if err := input.JSON(test.appendTo(nil), &c); err != nil {
			return nil, fault.InField("file", "at line %d: %s", line, strings.TrimSuffix(err.Error(), "."))
		}
		if budget -= test.size(); len(cases) == maxCases || budget < 0 {
			return nil, fault.InField("file", "is too large by line %d; keep at most %d cases, and the columns' names short", line, maxCases)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fault.InField("file", "has no cases; add a row for each under the header")
	}
	return cases, nil
}

// findHeader takes the first line with an __expected column, which also shows the separator. What is above is a title.
func findHeader(text string) (header []string, d dialect, rows string, err error) {
	offset, above := 0, 0
	for line := range strings.Lines(text) {
		for _, comma := range ",;\t|" {
			cells := dialect{comma: comma}.reader(line)
			cells.LazyQuotes = true
			header, _ = cells.Read()
			for i := range header {
				header[i] = strings.TrimSpace(header[i])
			}
			if slices.ContainsFunc(header, expectedColumn.MatchString) {
				for header[len(header)-1] == "" {
					header = header[:len(header)-1]
				}
				// A space after a separator is part of the value, unless the header has one after each.
				d = dialect{comma, comma != '\t' && len(header) > 1 && strings.Count(line, string(comma)+" ") >= len(header)-1}
				// Empty lines stand in for those above, so that a fault names the line of the file.
				return header, d, strings.Repeat("\n", above+1) + text[offset+len(line):], nil
			}
		}
		if offset, above = offset+len(line), above+1; above > maxTitleLines {
			break
		}
	}
	return nil, d, "", fault.InField("file", "has no header with an __expected column (two underscores), so its cases would assert nothing; add one")
}

func checkHeader(header []string) error {
	if len(header) > maxColumns {
		return fault.InField("file", "has %d columns; keep at most %d", len(header), maxColumns)
	}
	for i, name := range header {
		if almostExpected.MatchString(name) {
			return fault.InField("file", "has the column %q; begin it with two underscores", name)
		}
		if name != "" && !expectedColumn.MatchString(name) && slices.Contains(header[:i], name) {
			return fault.InField("file", "has the column %.50q twice; keep one", name)
		}
	}
	return nil
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

// testInRow's error completes a sentence that begins with the row.
func testInRow(header, row []string) (*node, error) {
	test, assertions := &node{kind: '{'}, &node{kind: '['}
	for i, name := range header {
		cell := strings.TrimSpace(row[i])
		column, key, _ := strings.Cut(name, ":")
		switch column = strings.ToLower(column); {
		case name != "" && !strings.HasPrefix(name, "__"):
			test.object("vars").set(name, textNode(row[i]))
		case cell == "" || column == "__metric":
		case name == "":
			return nil, fmt.Errorf("has a value in column %d, which has no name; name it in the header", i+1)
		case expectedColumn.MatchString(name):
			assertions.items = append(assertions.items, assertionInCell(cell))
		case column == "__description":
			test.set("description", textNode(cell))
		case column == "__threshold":
			test.set("threshold", numberInCell(cell))
		case column == "__metadata" && key != "":
			test.object("metadata").set(metadataInCell(key, cell))
		case column == "__prefix" || column == "__suffix":
			test.object("options").set(column[2:], textNode(row[i]))
		case column == "__provideroutput":
			test.set("providerOutput", textNode(row[i]))
		default:
			return nil, fmt.Errorf("uses the column %.50q; use __expected, __description, __threshold or __metadata:key", name)
		}
	}
	test.set("assert", assertions)
	return test, nil
}

// numberInCell takes a decimal comma too, which cannot mark thousands in numbers as small as these.
// What is no number stays text, to be refused by name.
func numberInCell(cell string) *node {
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if literal := jsontext.Value(strconv.FormatFloat(number, 'f', -1, 64)); err == nil && literal.IsValid() {
		return &node{kind: '0', scalar: literal}
	}
	return textNode(cell)
}

// metadataInCell gives Docket's own keys their types. Others are text, or with [] a list.
func metadataInCell(key, cell string) (string, *node) {
	if name, isList := strings.CutSuffix(key, "[]"); isList {
		list := &node{kind: '['}
		for _, item := range splitCommas(cell) {
			list.items = append(list.items, textNode(item))
		}
		return name, list
	}
	own, literal := strings.ToLower(key), jsontext.Value(cell)
	switch own {
	case "kind":
		return own, textNode(strings.ToLower(cell))
	case "repeat":
		return own, numberInCell(cell)
	case "must_pass":
		literal = jsontext.Value(strings.ToLower(cell))
	case "tool_results", "answers":
	default:
		return key, textNode(cell)
	}
	if !literal.IsValid() {
		return own, textNode(cell)
	}
	return own, &node{scalar: literal}
}

var shorthand = regexp.MustCompile(`(?s)^((?:not-)?((?:trajectory:)?[a-z][a-z0-9-]*))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$`)

var aliases = map[string]string{"grade": llmRubric, "fn": "javascript", "eval": "javascript"}

// foreignTypes are promptfoo's other types. A cell that names one must be reported, not taken for text to equal.
var foreignTypes = strings.Fields(`agent-rubric answer-relevance bleu classifier contains-html contains-sql contains-xml
	context-faithfulness context-recall context-relevance conversation-relevance cost factuality finish-reason g-eval gleu
	guardrails is-html is-refusal is-sql is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call
	is-xml javascript latency meteor model-graded-closedqa model-graded-factuality moderation perplexity perplexity-score
	pi python rouge-n ruby search-rubric similar skill-used tool-call-f1 trace-error-spans trace-span-count
	trace-span-duration trajectory:goal-success trajectory:step-count trajectory:tool-args-match trajectory:tool-sequence
	trajectory:tool-used webhook`)

// assertionInCell reads [not-]type[(threshold)][:value]. Anything else is text to equal.
func assertionInCell(cell string) *node {
	kind, threshold, value := "equals", "", cell
	if m := shorthand.FindStringSubmatch(cell); m != nil {
		if name := m[2]; name == llmRubric || readers[name] != nil || slices.Contains(foreignTypes, name) {
			kind, threshold, value = m[1], m[3], m[4]
		} else if aliases[m[1]] != "" && m[4] != "" {
			kind, threshold, value = aliases[m[1]], m[3], m[4]
		}
	}
	if strings.HasSuffix(kind, "levenshtein") {
		threshold = cmp.Or(threshold, "0.75") // promptfoo's default in CSV, which allows no edit
	}
	a := &node{kind: '{'}
	a.set("type", textNode(kind))
	if value = strings.TrimSpace(value); value != "" || strings.HasSuffix(cell, ":") {
		a.set("value", textNode(value))
	}
	if threshold != "" {
		a.set("threshold", numberInCell(threshold))
	}
	return a
}
