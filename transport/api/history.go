package api

import (
	"bufio"
	"cmp"
	"io"
	"reflect"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"docket/domain/access"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/eventformat"
	"docket/transport/live"
)

// upgraded is the answer of a route that has taken over its connection.
type upgraded struct{}

func (upgraded) mediaTypes() []string { return nil }
func (upgraded) write(*gin.Context)   {}

func (upgraded) describe(r *huma.Response, schemas huma.Registry) {
	r.Description = "A websocket. Each of the server's messages is one frame, as JSON text; the client sends none. It closes with 4401 when the " +
		"reader's access has ended, and with 4408 or 1001 when the client should resume after its last position. It closes with 4409 when " +
		"what the reader may see has changed: read the lists again and resume from their position or, with no lists, from the position that is the close's reason."
	r.Content["application/json"] = &huma.MediaType{Schema: schemas.Schema(reflect.TypeFor[live.Frame](), true, "")}
}

func (s *server) historyRoutes() {
	query(s, "listEvents", "/events", "List the history", byQuery(s.Views.Events))
	query(s, "getEvent", "/events/{id}", "Get an event", byID(s.Views.Event))
	query(s, "explainEvent", "/events/{id}/why", "List an event's chain of causes, first cause first", byID(s.Views.Why))
	query(s, "exportEvents", "/events/export", "Download the filtered history as CSV or CloudEvents", s.exportEvents)
	query(s, "followEvents", "/live", "Follow events over a websocket", func(r *request, q live.Subscription) (upgraded, error) {
		return upgraded{}, s.Live.Serve(r.gin.Writer, r.gin.Request, r.token, r.by, q)
	})
}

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
