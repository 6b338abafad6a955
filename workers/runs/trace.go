package runs

import (
	"context"
	"errors"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"docket/domain/event"
	"docket/domain/run"
	"docket/platform/tracing"
	"docket/workers/connector"
)

// operation begins a span as OpenTelemetry's conventions for generative AI name it: what is done, then to what, if that is known.
func operation(ctx context.Context, name attribute.KeyValue, subject string, kind trace.SpanKind, attributes ...attribute.KeyValue) (context.Context, trace.Span) {
	return tracing.Start(ctx, strings.TrimSpace(name.Value.AsString()+" "+subject), trace.WithSpanKind(kind), trace.WithAttributes(name), trace.WithAttributes(attributes...))
}

// An invocation is the span of one worker's time with a run. A wait for a person ends it: no span can outlive its process.
type invocation struct {
	span  trace.Span
	usage run.Usage
}

func (w *worker) invoke(ctx context.Context) context.Context {
	ctx, w.invocation.span = operation(ctx, semconv.GenAIOperationNameInvokeAgent, "", trace.SpanKindInternal,
		semconv.GenAIAgentID(string(w.order.Bot)), semconv.GenAIConversationID(w.order.ID.Thread()), attribute.String("docket.run.id", string(w.order.ID)))
	return ctx
}

// see notes the run as it stands, and its coworker's name. An eval case's stand-in has none.
func (i *invocation) see(now moment) {
	if !i.span.IsRecording() {
		return
	}
	if name := now.bot.Name; name != "" {
		i.span.SetName(semconv.GenAIOperationNameInvokeAgent.Value.AsString() + " " + name)
		i.span.SetAttributes(semconv.GenAIAgentName(name))
	}
	i.span.SetAttributes(attribute.String("docket.run.state", string(now.State)))
	if now.State == run.Failed {
		tracing.Fail(i.span, string(now.Failure.Code))
	}
}

func (i *invocation) end(err error) {
	if errors.Is(err, run.ErrLeaseLost) { // it was cancelled, or another node has it
		i.span.SetAttributes(attribute.String("docket.run.state", "taken_away"))
	} else if err != nil {
		tracing.Fail(i.span, interrupted)
	}
	i.span.End()
}

// interrupted is the failure of work that was cut short, and whose step will be taken again.
const interrupted = "interrupted"

func (w *worker) traceChat(ctx context.Context, m Model) trace.Span {
	provider := semconv.GenAIProviderNameKey.String(m.Provider)
	w.invocation.span.SetAttributes(provider)
	_, span := operation(ctx, semconv.GenAIOperationNameChat, m.Name, trace.SpanKindClient,
		provider, semconv.GenAIRequestModel(m.Name), semconv.GenAIConversationID(w.order.ID.Thread()))
	return span
}

// endChat ends the span of a model's call with the events that record it, so that the trace and the log agree.
func (i *invocation) endChat(span trace.Span, events []event.Event) {
	defer span.End()
	if len(events) == 0 {
		tracing.Fail(span, interrupted)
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

// maxCallID bounds what a provider may put in a span.
const maxCallID = 128

// traceTool makes a call, or its refusal, in a span. name is empty unless the tool exists: otherwise it is only a model's words.
func traceTool(ctx context.Context, name, callID string, call func(context.Context) (run.Result, error)) (run.Result, error) {
	ctx, span := operation(ctx, semconv.GenAIOperationNameExecuteTool, name, trace.SpanKindInternal, semconv.GenAIToolTypeKey.String("function"))
	defer span.End()
	if name != "" {
		span.SetAttributes(semconv.GenAIToolName(name))
	}
	if callID != "" && len(callID) <= maxCallID {
		span.SetAttributes(semconv.GenAIToolCallID(callID))
	}
	result, err := call(ctx)
	told, untold := result, err
	if err != nil {
		told, untold = toldAs(err)
	}
	switch {
	case errors.Is(err, connector.ErrOutcomeUnknown):
		tracing.Fail(span, string(run.Unknown))
	case untold != nil:
		tracing.Fail(span, interrupted)
	case told.Outcome != run.OK && !told.Pending():
		tracing.Fail(span, string(told.Outcome))
	}
	return result, err
}
