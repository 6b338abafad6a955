// Package mcptest is a scripted Streamable HTTP MCP server on loopback. It validates nothing, so that it can misbehave.
package mcptest

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Tool is listed as it is given.
type Tool struct {
	Name, Description string
	// Input and Output are JSON Schemas. An empty one is left out.
	Input, Output string
	// Handle may block on ctx, which ends when the client hangs up or the test ends. Without it the tool answers "ok".
	Handle func(ctx context.Context, arguments string) Answer
}

// An Answer is a tool's result.
type Answer struct {
	Text string
	// Content is a JSON list of parts, to send in place of Text. Structured is JSON too.
	Content, Structured string
	IsError             bool
	// Break drops the connection instead of answering.
	Break bool
}

// A Call is one tools/call that the server received.
type Call struct{ Name, Arguments string }

// A Server runs until its test ends. Set its options before a client lists its tools.
type Server struct {
	URL string
	// Host is its HOST:PORT.
	Host string
	// PageSize is how many tools a page lists. With 0 there is one page.
	PageSize int
	// LoopCursor makes the last page lead back to the first.
	LoopCursor bool

	web     *httptest.Server
	mu      sync.Mutex
	session string
	tools   []Tool
	calls   []Call
}

// Start serves the tools.
func Start(t testing.TB, tools ...Tool) *Server {
	t.Helper()
	s := &Server{tools: tools, session: rand.Text()}
	web := httptest.NewServer(s)
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	s.web, s.URL, s.Host = web, web.URL+"/mcp", web.Listener.Addr().String()
	return s
}

// HangUp closes every connection, and keeps its sessions.
func (s *Server) HangUp() { s.web.CloseClientConnections() }

// Set replaces the tools.
func (s *Server) Set(tools ...Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
}

// Restart forgets every session.
func (s *Server) Restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session = rand.Text()
}

// Calls returns the calls so far, answered or not, in order.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

type object = map[string]any

type request struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params struct {
		Cursor    string         `json:"cursor"`
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"params"`
}

// ServeHTTP lets a test put a handler of its own in front of the server.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	var req request
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &req) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	session, tools := s.session, s.tools
	s.mu.Unlock()
	if sent := r.Header.Get("Mcp-Session-Id"); sent != "" && sent != session {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	if req.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}

	reply := object{"jsonrpc": "2.0", "id": req.ID}
	switch req.Method {
	case "initialize":
		w.Header().Set("Mcp-Session-Id", session)
		reply["result"] = object{
			"protocolVersion": "2025-06-18",
			"capabilities":    object{"tools": object{}},
			"serverInfo":      object{"name": "mcptest", "version": "1"},
		}
	case "ping":
		reply["result"] = object{}
	case "tools/list":
		reply["result"] = s.page(tools, req.Params.Cursor)
	case "tools/call":
		call := Call{req.Params.Name, string(req.Params.Arguments)}
		s.mu.Lock()
		s.calls = append(s.calls, call)
		s.mu.Unlock()
		if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name }); i >= 0 {
			reply["result"] = tools[i].run(r.Context(), call.Arguments)
		} else {
			reply["error"] = object{"code": -32602, "message": "unknown tool " + call.Name}
		}
	default:
		reply["error"] = object{"code": -32601, "message": "method not found"}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, reply, jsontext.AllowInvalidUTF8(true)) // the client may have gone
}

func (s *Server) page(tools []Tool, cursor string) object {
	from, _ := strconv.Atoi(cursor)
	from = min(from, len(tools))
	to := min(from+cmp.Or(s.PageSize, len(tools)), len(tools))
	var listed []object
	for _, t := range tools[from:to] {
		entry := object{"name": t.Name, "description": t.Description}
		setJSON(entry, "inputSchema", t.Input)
		setJSON(entry, "outputSchema", t.Output)
		listed = append(listed, entry)
	}
	page := object{"tools": listed}
	if to < len(tools) {
		page["nextCursor"] = strconv.Itoa(to)
	} else if s.LoopCursor {
		page["nextCursor"] = "0"
	}
	return page
}

func (t Tool) run(ctx context.Context, arguments string) object {
	answer := Answer{Text: "ok"}
	if t.Handle != nil {
		answer = t.Handle(ctx, arguments)
	}
	if answer.Break {
		panic(http.ErrAbortHandler)
	}
	result := object{"content": []object{{"type": "text", "text": answer.Text}}, "isError": answer.IsError}
	setJSON(result, "content", answer.Content)
	setJSON(result, "structuredContent", answer.Structured)
	return result
}

func setJSON(o object, name, value string) {
	if value != "" {
		o[name] = jsontext.Value(value)
	}
}
