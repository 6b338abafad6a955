//go:build judges

package word

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/domain/folio"
	"docket/tests/expect"
	"docket/tests/harness"
	w "docket/tests/wordtest"
)

// An exhibit is a file, and its exports after some random edits. Each is saved under its name.
type exhibit struct {
	*w.Desk
	original, sent, clean string
	revised               bool // it came with revisions
}

func save(t *testing.T, dir, name string, file []byte) string {
	path := filepath.Join(dir, name+".docx")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) []byte { return []byte(harness.Read(t, path)) }

func exhibits(t *testing.T, dir string) (all []exhibit) {
	files := map[string][]byte{"own": w.File(w.Agreement())}
	for _, path := range append(harness.Samples(t, "word/*.docx"), harness.Samples(t, "word/tracked/*.docx")...) {
		files[strings.TrimSuffix(filepath.Base(path), ".docx")] = read(t, path)
	}
	for name, file := range files {
		d := w.Open(t, file)
		d.Scramble(rand.New(rand.NewPCG(1, 2)), 12)
		d.Remark(d.ID.Folio(0), "For your client.", true)
		all = append(all, exhibit{d, save(t, dir, name, file), save(t, dir, name+"-sent", d.Send()), save(t, dir, name+"-clean", d.Clean()), len(d.Filed) > 0})
	}
	return all
}

func judge(t *testing.T, task string, paths []string) map[string]harness.JSON {
	answers := map[string]harness.JSON{}
	if err := w.Judge(task, paths...); err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		answers[path] = harness.Parse(t, harness.Read(t, path+".json"))
	}
	return answers
}

// libreOffice converts files into a new folder, and returns a way to read each.
func libreOffice(t *testing.T, format string, paths []string) func(path string) []byte {
	out := t.TempDir()
	args := append([]string{"-env:UserInstallation=file://" + t.TempDir(), "--headless", "--convert-to", format, "--outdir", out}, paths...)
	if said, err := exec.CommandContext(t.Context(), "soffice", args...).CombinedOutput(); err != nil {
		t.Fatalf("soffice: %v: %s", err, said)
	}
	extension, _, _ := strings.Cut(format, ":")
	return func(path string) []byte {
		return read(t, filepath.Join(out, strings.TrimSuffix(filepath.Base(path), "docx")+extension))
	}
}

func reading(t *testing.T, path string) []string {
	return w.Reading(w.Open(t, read(t, path)).Standing().Folios)
}

func TestOtherProgramsAgreeWithOurExports(t *testing.T) {
	dir := cmp.Or(os.Getenv("DOCKET_TEST_SHOTS"), t.TempDir())
	all := exhibits(t, dir)
	fresh := save(t, dir, "markdown", w.OpenMarkdown(t, harness.Read(t, harness.Samples(t, "documents/commonpaper-mutual-nda.md")[0])).Send())
	var originals, sent, clean []string
	for _, x := range all {
		originals, sent, clean = append(originals, x.original), append(sent, x.sent), append(clean, x.clean)
	}

	t.Run("the validator finds nothing new", func(t *testing.T) {
		findings := judge(t, "validate", slices.Concat(originals, sent, clean, []string{fresh}))
		expect.Equal(t, "findings in a new file", findings[fresh].At("is").String(), "[]")
		for _, x := range all {
			known := map[string]bool{}
			for _, finding := range findings[x.original].List("is") {
				known[finding.String()] = true
			}
			for _, finding := range append(findings[x.sent].List("is"), findings[x.clean].List("is")...) {
				if !known[finding.String()] {
					t.Errorf("%s: %s", filepath.Base(x.original), finding)
				}
			}
		}
	})
	t.Run("Docxodus accepts and rejects", func(t *testing.T) {
		judge(t, "resolve", slices.Concat(originals, sent))
		for _, x := range all {
			name := filepath.Base(x.original)
			expect.List(t, name+" accepted", reading(t, x.sent+".accepted"), w.Reading(x.Outward())...)
			expect.List(t, name+" rejected", reading(t, x.sent+".rejected"), reading(t, x.original+".rejected")...)
		}
	})
	t.Run("LibreOffice shows the same labels", func(t *testing.T) {
		text := libreOffice(t, "txt:Text (encoded):UTF8", clean)
		for _, x := range all {
			shown, folios := strings.Join(strings.Fields(string(text(x.clean))), ""), x.Standing().Folios
			for i, s := range folio.Settings(folios) {
				opening, _, _ := strings.Cut(strings.NewReplacer("*", "", "<b>", "", "</b>", "", `\`, "").Replace(folios[i].Text+" "), " ")
				if folios[i].Kind == folio.Module {
					opening, _, _ = strings.Cut(folios[i].Name, " ")
				}
				if want := strings.ReplaceAll(s.Label, " ", "") + opening; s.Label != "" && s.Label != "•" && !strings.Contains(shown, want) {
					t.Errorf("%s does not show %q", filepath.Base(x.clean), want)
				}
			}
		}
	})
	t.Run("a file that LibreOffice has saved brings no change", func(t *testing.T) {
		saved := libreOffice(t, "docx:MS Word 2007 XML", sent)
		for _, x := range all {
			if x.revised { // LibreOffice mishandles a deletion inside an insertion
				continue
			}
			report := x.Receive(saved(x.sent))
			for _, p := range x.Filed {
				t.Errorf("%s: %s %s %.200q (%s)", filepath.Base(x.sent), p.Change.Op, p.Change.Target(), p.Change.Outline().Text, p.Memo)
			}
			expect.Equal(t, "new comments and warnings in "+x.sent, fmt.Sprint(x.Comments, report.Warnings), "[] []")
		}
	})
}

func TestChangesThatDocxodusTracksAreProposals(t *testing.T) {
	d := w.Open(t, read(t, harness.Samples(t, "word/commonpaper-csa*.docx")[0]))
	path := save(t, t.TempDir(), "sent", d.Send())
	judge(t, "edit", []string{path})
	report := d.Receive(read(t, path+".edited"))
	expect.Equal(t, "there are some, and all were tracked", report.Proposals > 0 && report.Undisclosed == 0, true)
	for _, p := range d.Filed {
		expect.Contains(t, p.Author+": "+p.Change.Outline().Text, w.Them, "weeks")
	}
}
