package commands

import (
	"context"
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"docket/eventstore"
	"docket/platform/tracing"
)

// traceAppend begins the span of an append, and names it in the events, for whatever follows from them.
func (s *stream) traceAppend(ctx context.Context, call Call, events []eventstore.Event) trace.Span {
	if !tracing.On() {
		return tracing.None
	}
	var links []trace.Link
	if call.Sequel {
		before := trace.LinkFromContext(tracing.Resume(context.Background(), s.traceparent))
		if own := trace.SpanContextFromContext(ctx); !own.IsValid() {
			ctx = tracing.Resume(ctx, s.traceparent)
		} else if before.SpanContext.IsValid() && before.SpanContext.TraceID() != own.TraceID() {
			links = append(links, before) // such as the approval that lets a run go on
		}
	}
	ctx, span := tracing.Start(ctx, "append "+s.category.Name, trace.WithSpanKind(trace.SpanKindProducer), trace.WithLinks(links...))
	traceparent := tracing.Traceparent(ctx)
	var types []string
	for i := range events {
		events[i].Traceparent = traceparent
		if !slices.Contains(types, events[i].Type) {
			types = append(types, events[i].Type)
		}
	}
	span.SetAttributes(attribute.String("docket.stream", s.name), attribute.StringSlice("docket.event.types", types), attribute.Int("docket.event.count", len(events)))
	return span
}

func endAppend(span trace.Span, err error) {
	switch {
	case err == nil || !span.IsRecording():
	case errors.Is(err, eventstore.ErrConflict): // no failure: the loop decides again
		span.SetAttributes(attribute.Bool("docket.conflict", true))
	case errors.Is(err, eventstore.ErrTooLarge):
		tracing.Fail(span, errTooLarge.Code)
	default:
		tracing.Fail(span, "unavailable")
	}
	span.End()
}
