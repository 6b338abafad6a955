package markdown

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/domain/input"
)

// unnamedTable heads the first column of a data block that has no name.
const unnamedTable = "Field"

var (
	plainKey = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	tableRow = regexp.MustCompile(`^\s*\|((?:[^|\\]|\\.)*)\|((?:[^|\\]|\\.)*)\|\s*$`)
	// toCell keeps a value from ending its cell or its row, or from opening a tag.
	toCell   = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")
	fromCell = strings.NewReplacer(`\\`, `\`, `\|`, "|", `\<`, "<", "<br>", "\n")
)

// asFrontMatter writes a data block as front matter, if it was imported as that and can still be read back so.
func asFrontMatter(f *folio.Folio) string {
	if f.Kind != folio.Data || f.Layout == nil || f.Layout.Source == "" {
		return ""
	}
	if front, _ := frontMatter(f.Layout.Source); len(front) > 0 && folio.SameJSON(front[0].Fields, f.Fields) {
		return f.Layout.Source
	}
	lines := []string{"---"}
	for _, field := range folio.FieldsOf(f.Fields) {
		name, _ := json.Marshal(field.Name) // JSON is YAML
		if plainKey.MatchString(field.Name) {
			name = []byte(field.Name)
		}
		_ = field.Value.Compact() // it was validated when it came in
		lines = append(lines, string(name)+": "+string(field.Value))
	}
	text := strings.Join(append(lines, "---"), "\n")
	if front, _ := frontMatter(text); len(front) == 0 {
		return ""
	}
	return text
}

func asTable(name string, fields jsontext.Value) string {
	return "| " + toCell.Replace(cmp.Or(name, unnamedTable)) + " | Value |\n|---|---|" + tableRows(fields)
}

func tableRows(fields jsontext.Value) string {
	var rows strings.Builder
	for _, field := range folio.FieldsOf(fields) {
		var value string
		if field.Value.Kind() != '"' || json.Unmarshal(field.Value, &value) != nil {
			_ = field.Value.Compact() // it was validated when it came in
			value = string(field.Value)
		}
		rows.WriteString("\n| " + toCell.Replace(field.Name) + " | " + toCell.Replace(value) + " |")
	}
	return rows.String()
}

// table reads what asTable wrote, if the hint says that a text is that. A cell that is not JSON is a string.
// The hint's own fields count only while the table agrees with them, so that an edit of the table is never lost.
func (h *hint) table(text string) (name string, fields jsontext.Value, ok bool) {
	if h.Kind != dataHint {
		return "", nil, false
	}
	var members []string
	for i, line := range strings.Split(text, "\n") {
		cells := tableRow.FindStringSubmatch(line)
		if cells == nil {
			return "", nil, false
		}
		key, value := fromCell.Replace(strings.TrimSpace(cells[1])), fromCell.Replace(strings.TrimSpace(cells[2]))
		if i == 0 && key != unnamedTable {
			name = asTitle(key)
		} else if i > 1 {
			if raw := jsontext.Value(value); raw.Kind() == '"' || !raw.IsValid() {
				value = quoted(value)
			}
			members = append(members, quoted(key)+":"+value)
		}
	}
	if h.Fields.Kind() == '{' && strings.HasSuffix(text, "|---|"+tableRows(h.Fields)) {
		return name, h.Fields, true
	}
	err := input.JSON([]byte("{"+strings.Join(members, ",")+"}"), &fields)
	return name, fields, err == nil && len(fields) <= folio.MaxFolioSize
}

func quoted(text string) string {
	out, _ := jsontext.AppendQuote(nil, text) // it is valid UTF-8
	return string(out)
}
