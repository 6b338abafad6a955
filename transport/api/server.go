// Package api is the HTTP way in: it turns requests into commands and queries, and faults into problems.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/gin-gonic/gin"

	"docket/commands"
	"docket/domain/fault"
	"docket/eventstore/seal"
	"docket/platform/tracing"
	"docket/projections"
	"docket/transport/live"
	"docket/transport/protocol"
	"docket/workers/loop"
	"docket/workers/webhooks"
)

// Prefix is where the versioned routes are.
const Prefix = protocol.Prefix

// Config is what the API stands on.
type Config struct {
	Commands *commands.Service
	Views    *projections.Views
	Live     *live.Hub
	Seal     *seal.Seal
	Auditor  *commands.Auditor
	Webhooks *webhooks.Sender
	Workers  *loop.Loop
	// Room returns an error while the disk is known to be full.
	Room func(context.Context) error
	// Storage returns an error while storage is known to be damaged, or PostgreSQL has no primary.
	Storage func(context.Context) error
	// Stopping ends when the server is told to stop, and with it any request that is only waiting.
	Stopping context.Context
	// RateLimit is the requests a second allowed to each token. Zero turns this limit off, and every other.
	RateLimit int
}

type server struct {
	Config
	engine   *gin.Engine
	declared []declaration
	limits   limits
	metrics  *metrics
}

// New returns the handler of every route.
func New(config Config) http.Handler { return newServer(config).engine }

func newServer(config Config) *server {
	gin.SetMode(gin.ReleaseMode)
	s := &server{Config: config, engine: gin.New(), limits: newLimits(config.RateLimit), metrics: newMetrics(config)}
	s.engine.HandleMethodNotAllowed, s.engine.RedirectTrailingSlash = true, false
	s.engine.UseRawPath = true // an escaped slash belongs to its id
	if tracing.On() {
		s.engine.Use(traceRequest)
	}
	s.engine.Use(s.observe)
	s.engine.NoRoute(func(c *gin.Context) {
		refuse(c, fault.New(fault.Missing, "not_found", "There is no such route. /openapi.json lists them."))
	})
	s.engine.NoMethod(func(c *gin.Context) {
		send(c, protocol.Problem{Status: http.StatusMethodNotAllowed, Code: "method_not_allowed", Detail: "This route takes " + c.Writer.Header().Get("Allow") + "."})
	})

	s.accessRoutes()
	s.sessionRoutes()
	s.rosterRoutes()
	s.folioRoutes()
	s.playbookRoutes()
	s.runRoutes()
	s.approvalRoutes()
	s.connectorRoutes()
	s.secretRoutes()
	s.modelRoutes()
	s.buildoutRoutes()
	s.authoringRoutes()
	s.releaseRoutes()
	s.installRoutes()
	s.hostRoutes()
	s.jobRoutes()
	s.jobFileRoutes()
	s.memoryRoutes()
	s.archiveRoutes()
	s.historyRoutes()
	s.auditRoutes()
	s.erasureRoutes()
	s.restoreRoutes()
	s.subscriptionRoutes()
	s.mcpRoute()
	s.operatorRoutes()
	return s
}

// observe measures every request, and turns a panic into a problem.
func (s *server) observe(c *gin.Context) {
	began := time.Now()
	defer func() {
		if panicked := recover(); panicked == http.ErrAbortHandler { //nolint:errorlint // a sentinel that is panicked, never wrapped
			panic(panicked)
		} else if panicked != nil {
			slog.Error("panic", "stack", string(debug.Stack()))
			refuse(c, fmt.Errorf("panic: %v", panicked))
		}
		s.metrics.request(c, time.Since(began))
	}()
	c.Header("X-Content-Type-Options", "nosniff")
	c.Next()
}
