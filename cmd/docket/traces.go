package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/uuid"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"golang.org/x/time/rate"

	"docket/platform/tracing"
)

// flushTime is how long a stopping server waits for the collector to take its last spans.
const flushTime = 2 * time.Second

// startTraces turns traces on if OpenTelemetry's variables ask for them. The SDK itself reads those that are not named here.
func startTraces(ctx context.Context) (flush func(), err error) {
	// The SDK would log a setting that it cannot read, with its value, which may be a secret, and go on without it.
	var unread faults
	otel.SetLogger(logr.New(&unread))
	otel.SetErrorHandler(&unread)
	exporter, err := traceExporter(ctx)
	if exporter == nil || err != nil {
		return func() {}, err
	}
	self, err := resource.New(ctx, resource.WithAttributes(semconv.ServiceName("docket"), semconv.ServiceInstanceID(uuid.NewString())),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES must look like key=value,key=value: %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithResource(self), sdk.WithBatcher(exporter)) // a full queue drops spans, and never blocks
	if unread.first != "" {
		return nil, errors.Join(fmt.Errorf("an OTEL_* variable cannot be read: %s", unread.first), provider.Shutdown(ctx))
	}
	seldom := rate.Sometimes{Interval: time.Minute}
	otel.SetLogger(logr.Discard())
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		seldom.Do(func() { slog.Warn("tracing has a fault, and spans may be lost", "error", err) })
	}))
	tracing.Enable(provider)
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			slog.WarnContext(ctx, "the collector did not take the last spans", "error", err)
		}
	}, nil
}

// faults keeps the SDK's first complaint, without the values that come with it.
type faults struct {
	first string
}

func (f *faults) Handle(err error)                     { f.Error(err, err.Error()) }
func (f *faults) Error(_ error, what string, _ ...any) { f.first = cmp.Or(f.first, what) }
func (*faults) Enabled(int) bool                       { return false }
func (*faults) Info(int, string, ...any)               {}
func (f *faults) WithValues(...any) logr.LogSink       { return f }
func (f *faults) WithName(string) logr.LogSink         { return f }
func (*faults) Init(logr.RuntimeInfo)                  {}

// traceExporter returns nil if traces are off.
func traceExporter(ctx context.Context) (sdk.SpanExporter, error) {
	variable, endpoint := otlpSetting("ENDPOINT")
	kind := strings.ToLower(variableValue("OTEL_TRACES_EXPORTER"))
	if endpoint == "" || kind == "none" || strings.EqualFold(variableValue("OTEL_SDK_DISABLED"), "true") {
		return nil, nil
	}
	if kind != "" && kind != "otlp" {
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER must be otlp or none, and is %q", kind)
	}
	// Given an address that it cannot read, the SDK would send to its default one.
	if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must look like http://127.0.0.1:4318", variable)
	}
	switch variable, protocol := otlpSetting("PROTOCOL"); protocol {
	case "", "http/protobuf", "http/json":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("%s must be http/protobuf, http/json or grpc, and is %q", variable, protocol)
	}
}

// otlpSetting prefers the variable for traces to the one for every signal.
func otlpSetting(suffix string) (variable, value string) {
	if variable = "OTEL_EXPORTER_OTLP_TRACES_" + suffix; variableValue(variable) == "" {
		variable = "OTEL_EXPORTER_OTLP_" + suffix
	}
	return variable, variableValue(variable)
}

func variableValue(name string) string { return strings.TrimSpace(os.Getenv(name)) }
