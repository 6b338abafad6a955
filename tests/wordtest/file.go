// Package wordtest writes small Word files, reads any with no help from Docket, and edits documents at random.
package wordtest

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	namespace     = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="` + relationships + `"`
	relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	types         = "application/vnd.openxmlformats-officedocument.wordprocessingml."
)

// MediaType is that of a .docx file.
const MediaType = types + "document"

// Run is a run of plain text.
func Run(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	return `<w:r><w:rPr><w:rFonts w:ascii="Georgia"/></w:rPr><w:t xml:space="preserve">` + escaped.String() + `</w:t></w:r>`
}

// Bold is a run of bold text.
func Bold(text string) string { return strings.Replace(Run(text), "</w:rPr>", "<w:b/></w:rPr>", 1) }

// Them is who the revisions here are by.
const Them = "Their counsel"

// Stamp is the attributes of one of their revisions. File numbers them.
const Stamp = ` w:id="#" w:author="` + Them + `" w:date="2026-01-02T03:04:00Z"`

// Ins is a tracked insertion.
func Ins(text string) string { return "<w:ins" + Stamp + ">" + Run(text) + "</w:ins>" }

// Del is a tracked deletion.
func Del(text string) string {
	return "<w:del" + Stamp + ">" + strings.NewReplacer("<w:t ", "<w:delText ", "</w:t>", "</w:delText>").Replace(Run(text)) + "</w:del>"
}

// P is a paragraph with no number.
func P(runs ...string) string { return "<w:p>" + strings.Join(runs, "") + "</w:p>" }

// Clause is a paragraph at a level of the list 1., 1.1, (a).
func Clause(level int, runs ...string) string {
	return P(fmt.Sprintf(`<w:pPr><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="1"/></w:numPr></w:pPr>`, level) + strings.Join(runs, ""))
}

// Marked tracks the mark of a clause, as an "ins" or a "del".
func Marked(kind, clause string) string {
	return strings.Replace(clause, "</w:pPr>", "<w:rPr><w:"+kind+Stamp+"/></w:rPr></w:pPr>", 1)
}

// Row is one of a table, with a cell for each text.
func Row(texts ...string) string {
	var cells strings.Builder
	for _, text := range texts {
		cells.WriteString(`<w:tc><w:tcPr><w:tcW w:w="4000" w:type="dxa"/></w:tcPr>` + P(Run(text)) + "</w:tc>")
	}
	return "<w:tr>" + cells.String() + "</w:tr>"
}

// Table is one of two columns.
func Table(rows ...string) string {
	return `<w:tbl><w:tblPr><w:tblW w:w="0" w:type="auto"/></w:tblPr><w:tblGrid><w:gridCol w:w="4000"/><w:gridCol w:w="4000"/></w:tblGrid>` + strings.Join(rows, "") + "</w:tbl>"
}

// Level defines one of a list.
func Level(level int, format, pattern, more string) string {
	return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/>%s<w:lvlText w:val="%s"/><w:pPr><w:ind w:left="%d" w:hanging="720"/></w:pPr></w:lvl>`,
		level, format, more, pattern, 720*(level+1))
}

// Parts are the contents of a file's parts, by the names of their roots.
type Parts map[string]string

// Agreement has a little of all that Docket reads.
func Agreement() Parts {
	field := func(kind string) string { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }
	return Parts{
		"document": P(`<w:pPr><w:pStyle w:val="Title"/></w:pPr>`, Run("Supply Agreement")) +
			Table(Row("Customer", "To be named"), Row("Price", "$400 a month")) +
			Clause(0, Bold("Payment")) +
			Clause(1, `<w:bookmarkStart w:id="900" w:name="_Ref1"/>`, Bold("Invoices. "), Run("The Customer will pay wit"), Run("hin 30 days."), `<w:bookmarkEnd w:id="900"/>`) +
			Clause(1, Run("Late sums bear interest"), `<w:r><w:footnoteReference w:id="1"/></w:r>`, Run(", unless they are:")) +
			Clause(2, Run("disputed in good faith; or")) + Clause(2, Run("under $10 (see *, and <Schedule>).")) +
			Clause(0, Bold("Term")) +
			Clause(1, Run("This Agreement lasts for "), `<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>`+Run("two years")+`</w:sdtContent></w:sdt>`, Run(" from today.")) +
			Clause(1, Run("Section "), field("begin"), `<w:r><w:instrText> REF _Ref1 \r </w:instrText></w:r>`, field("separate"), Run("1.1"), field("end"), Run(" survives its end.")) +
			Clause(1, Run("Notices go as "), `<w:hyperlink w:anchor="_Ref1">`+Run("the portal")+`</w:hyperlink>`, Run(" says.")) +
			Clause(1, Run("Neither party may assign it.")),
		"footnotes": `<w:footnote w:id="1">` + P(`<w:r><w:footnoteRef/></w:r>`, Run(" At the base rate.")) + `</w:footnote>`,
	}
}

// File packs some parts, with styles and a list unless they have their own.
func File(parts Parts) []byte {
	all := Parts{
		"styles": `<w:style w:type="paragraph" w:styleId="Title"><w:name w:val="Title"/><w:pPr><w:jc w:val="center"/></w:pPr></w:style>`,
		"numbering": `<w:abstractNum w:abstractNumId="0">` + Level(0, "decimal", "%1.", "") + Level(1, "decimal", "%1.%2", "") + Level(2, "lowerLetter", "(%3)", "") +
			`</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
	}
	maps.Copy(all, parts)
	all["document"] = "<w:body>" + all["document"] + "<w:sectPr/></w:body>"
	related := func(kind, target string) string {
		return `<Relationship Id="` + kind + `" Type="` + relationships + "/" + kind + `" Target="` + target + `"/>`
	}
	entries, listed, links, id := map[string]string{}, "", "", 1000
	for _, root := range slices.Sorted(maps.Keys(all)) {
		pieces := strings.Split(all[root], `w:id="#"`)
		for i := range len(pieces) - 1 {
			id++
			pieces[i] += fmt.Sprintf(`w:id="%d"`, id)
		}
		entries["word/"+root+".xml"] = "<w:" + root + " " + namespace + ">" + strings.Join(pieces, "") + "</w:" + root + ">"
		kind := "document.main"
		if root != "document" {
			kind, links = root, links+related(root, root+".xml")
		}
		listed += `<Override PartName="/word/` + root + `.xml" ContentType="` + types + kind + `+xml"/>`
	}
	const opening = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	entries["_rels/.rels"] = opening + related("officeDocument", "word/document.xml") + "</Relationships>"
	entries["word/_rels/document.xml.rels"] = opening + links + "</Relationships>"
	entries["[Content_Types].xml"] = `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` + listed + "</Types>"
	return Zip(entries)
}

// Zip packs some entries.
func Zip(entries map[string]string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, _ := w.Create(name) // a Buffer never fails
		_, _ = io.WriteString(entry, entries[name])
	}
	_ = w.Close()
	return out.Bytes()
}

// Unzip returns a file's entries.
func Unzip(t testing.TB, file []byte) map[string]string {
	t.Helper()
	r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	entries := map[string]string{}
	for _, f := range r.File {
		content, err := f.Open()
		if err != nil {
			t.Fatal(err)
		}
		data, err := io.ReadAll(content)
		if entries[f.Name] = string(data); err != nil {
			t.Fatal(err)
		}
	}
	return entries
}

// Replaced returns a file with some pairs of old and new XML replaced in its main part, once each.
func Replaced(t testing.TB, file []byte, pairs ...string) []byte {
	t.Helper()
	entries := Unzip(t, file)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(entries["word/document.xml"], pair[0]) {
			t.Fatalf("%s is not in %s", pair[0], entries["word/document.xml"])
		}
		entries["word/document.xml"] = strings.Replace(entries["word/document.xml"], pair[0], strings.ReplaceAll(pair[1], `w:id="#"`, `w:id="5000"`), 1)
	}
	return Zip(entries)
}

// Words returns the text of a file's body, less its spaces, with the revisions of one author rejected and all others accepted.
func Words(t testing.TB, file []byte, rejected string) string {
	t.Helper()
	var (
		out    strings.Builder
		hidden = []bool{false}
		inText bool
		ids    = map[string]bool{}
	)
	for d := xml.NewDecoder(strings.NewReader(Unzip(t, file)["word/document.xml"])); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return strings.Join(strings.Fields(out.String()), "")
		} else if err != nil {
			t.Fatal(err)
		}
		switch e := token.(type) {
		case xml.StartElement:
			attrs := map[string]string{}
			for _, a := range e.Attr {
				attrs[a.Name.Local] = a.Value
			}
			author, tracked := attrs["author"]
			if tracked && ids[attrs["id"]] && author == rejected {
				t.Errorf("two revisions have the id %s", attrs["id"])
			} else if tracked {
				ids[attrs["id"]] = true
			}
			adds, takes := e.Name.Local == "ins" || e.Name.Local == "moveTo", e.Name.Local == "del" || e.Name.Local == "moveFrom"
			hidden = append(hidden, hidden[len(hidden)-1] || adds && author == rejected || takes && author != rejected || e.Name.Local == "txbxContent")
			inText = e.Name.Local == "t" || e.Name.Local == "delText"
		case xml.EndElement:
			hidden, inText = hidden[:len(hidden)-1], false
		case xml.CharData:
			if inText && !hidden[len(hidden)-1] {
				out.Write(e)
			}
		}
	}
}
