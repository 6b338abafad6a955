package api

import (
	"bufio"
	"cmp"
	"io"
	"sync"

	"docket/domain/access"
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
	if err := s.limits.exports.Allow(r.by.ID); err != nil {
		return historyExport{}, err
	}
	record := sync.OnceValue(func() error {
		return s.Auditor.RecordExport(r.ctx, r.by, access.LogExported{Format: string(format), Filter: q.Query().Encode()})
	})
	return historyExport{download{format.MediaType(), "docket-history" + format.Extension(), func(w io.Writer) error {
		// Nothing leaves the buffer before the first page is read, so a bad filter still gets its problem, and leaves no record.
		out := bufio.NewWriterSize(w, 64<<10)
		encoder := format.NewEncoder(out)
		err := s.Views.EachEvent(r.ctx, r.by, q.EventFilter, func(page []eventstore.Event) error {
			if err := record(); err != nil {
				return err
			}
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
