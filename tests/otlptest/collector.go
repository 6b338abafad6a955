// Package otlptest receives traces as an OpenTelemetry collector does, over HTTP and gRPC.
package otlptest

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// A Span is one that was received. Its ids are in hex.
type Span struct {
	*otlp.Span
	Trace, ID, Parent string
	// Values holds its attributes and its resource's, as text.
	Values map[string]string
}

// A Collector keeps what it is sent.
type Collector struct {
	service.UnimplementedTraceServiceServer
	URL string

	mu    sync.Mutex
	spans []Span
}

// Start listens for one protocol, grpc or http/protobuf, until the test ends.
func Start(t testing.TB, protocol string) *Collector {
	c, routes := new(Collector), http.NewServeMux()
	if protocol == "grpc" {
		rpc := grpc.NewServer()
		service.RegisterTraceServiceServer(rpc, c)
		routes.Handle("/", rpc)
	} else {
		routes.HandleFunc("POST /v1/traces", func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if err != nil {
				return // its sender was killed
			}
			request := new(service.ExportTraceServiceRequest)
			if err := proto.Unmarshal(body, request); err != nil {
				t.Errorf("an export cannot be decoded: %v", err)
			}
			_, _ = c.Export(r.Context(), request)
			w.Header().Set("Content-Type", "application/x-protobuf")
		})
	}
	server := httptest.NewUnstartedServer(routes)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

// Export implements OTLP's trace service.
func (c *Collector) Export(_ context.Context, request *service.ExportTraceServiceRequest) (*service.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range request.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, s := range scope.Spans {
				span := Span{s, hex.EncodeToString(s.TraceId), hex.EncodeToString(s.SpanId), hex.EncodeToString(s.ParentSpanId), map[string]string{}}
				for _, attribute := range slices.Concat(resource.Resource.GetAttributes(), s.Attributes) {
					span.Values[attribute.Key] = text(attribute.Value)
				}
				c.spans = append(c.spans, span)
			}
		}
	}
	return new(service.ExportTraceServiceResponse), nil
}

func text(value *common.AnyValue) string {
	switch v := value.Value.(type) {
	case *common.AnyValue_IntValue:
		return fmt.Sprint(v.IntValue)
	case *common.AnyValue_BoolValue:
		return fmt.Sprint(v.BoolValue)
	case *common.AnyValue_ArrayValue:
		var items []string
		for _, item := range v.ArrayValue.Values {
			items = append(items, text(item))
		}
		return fmt.Sprint(items)
	}
	return value.GetStringValue()
}

// Spans returns all that have come, in the order of their coming.
func (c *Collector) Spans() []Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

// Find returns a trace's spans of one name.
func (c *Collector) Find(trace, name string) []Span {
	return slices.DeleteFunc(c.Spans(), func(s Span) bool { return s.Trace != trace || s.Name != name })
}
