package api

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"docket/platform/tracing"
	"docket/transport/mcp"
)

// traceRequest gives a request its span, which names the route and not the path or the query, as those can hold a user's words.
// Probes would be noise, and a websocket lasts for hours.
func traceRequest(c *gin.Context) {
	route := c.FullPath()
	if !strings.HasPrefix(route, Prefix) && route != mcp.Path || c.IsWebsocket() {
		return
	}
	ctx := tracing.Resume(c.Request.Context(), c.GetHeader("traceparent"))
	ctx, span := tracing.Start(ctx, c.Request.Method+" "+route, trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(semconv.HTTPRequestMethodKey.String(c.Request.Method), semconv.HTTPRoute(route)))
	defer func() {
		status := c.Writer.Status()
		span.SetAttributes(semconv.HTTPResponseStatusCode(status))
		if status >= http.StatusInternalServerError {
			tracing.Fail(span, strconv.Itoa(status))
		}
		span.End()
	}()
	c.Request = c.Request.WithContext(ctx)
	c.Next()
}
