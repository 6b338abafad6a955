package harness

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

// Obj is a JSON object to send.
type Obj = map[string]any

// A File is a body that is sent as it is.
type File struct{ Type, Content string }

// Markdown returns a Markdown file.
func Markdown(content string) File { return File{"text/markdown", content} }

// YAML returns a YAML file.
func YAML(content string) File { return File{"application/yaml", content} }

// RawJSON returns a JSON body that is sent exactly as it is written.
func RawJSON(text string) File { return File{Type: "application/json", Content: text} }

// A Client calls the API. It knows none of the product's types, so it sees what an outside program would.
type Client struct {
	T          testing.TB
	URL, Token string
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}, Timeout: patience}

// A Reply is a response, read whole.
type Reply struct {
	Status int
	Header http.Header
	Text   string
	JSON

	t       testing.TB
	request string
}

// Route puts a path under /api/v1, or beside it if the path begins with "//".
func Route(path string) string {
	if strings.HasPrefix(path, "//") {
		return path[1:]
	}
	return "/api/v1" + path
}

// Try sends a request to a Route.
// Headers come as name, value, name, value. It fails no test, so any goroutine may call it.
func (c *Client) Try(method, path string, body any, headers ...string) (Reply, error) {
	url := c.URL + Route(path)
	file, isFile := body.(File)
	if !isFile && body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return Reply{}, err
		}
		file = File{"application/json", string(data)}
	}
	request, err := http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(file.Content))
	if err != nil {
		return Reply{}, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if file.Type != "" {
		request.Header.Set("Content-Type", file.Type)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	reply := Reply{Status: response.StatusCode, Header: response.Header, Text: string(data), t: c.T, request: method + " " + path}
	_ = json.Unmarshal(data, &reply.Value) // not every answer is JSON
	return reply, err
}

// Do is Try for a server that is expected to answer.
func (c *Client) Do(method, path string, body any, headers ...string) Reply {
	c.T.Helper()
	reply, err := c.Try(method, path, body, headers...)
	if err != nil {
		c.T.Fatalf("%s %s: %v", method, path, err)
	}
	return reply
}

// Succeeds is Do and OK for any goroutine.
func (c *Client) Succeeds(method, path string, body any, headers ...string) (Reply, bool) {
	reply, err := c.Try(method, path, body, headers...)
	if err != nil || reply.Status/100 != 2 {
		c.T.Errorf("%s %s: status %d: %s %v", method, path, reply.Status, reply.Text, err)
		return reply, false
	}
	return reply, true
}

// Get makes a query that must succeed.
func (c *Client) Get(path string) Reply {
	c.T.Helper()
	return c.Do(http.MethodGet, path, nil).OK()
}

// Post issues a command that must succeed.
func (c *Client) Post(path string, body any, headers ...string) Reply {
	c.T.Helper()
	return c.Do(http.MethodPost, path, body, headers...).OK()
}

// All returns the items of every page of a list.
func (c *Client) All(path string) (items []JSON) {
	c.T.Helper()
	if !strings.Contains(path, "?") {
		path += "?"
	}
	for after := ""; ; {
		page := c.Get(path + "&limit=1000&after=" + after)
		items = append(items, page.List("items")...)
		if after = page.Str("next"); after == "" {
			return items
		}
	}
}

// On returns the same caller on another node.
func (c *Client) On(n *Node) *Client { return n.As(c.Token) }

// OK fails the test unless the status is 2xx.
func (r Reply) OK() Reply {
	r.t.Helper()
	if r.Status/100 != 2 {
		r.t.Fatalf("%s: status %d: %.600s", r.request, r.Status, r.Text)
	}
	return r
}

// Problem fails the test unless the reply is a problem with the given status and code.
func (r Reply) Problem(status int, code string) Reply {
	r.t.Helper()
	if r.Status != status || r.Str("code") != code || r.Str("detail") == "" || r.Header.Get("Content-Type") != "application/problem+json" {
		r.t.Fatalf("%s: want a %d %s problem, got %d: %.600s", r.request, status, code, r.Status, r.Text)
	}
	return r
}
