package api

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"docket/docs"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/platform/disk"
	"docket/platform/pgpool"
	"docket/projections"
	"docket/projections/projector"
)

// Rebuild is the answer to a request for one. It is no command: read models are not facts, so nothing is appended.
type Rebuild struct {
	ID string `json:"id"`
	projector.Status
}

type health struct {
	Status string `json:"status" enum:"alive,ready"`
}

func (s *server) operatorRoutes() {
	query(s, "listProjections", "/projections", "List the projections and how far each has come",
		func(r *request, _ none) (list projections.List[projector.Status], err error) {
			if err := r.by.RequireAdmin(); err != nil {
				return list, err
			}
			return s.Views.Statuses(r.ctx)
		})
	rebuild := route{name: "rebuildProjection", method: http.MethodPost, path: "/projections/{name}/rebuild", summary: "Rebuild a projection while it serves"}
	rebuild.examples = map[string]string{"name": "roster"}
	s.document(rebuild, http.StatusAccepted, nil, nil, reflect.TypeFor[Rebuild]())
	handle(s, rebuild, http.StatusAccepted, func(r *request) (Rebuild, error) {
		if err := r.by.RequireAdmin(); err != nil {
			return Rebuild{}, err
		}
		status, err := s.Views.Rebuild(r.ctx, path[string](r, "name"))
		return Rebuild{ID: status.Name, Status: status}, err
	})

	// These need no token, and tell nothing of what users have stored.
	public[health](s, "getHealth", "/healthz", "Say that the process is alive", func(c *gin.Context) { c.JSON(http.StatusOK, health{"alive"}) })
	public[health](s, "getReadiness", "/readyz", "Say that this node can serve, or with 503 why not", func(c *gin.Context) {
		if err := s.readiness(c.Request.Context()); err != nil {
			refuse(c, err)
		} else {
			c.JSON(http.StatusOK, health{"ready"})
		}
	})
	public[plainText](s, "getMetrics", "/metrics", "Get metrics in Prometheus's format",
		gin.WrapH(promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{})))
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(jsontext.Value(docs.OpenAPI)) }) // without its indentation
	public[map[string]any](s, "getOpenAPI", "/openapi.json", "Get this document", func(c *gin.Context) {
		if data, err := document(); err != nil {
			refuse(c, err)
		} else {
			c.Data(http.StatusOK, "application/json", data)
		}
	})
}

var errNoPrimary = fault.New(fault.Unavailable, "no_primary", "PostgreSQL is read-only at every address that this node has. It is ready again when one leads to the primary.")

// readiness returns why this node should get no traffic, or nil.
func (s *server) readiness(ctx context.Context) error {
	err := s.Storage(ctx)
	if damage, ok := errors.AsType[*disk.DamageError](err); ok {
		return fault.New(fault.Unavailable, "storage_damaged", "This node is not ready: %s is damaged. The server's log has the details.", damage.Part)
	}
	if err == nil {
		err = s.Views.Ready(ctx)
	}
	if err == nil {
		err = s.Room(ctx)
	}
	switch {
	case s.Seal.Status().State == seal.Broken:
		return errSealBroken
	case errors.Is(err, pgpool.ErrReadOnly):
		return errNoPrimary
	case err == nil, errors.Is(err, eventstore.ErrUnavailable):
		return err
	}
	return fault.New(fault.Unavailable, "not_ready", "This node is not ready: %v.", err)
}
