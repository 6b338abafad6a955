package runs

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"docket/domain/event"
	"docket/domain/run"
	"docket/platform/tracing"
	"docket/workers/tools"
)

// An invocation is the span of one worker's time with a run. A wait for a person ends it: no span can outlive its process.
type invocation struct {
	span  trace.Span
	usage run.Usage
}

func (w *worker) invoke(ctx context.Context) context.Context {
	ctx, w.invocation.span = tools.StartSpan(ctx, semconv.GenAIOperationNameInvokeAgent, "", trace.SpanKindInternal,
		semconv.GenAIAgentID(string(w.order.Bot)), semconv.GenAIConversationID(w.order.ID.Thread()), attribute.String("docket.run.id", string(w.order.ID)))
	return ctx
}

// see notes the run as it stands, and its coworker's name. An eval case's stand-in has none.
func (i *invocation) see(s snapshot) {
	if !i.span.IsRecording() {
		return
	}
	if name := s.facts.Coworker.Name; name != "" {
		i.span.SetName(semconv.GenAIOperationNameInvokeAgent.Value.AsString() + " " + name)
		i.span.SetAttributes(semconv.GenAIAgentName(name))
	}
	i.span.SetAttributes(attribute.String("docket.run.state", string(s.State)))
	if s.State == run.Failed {
		tracing.Fail(i.span, string(s.Failure.Code))
	}
}

func (i *invocation) end(err error) {
	if errors.Is(err, run.ErrLeaseLost) { // it was cancelled, or another node has it
		i.span.SetAttributes(attribute.String("docket.run.state", "taken_away"))
	} else if err != nil {
		tracing.Fail(i.span, tools.Interrupted)
	}
	i.span.End()
}

func (w *worker) traceChat(ctx context.Context, m Model) trace.Span {
	provider := semconv.GenAIProviderNameKey.String(m.Provider)
	w.invocation.span.SetAttributes(provider)
	_, span := tools.StartSpan(ctx, semconv.GenAIOperationNameChat, m.Name, trace.SpanKindClient,
		provider, semconv.GenAIRequestModel(m.Name), semconv.GenAIConversationID(w.order.ID.Thread()))
	return span
}

// endChat ends the span of a model's call with the events that record it, so that the trace and the log agree.
func (i *invocation) endChat(span trace.Span, events []event.Event) {
	defer span.End()
	if len(events) == 0 {
		tracing.Fail(span, tools.Interrupted)
		return
	}
	for _, e := range events {
		switch e := e.(type) {
		case run.ModelAnswered:
			i.usage = i.usage.Plus(e.Usage)
			setUsage(span, e.Usage)
			setUsage(i.span, i.usage)
		case run.RunFailed:
			tracing.Fail(span, string(e.Code))
		}
	}
}

func setUsage(span trace.Span, u run.Usage) {
	span.SetAttributes(semconv.GenAIUsageInputTokens(u.Input), semconv.GenAIUsageOutputTokens(u.Output), attribute.Bool("docket.usage.estimated", u.Estimated))
}
