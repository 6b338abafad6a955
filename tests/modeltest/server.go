// Package modeltest is a scripted model server. It speaks OpenAI's two formats, Anthropic's, Ollama's and AG-UI's
// with the quirks of real servers, and refuses what they refuse.
package modeltest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// A Server answers from a script.
type Server struct {
	// Window, if set, is the model's context in tokens of four bytes. Set it before the first request.
	Window int
	// Tolerant lifts the rules of the strictest models, for callers that are other people's programs:
	// that turns alternate, and that thinking is bound to what came before it.
	Tolerant bool

	t      testing.TB
	web    *httptest.Server
	script func(Request) Reply

	mu       sync.Mutex
	requests []Request
	refusals []string
	calls    int
	signed   map[signedCall]bool
	// prefixes holds, for each of Anthropic's calls, what its thinking was bound to.
	prefixes map[string]string
	// interrupts holds the open ones of each AG-UI thread.
	interrupts map[string][]Interrupt
}

// A signedCall was sent with an opaque field, which must come back with it.
type signedCall struct{ format, id string }

type format struct {
	name  string
	parse func(*Request) error
	write func(stream, Request, Reply)
}

// Start serves script on loopback until the test ends. The script may be called from several goroutines at once.
func Start(t testing.TB, script func(Request) Reply) *Server {
	t.Helper()
	s := &Server{t: t, script: script, signed: map[signedCall]bool{}, prefixes: map[string]string{}, interrupts: map[string][]Interrupt{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(format{OpenAI, s.parseOpenAI, writeOpenAI}))
	mux.Handle("POST /v1/responses", s.handler(format{Responses, s.parseResponses, writeResponses}))
	mux.Handle("POST /v1/messages", s.handler(format{Anthropic, s.parseAnthropic, s.writeAnthropic}))
	mux.Handle("POST /agui", s.handler(format{AGUI, s.parseAGUI, s.writeAGUI}))
	mux.Handle("POST /openai/deployments/{name}/chat/completions", azure(s.handler(format{OpenAI, s.parseOpenAI, writeOpenAI})))
	mux.Handle("POST /ollama/v1/chat/completions", s.handler(format{OpenAI, s.parseOllamaAsOpenAI, writeOpenAI}))
	mux.Handle("POST /ollama/api/chat", s.handler(format{Ollama, parseOllama, writeOllama}))
	mux.HandleFunc("GET /ollama/api/version", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"version":"0.12.6"}`) })
	mux.Handle("POST /proxied/v1/chat/completions", s.handler(format{OpenAI, s.parseOllamaAsOpenAI, writeOpenAI}))
	server := httptest.NewUnstartedServer(mux)
	server.Config.BaseContext = func(net.Listener) context.Context { return t.Context() }
	server.Start()
	t.Cleanup(server.Close)
	s.web = server
	return s
}

// OpenAIURL ends in /v1.
func (s *Server) OpenAIURL() string { return s.web.URL + "/v1" }

// AnthropicURL has no path.
func (s *Server) AnthropicURL() string { return s.web.URL }

// AzureURL is a deployment's, with its api-version.
func (s *Server) AzureURL() string {
	return s.web.URL + "/openai/deployments/scripted?api-version=2024-10-21"
}

// OllamaURL is Ollama's OpenAI route, which has its own API beside it.
func (s *Server) OllamaURL() string { return s.web.URL + "/ollama/v1" }

// ProxiedOllamaURL is that route alone.
func (s *Server) ProxiedOllamaURL() string { return s.web.URL + "/proxied/v1" }

// AGUIURL is a remote coworker's endpoint.
func (s *Server) AGUIURL() string { return s.web.URL + "/agui" }

// HangUp closes every connection.
func (s *Server) HangUp() { s.web.CloseClientConnections() }

// Requests returns those that have reached the script, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals returns why requests were refused before they reached the script.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// azure knows no route without an api-version, and takes a key only in its own header.
func azure(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Get("api-version") == "":
			refuse(w, Reply{Status: http.StatusNotFound, Text: "Resource not found"})
		case r.Header.Get("Api-Key") == "":
			refuse(w, Reply{Status: http.StatusUnauthorized, Text: "Access denied due to missing subscription key"})
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func (s *Server) handler(f format) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		raw, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		request := Request{Format: f.name, Raw: raw, Header: r.Header, Context: r.Context()}
		if err = f.parse(&request); err == nil {
			err = cmp.Or(check(request), s.checkOrder(request), s.checkSize(request))
		}
		if err != nil {
			s.t.Logf("the model server refused a request: %v", err)
			s.mu.Lock()
			s.refusals = append(s.refusals, err.Error())
			s.mu.Unlock()
			refuse(w, Reply{Status: http.StatusBadRequest, Text: err.Error()})
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()

		reply := s.script(request)
		if reply.Status != 0 && reply.Status != http.StatusOK {
			refuse(w, reply)
			return
		}
		reply.Calls = s.sign(f.name, reply)
		w.Header().Set("Content-Type", "text/event-stream")
		f.write(stream{w}, request, reply)
	}
}

func (s *Server) sign(format string, reply Reply) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := slices.Clone(reply.Calls)
	for i := range calls {
		s.calls++
		calls[i].ID = cmp.Or(calls[i].ID, fmt.Sprintf("call_%d", s.calls))
		s.signed[signedCall{format, calls[i].ID}] = !reply.Unsigned
	}
	return calls
}

func (s *Server) wasSigned(format, id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.signed[signedCall{format, id}]
}

func signature(id string) string { return "signed-" + id }

func refuse(w http.ResponseWriter, reply Reply) {
	if reply.RetryAfter != "" {
		w.Header().Set("Retry-After", reply.RetryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	problem := object{"type": "api_error", "message": cmp.Or(reply.Text, http.StatusText(reply.Status))}
	_, _ = io.WriteString(w, encode(object{"type": "error", "error": problem}))
}
