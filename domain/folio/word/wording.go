package word

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
)

// wording is what a folio says, as one text. A data block has a line for each field.
func wording(f *node) string {
	switch f.Kind {
	case folio.Content:
		return f.Text
	case folio.Data:
		var rows []string
		for _, field := range folio.FieldsOf(f.Fields) {
			rows = append(rows, rowOf(field))
		}
		return strings.Join(rows, "\n")
	default:
		return f.Name
	}
}

func rowOf(field folio.Field) string {
	value := string(field.Value)
	_ = json.Unmarshal(field.Value, &value) // any other value stands as JSON
	return oneLine(field.Name) + ": " + oneLine(value)
}

// rewording is the change that gives a folio a wording.
func rewording(f *node, text string) folio.Change {
	switch f.Kind {
	case folio.Content:
		return folio.Change{Op: folio.EditText, FolioID: f.ID, Text: &text}
	case folio.Data:
		return folio.Change{Op: folio.EditFields, FolioID: f.ID, Fields: fieldsIn(text, f.Fields)}
	default:
		return folio.Change{Op: folio.Rename, FolioID: f.ID, Name: text}
	}
}

// fieldsIn reads a data block's wording. A field whose line is as it was keeps its value, and any other is a string.
func fieldsIn(text string, were jsontext.Value) jsontext.Value {
	known, named := map[string]folio.Field{}, map[string]bool{}
	for _, field := range folio.FieldsOf(were) {
		known[rowOf(field)] = field
	}
	var members []string
	for row := range strings.SplitSeq(text, "\n") {
		field, same := known[row]
		if name, value, _ := strings.Cut(row, ":"); !same {
			field.Name = strings.TrimSpace(name)
			field.Value, _ = jsontext.AppendQuote(nil, strings.TrimSpace(value)) // XML holds only valid text
		}
		for named[field.Name] {
			field.Name += "+"
		}
		name, _ := jsontext.AppendQuote(nil, field.Name)
		named[field.Name], members = true, append(members, string(name)+":"+string(field.Value))
	}
	return jsontext.Value("{" + strings.Join(members, ",") + "}")
}

// render returns some lines as a folio's wording.
func (r *reception) render(f *node, lines []*line) string {
	if f.Kind == folio.Content && r.isWord() {
		return markdownOf(lines[0].spans)
	} else if f.Kind == folio.Content {
		return joinLines(lines)
	}
	var rows []string
	for _, l := range lines {
		rows = append(rows, l.text())
	}
	if f.Kind == folio.Data {
		return strings.Join(rows, "\n")
	}
	return oneLine(strings.Join(rows, " "))
}

var inCell = strings.NewReplacer("|", `\|`, "\n", "<br>")

// joinLines writes lines as Markdown's paragraphs and tables.
func joinLines(lines []*line) string {
	var blocks []string
	for len(lines) > 0 {
		table := lines[0].above("tbl")
		if table == nil {
			blocks, lines = append(blocks, strings.ReplaceAll(markdownOf(lines[0].spans), "\n", "  \n")), lines[1:]
			continue
		}
		var rows [][]string
		for len(lines) > 0 && lines[0].above("tbl") == table {
			var cells []string
			for row, last := lines[0].above("tr"), (*element)(nil); len(lines) > 0 && lines[0].above("tr") == row; last, lines = lines[0].container, lines[1:] {
				if text := inCell.Replace(markdownOf(lines[0].spans)); lines[0].container == last {
					cells[len(cells)-1] += "<br>" + text
				} else {
					cells = append(cells, text)
				}
			}
			rows = append(rows, cells)
		}
		blocks = append(blocks, pipeTable(rows))
	}
	return strings.Join(blocks, "\n\n")
}
