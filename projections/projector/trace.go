package projector

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"docket/eventstore"
	"docket/platform/tracing"
)

// trace gives each append that a committed batch wrote for a span as long as the whole batch, which is one transaction.
// An event from before the generation began to serve is being replayed, and its trace is long over.
func (p *Projector) trace(ctx context.Context, g *generation, w *Writer, began time.Time) {
	if !tracing.On() {
		return
	}
	p.mu.Lock()
	since := g.servingSince
	p.mu.Unlock()
	if since.IsZero() {
		return
	}
	ended := time.Now()
	var last *eventstore.Event
	for _, e := range w.writing {
		if e.Traceparent == "" || e.Time.Before(since) || last != nil && e.Traceparent == last.Traceparent {
			continue
		}
		last = e
		_, span := tracing.Start(tracing.Resume(ctx, e.Traceparent), "project "+p.Name, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithTimestamp(began),
			trace.WithAttributes(attribute.String("docket.projection", p.Name), attribute.Int("docket.batch.size", len(w.Batch.Events))))
		span.End(trace.WithTimestamp(ended))
	}
}
