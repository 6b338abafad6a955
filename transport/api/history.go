package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"docket/eventstore"
	"docket/projections"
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
	query(s, "listEvents", "/events", "List the history", func(r *request, q projections.EventQuery) (projections.List[eventstore.Event], error) {
		return s.Views.Events(r.ctx, r.by, q)
	})
	query(s, "getEvent", "/events/{id}", "Get an event", func(r *request, _ none) (eventstore.Event, error) {
		return s.Views.Event(r.ctx, r.by, path[string](r, "id"))
	})
	query(s, "explainEvent", "/events/{id}/why", "List an event's chain of causes, first cause first",
		func(r *request, _ none) (projections.List[eventstore.Event], error) {
			return s.Views.Why(r.ctx, r.by, path[string](r, "id"))
		})
	query(s, "exportEvents", "/events/export", "Download the filtered history as CSV or CloudEvents", s.exportEvents)
	query(s, "followEvents", "/live", "Follow events over a websocket", func(r *request, q live.Subscription) (upgraded, error) {
		return upgraded{}, s.Live.Serve(r.gin.Writer, r.gin.Request, r.token, r.by, q)
	})
}
