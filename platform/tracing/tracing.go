// Package tracing starts OpenTelemetry spans, and carries a trace across the log as an event's traceparent.
// No span may hold what a person or a model wrote, which is why failures have a code and no message.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// tracer is not OpenTelemetry's global one, through which libraries would add spans whose content is not ours to vouch for.
var tracer trace.Tracer

// None stands in for a span while traces are off.
var None trace.Span = noop.Span{}

// Enable turns traces on. Call it before anything that is traced has started.
func Enable(provider trace.TracerProvider) {
	tracer = provider.Tracer("docket", trace.WithSchemaURL(semconv.SchemaURL))
}

// On reports whether traces are on. A hot path asks first, as naming a span and its attributes allocates.
func On() bool { return tracer != nil }

// Start begins a span, under the one in ctx if there is one.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	if !On() {
		return ctx, None
	}
	return tracer.Start(ctx, name, options...)
}

// Fail marks a span as failed.
func Fail(span trace.Span, code string) {
	if span.IsRecording() {
		span.SetAttributes(semconv.ErrorTypeKey.String(code))
		span.SetStatus(codes.Error, "")
	}
}

const field = "traceparent"

// Traceparent names the span in ctx as W3C Trace Context does. A span that was not sampled has one too,
// so that what follows from it is dropped with it.
func Traceparent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[field]
}

// Resume returns a context whose spans follow from a traceparent. It ignores one that is empty or malformed.
func Resume(ctx context.Context, traceparent string) context.Context {
	if !On() {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{field: traceparent})
}
