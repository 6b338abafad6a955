package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"docket/tests/harness"
	w "docket/tests/wordtest"
)

// agreement returns a Word file of some pages, each of about 450 words in 60 runs.
func agreement(pages int) []byte {
	var body strings.Builder
	for page := range pages {
		body.WriteString(w.Clause(0, w.Bold(fmt.Sprint("Service ", page+1))))
		for clause := range 6 {
			runs := []string{w.Bold(fmt.Sprintf("Term %d of service %d. ", clause+1, page+1))}
			for range 3 {
				runs = append(runs, w.Run("The Customer will pay each undisputed invoice "), w.Run(fmt.Sprintf("within %d days of receiving it, ", 10+clause)),
					w.Run("as the order for the service describes in its own terms. "))
			}
			body.WriteString(w.Clause(1+clause%3/2, runs...))
		}
	}
	return w.File(w.Parts{"document": body.String()})
}

// negotiate imports a file, edits eight clauses and exports it.
func negotiate(ctx context.Context, d *deployment, file []byte) trial {
	return timed(func() error {
		sc := script{ctx: ctx}
		path, edits := "/documents/"+sc.do(d.server, http.MethodPost, "/documents", harness.File{Type: w.MediaType, Content: string(file)}).ID(), 0
		for _, f := range sc.do(d.server, http.MethodGet, path, harness.File{}).List("folios") {
			if text := f.Str("text"); edits < 8 && strings.Contains(text, "days") {
				sc.post(d.server, path+"/changes", harness.Obj{"change": harness.Obj{"op": "edit_text", "folio_id": f.ID(), "text": strings.ReplaceAll(text, "days", "weeks")}})
				edits++
			}
		}
		if exported := sc.text(d.server, http.MethodGet, path+"/docx", harness.File{}); sc.err == nil && exported == string(file) {
			return errors.New("the export has no changes")
		}
		return sc.err
	})
}

func measureWord(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	large, err := deploy(ctx, on) // in one server, the small file would run in the large one's heap, and never be collected
	if err != nil {
		return err
	}
	defer large.remove()
	dir, err := os.MkdirTemp("", "docket-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, path := agreement(100), filepath.Join(dir, "agreement.docx")
	docxodus := func() (float64, error) { // the second time in one process, which leaves out its start
		var ms float64
		err1 := w.Judge("edit", path, path)
		answer, err2 := os.ReadFile(path + ".json")
		_, err3 := fmt.Sscanf(string(answer), `{"is":%g}`, &ms)
		return ms, cmp.Or(err1, err2, err3)
	}
	// growth is how far a new server's peak of memory rises over the work.
	growth := func(pages int) trial {
		return func() (float64, error) {
			fresh, err := deploy(ctx, on)
			if err != nil {
				return 0, err
			}
			defer fresh.remove()
			before, err1 := fresh.peak()
			_, err2 := negotiate(ctx, fresh, agreement(pages))()
			after, err3 := fresh.peak()
			return after - before, cmp.Or(err1, err2, err3)
		}
	}
	return cmp.Or(os.WriteFile(path, file, 0o600),
		race("ms to import 100 pages, edit 8 clauses and export, beside Docxodus", *runs, negotiate(ctx, d, file), docxodus, atMost(0.2)),
		race("ms for that with 1,000 pages, beside 100", *runs, negotiate(ctx, large, agreement(1000)), negotiate(ctx, d, file), atMost(12)),
		race("MiB more at the peak with 1,000 pages, beside 100", *runs, growth(1000), growth(100), atMost(12)))
}

// peak is the most memory that the server has held, in MiB.
func (d *deployment) peak() (kib float64, _ error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.process.Process.Pid))
	if _, value, _ := strings.Cut(string(status), "VmHWM:"); err == nil {
		_, err = fmt.Sscan(value, &kib)
	}
	return kib / 1024, err
}
