package api

import (
	"bufio"
	"cmp"
	"io"

	"docket/domain/fault"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/eventformat"
)

type exportQuery struct {
	Format eventformat.Name `query:"format" enum:"csv,cloudevents" doc:"By default, csv."`
	projections.EventFilter
}

type historyExport struct{ download }

func (historyExport) mediaTypes() []string {
	return []string{eventformat.CSV.MediaType(), eventformat.CloudEvents.MediaType()}
}

func (s *server) exportEvents(r *request, q exportQuery) (historyExport, error) {
	format := cmp.Or(q.Format, eventformat.CSV)
	var c fault.Check
	if !fault.OneOf(&c, "format", format, eventformat.CSV, eventformat.CloudEvents) {
		return historyExport{}, c.Err()
	}
	return historyExport{download{format.MediaType(), "docket-history" + format.Extension(), func(w io.Writer) error {
		// Nothing leaves the buffer before the first page is read, so a bad filter still gets its problem.
		out := bufio.NewWriterSize(w, 64<<10)
		encoder := format.NewEncoder(out)
		err := s.Views.EachEvent(r.ctx, r.by, q.EventFilter, func(page []eventstore.Event) error {
			for i := range page {
				if err := encoder.Encode(&page[i]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return cmp.Or(encoder.Close(), out.Flush())
	}}}, nil
}
