package tools

import (
	"context"
	"errors"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"docket/domain/run"
	"docket/platform/tracing"
	"docket/workers/connector"
)

// StartSpan begins a span as OpenTelemetry's conventions for generative AI name it: what is done, then to what, if that is known.
func StartSpan(ctx context.Context, name attribute.KeyValue, subject string, kind trace.SpanKind, attributes ...attribute.KeyValue) (context.Context, trace.Span) {
	return tracing.Start(ctx, strings.TrimSpace(name.Value.AsString()+" "+subject), trace.WithSpanKind(kind), trace.WithAttributes(name), trace.WithAttributes(attributes...))
}

// Interrupted is the failure of work that was cut short, and whose step will be taken again.
const Interrupted = "interrupted"

// maxCallID bounds what a provider may put in a span.
const maxCallID = 128

// Trace makes a call in a span, and returns a refusal as its result.
// name is empty unless the tool exists: otherwise it is only a model's words.
func Trace(ctx context.Context, name, callID string, call func(context.Context) (run.Result, error)) (run.Result, error) {
	ctx, span := StartSpan(ctx, semconv.GenAIOperationNameExecuteTool, name, trace.SpanKindInternal, semconv.GenAIToolTypeKey.String("function"))
	defer span.End()
	if name != "" {
		span.SetAttributes(semconv.GenAIToolName(name))
	}
	if callID != "" && len(callID) <= maxCallID {
		span.SetAttributes(semconv.GenAIToolCallID(callID))
	}
	result, err := call(ctx)
	if err != nil {
		result, err = run.ResultOf(err)
	}
	switch {
	case errors.Is(err, connector.ErrOutcomeUnknown):
		tracing.Fail(span, string(run.Unknown))
	case err != nil:
		tracing.Fail(span, Interrupted)
	case result.Outcome != run.OK && !result.Pending():
		tracing.Fail(span, string(result.Outcome))
	}
	return result, err
}
