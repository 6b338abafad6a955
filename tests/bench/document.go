package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"docket/domain/folio"
	"docket/tests/harness"
)

// contract returns Markdown of nearly a given size: sections of numbered clauses, some with subclauses.
func contract(size int) string {
	var text strings.Builder
	text.WriteString("# Services Agreement\n")
	for n := 1; ; n++ {
		section := fmt.Sprintf(`
## Service %[1]d

1. **Scope.** The Supplier will provide service %[1]d with reasonable skill and care, as the order for it describes, from the day on which that order is signed.
2. **Payment.** The Customer will pay each undisputed invoice for service %[1]d within 30 days of receiving it.
   1. An invoice that is late bears interest at %[2]d%% a year, from the day on which it fell due until it is paid in full.
   2. The Customer may dispute an invoice by written notice, which must give its reasons, within %[3]d days.
3. **Ending.** Either party may end service %[1]d on 60 days' written notice, and the other services then go on as before.
`, n, n%7+2, n%20+10)
		if text.Len()+len(section) > size {
			return text.String()
		}
		text.WriteString(section)
	}
}

func measureDocument(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	roundTrip := func(size int) trial {
		source := contract(size)
		return timed(func() error {
			sc := script{ctx: ctx}
			path := "/documents/" + sc.do(d.server, http.MethodPost, "/documents", harness.Markdown(source)).ID()
			sc.text(d.server, http.MethodGet, path, harness.File{})
			if exported := sc.text(d.server, http.MethodGet, path+"/markdown", harness.File{}); sc.err == nil && exported != source {
				return errors.New("the export differs from the import")
			}
			return errors.Join(sc.err, d.settle(ctx))
		})
	}
	return race("ms to import, read and export 4 MiB, beside a tenth of it", *runs, roundTrip(folio.MaxDocumentSize), roundTrip(folio.MaxDocumentSize/10), atMost(12))
}
